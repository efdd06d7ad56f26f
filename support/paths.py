"""Where tools and outputs live: in the checkout, or in the user's cache for an installed package."""

import hashlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

import platformdirs
from filelock import FileLock

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT if (ROOT / "pyproject.toml").exists() else platformdirs.user_cache_path("cipherslice")
BUILD = HOME / "build"
TOOLS = HOME / ".tools"


def cached_folder(name: str, inputs: Iterable[str | bytes], make: Callable[[Path], object]) -> Path:
    """A folder under ``build/`` that ``make`` fills once for these inputs.

    Safe against parallel callers; an interrupted ``make`` is started again.
    """
    digest = hashlib.sha256(repr(list(inputs)).encode()).hexdigest()[:12]
    folder = BUILD / f"{name}-{digest}"
    done = folder / ".done"
    if not done.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                done.touch()
    return folder

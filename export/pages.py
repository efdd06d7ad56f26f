"""The generated tables and plot in the docs. `python -m cipherslice.export.pages` writes them again."""

import re
from pathlib import Path

from ..bench import rows, tables
from ..support.errors import CiphersliceError
from ..support.files import whole_output
from ..support.paths import ROOT
from . import register_map

PAGES = (ROOT / "README.md", *(ROOT / "docs" / f"{name}.md" for name in ("results", "cores", "integration")))
PLOT = ROOT / "docs" / "ecp5.svg"
_TABLES = tables.TABLES | {"registers": lambda _: register_map.table()}


def current(page: Path) -> str:
    """A page with each ``<!-- table NAME -->`` ... ``<!-- end -->`` filled in."""
    recorded = rows.load()
    pattern = r"(<!-- table (\w+) -->\n).*?(<!-- end -->)"
    return re.sub(
        pattern,
        lambda found: f"{found[1]}{_TABLES[found[2]](recorded)}\n{found[3]}",
        page.read_text(),
        flags=re.S,
    )


def require_checkout() -> None:
    if not PAGES[0].exists():
        raise CiphersliceError("--record is for a checkout of the project")


def refresh() -> None:
    from ..bench import report  # Only this needs the plotting library, which is slow to load.

    shown = [row | {"stale": False} for row in rows.load() if (row["target"], row["speed"]) == ("ecp5", 6)]
    for path, text in {**{page: current(page) for page in PAGES}, PLOT: report.area_plot(shown)}.items():
        with whole_output(path) as file:
            file.write(text.encode())


if __name__ == "__main__":
    refresh()

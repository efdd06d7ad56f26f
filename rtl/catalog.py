"""Every core by name. Each flow and test walks this one list."""

from collections.abc import Callable, Sequence
from functools import partial

from ..support.errors import unknown_name
from . import kalyna, kuznyechik
from .common.cipher import Cipher
from .common.core import Core
from .common.iterative import IterativeCipher
from .common.layers import Style
from .streebog import Streebog
from .strumok import Strumok

_CIPHERS: list[Cipher] = [*(kalyna.kalyna(*sizes) for sizes in kalyna.SIZES), kuznyechik.kuznyechik()]

_CONSTRUCTORS: dict[str, Callable[..., Core]] = {
    **{
        f"{cipher.name}-iterative{suffix}": partial(IterativeCipher, cipher, encrypt_only=bool(suffix))
        for cipher in _CIPHERS
        for suffix in ("", "-enc")
    },
    **{f"strumok-{bits}-iterative": partial(Strumok, bits) for bits in (256, 512)},
    "streebog-iterative": Streebog,
}

NAMES = tuple(
    name
    for name in _CONSTRUCTORS
    if not name.endswith("-enc") or name.startswith(("kalyna-128-128", "kuznyechik"))
)
"""The catalogue. `build` also takes the legal names that are not in it."""

SAMPLE = ("kalyna-128-128-iterative", "kuznyechik-iterative", "strumok-256-iterative", "streebog-iterative")
"""One core for each algorithm."""


def build(name: str, style: Style | None = None) -> Core:
    """A new instance of a core, by default with vendor-neutral gates for its S-boxes."""
    if name not in _CONSTRUCTORS:
        raise unknown_name("core", name, _CONSTRUCTORS)
    core = _CONSTRUCTORS[name](style=style)
    # Callers often want only the core's description, which Amaranth would warn about.
    core._MustUse__silence = True
    return core


def select(names: Sequence[str], default: Sequence[str]) -> list[str]:
    """The cores that a user named, where ``all`` is the catalogue. Unknown names are refused at once."""
    chosen = [core for name in names for core in (NAMES if name == "all" else [name])] or default
    for name in chosen:
        build(name)
    return list(dict.fromkeys(chosen))


def for_algorithm(algorithm: str, profile: str) -> str:
    """The core of a profile, such as ``iterative``, that runs an algorithm."""
    profiles = {
        "-".join(part for part in name.split("-")[1:] if not part.isdigit()): name
        for name in _CONSTRUCTORS
        if algorithm in build(name).algorithms
    }
    if profile not in profiles:
        raise unknown_name(f"{algorithm} profile", profile, profiles)
    return profiles[profile]

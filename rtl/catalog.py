"""Every core by name. Each flow and test walks this one list."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from ..support.errors import CiphersliceError, unknown_name
from . import kalyna, kuznyechik, modes
from .common.cipher import Cipher
from .common.compact import CompactCipher
from .common.core import Core
from .common.iterative import IterativeCipher
from .common.pipelined import PipelinedCipher
from .common.style import Style
from .streebog import CompactStreebog, IterativeStreebog
from .strumok import CompactStrumok, IterativeStrumok

_CIPHERS: list[Cipher] = [*(kalyna.kalyna(*sizes) for sizes in kalyna.SIZES), kuznyechik.kuznyechik()]
_BLOCK_PROFILES: dict[str, Callable[..., Core]] = {
    "compact": CompactCipher,
    "iterative": IterativeCipher,
    "looped": partial(PipelinedCipher, rounds=1),
    "unrolled": PipelinedCipher,
}
_BLOCK_CORES = {
    f"{cipher.name}-{profile}": partial(constructor, cipher)
    for cipher in _CIPHERS
    for profile, constructor in _BLOCK_PROFILES.items()
}
_CONSTRUCTORS: dict[str, Callable[..., Core]] = {
    **_BLOCK_CORES,
    **{f"strumok-{bits}-compact": partial(CompactStrumok, bits) for bits in (256, 512)},
    **{f"strumok-{bits}-iterative": partial(IterativeStrumok, bits) for bits in (256, 512)},
    "streebog-compact": CompactStreebog,
    "streebog-iterative": IterativeStreebog,
}

NAMES = tuple(
    sorted(
        [
            *(name for name in _CONSTRUCTORS if not name.endswith("unrolled")),
            *(
                f"{cipher}-{profile}-enc"
                for cipher in ("kalyna-128-128", "kuznyechik")
                for profile in ("iterative", "looped", "unrolled")
            ),
            "kalyna-512-512-looped-enc",
            "kuznyechik-looped-enc-r3",
            "kuznyechik-unrolled",
            "kuznyechik-unrolled-enc-x2",
        ]
    )
)
"""The catalogue. `build` also takes the legal names that are not in it."""

SAMPLE = (
    "kalyna-128-128-compact",
    "kalyna-128-128-iterative",
    "kuznyechik-iterative",
    "kuznyechik-looped-enc",
    "streebog-iterative",
    "strumok-256-iterative",
)
"""Every algorithm, and every way of sequencing a block cipher."""

_NAME = re.compile(
    r"(?P<base>.*?)(?P<enc>-enc)?(?:-r(?P<rounds>[0-9]{1,4}))?(?:-x(?P<lanes>[0-9]{1,4}))?", re.S
)


def build(name: str, style: Style | None = None) -> Core:
    """A new ``<algorithm>-<profile>[-enc][-rN][-xN]``, by default with vendor-neutral S-boxes."""
    if "+" in name:
        bare, *chosen = name.split("+")
        return modes.wrap(build(bare, style), chosen)
    parts = _NAME.fullmatch(name)
    if not parts or parts["base"] not in _CONSTRUCTORS:
        raise unknown_name("core", name, dict.fromkeys([*NAMES, *_CONSTRUCTORS]))
    base, options = parts["base"], {}
    for suffix, group, allowed, takers in (
        ("-enc", "enc", base in _BLOCK_CORES, "block ciphers"),
        ("-rN", "rounds", base.endswith("looped"), "looped cores"),
        ("-xN", "lanes", base.endswith(("looped", "unrolled")), "looped and unrolled cores"),
    ):
        if parts[group] and not allowed:
            raise CiphersliceError(f"there is no {name}: {suffix} is for {takers}")
        if parts[group]:
            options |= {"encrypt_only": True} if group == "enc" else {group: int(parts[group])}
    return _CONSTRUCTORS[base](style=style, **options)


def choose_style(name: str, sbox: str | None, family: str | None) -> Style:
    """Without ``sbox``, the family's default."""
    best = "gates" if family is None else "bram" if family == "ice40" and "-compact" in name else "luts"
    style = Style(sbox or best, family)
    return style if style.vendor_cells else Style(style.sbox)


def select(names: Sequence[str], default: Sequence[str]) -> list[str]:
    """The cores that a user named, where ``all`` is the catalogue. Unknown names are refused at once."""
    chosen = [core for name in names for core in (NAMES if name == "all" else [name])] or default
    for name in chosen:
        build(name)
    return list(dict.fromkeys(chosen))


def for_algorithm(algorithm: str, profile: str) -> str:
    """The core of a profile, such as ``iterative`` or ``looped-enc``, that runs an algorithm."""
    plain, dash, options = profile.partition("-")
    cores = {name.rpartition("-")[2]: name for name in _CONSTRUCTORS if algorithm in build(name).algorithms}
    if plain not in cores:
        raise unknown_name(f"{algorithm} profile", plain, cores)
    return select([cores[plain] + dash + options], ())[0]

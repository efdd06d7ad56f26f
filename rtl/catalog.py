"""Every core by name. Each flow and test walks this one list."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ..support.errors import CiphersliceError, unknown_name
from . import kalyna, kuznyechik, magma, modes, sha3
from .common.cipher import Cipher
from .common.compact import CompactCipher
from .common.core import Core
from .common.iterative import IterativeCipher
from .common.pipelined import PipelinedCipher
from .common.style import Style
from .kupyna import CompactKupyna, IterativeKupyna
from .streebog import CompactStreebog, IterativeStreebog
from .strumok import CompactStrumok, IterativeStrumok

Profiles = dict[str, Callable[..., Core]]

_BLOCK_PROFILES: Profiles = {
    "compact": CompactCipher,
    "iterative": IterativeCipher,
    "looped": partial(PipelinedCipher, rounds=1),
    "unrolled": PipelinedCipher,
}


def _block(cipher: Cipher) -> Profiles:
    profiles = (name for name in _BLOCK_PROFILES if name != "compact" or not cipher.feistel)
    return {name: partial(_BLOCK_PROFILES[name], cipher) for name in profiles}


def _pair(compact: Callable[..., Core], iterative: Callable[..., Core], *arguments: object) -> Profiles:
    return {"compact": partial(compact, *arguments), "iterative": partial(iterative, *arguments)}


_CIPHERS = [*(kalyna.kalyna(*sizes) for sizes in kalyna.SIZES), kuznyechik.kuznyechik(), magma.magma()]
_WHOLE_FAMILIES: dict[str, Profiles] = {
    **{cipher.name: _block(cipher) for cipher in _CIPHERS},
    **{f"strumok-{bits}": _pair(CompactStrumok, IterativeStrumok, bits) for bits in (256, 512)},
    "streebog": _pair(CompactStreebog, IterativeStreebog),
    **{f"kupyna-{bits}": _pair(CompactKupyna, IterativeKupyna, bits) for bits in (256, 512)},
}
"""Those whose every profile is in the catalogue, but for ``unrolled``."""
_LISTED = _WHOLE_FAMILIES | {name: _pair(sha3.CompactSha3, sha3.IterativeSha3, name) for name in sha3.RATES}


def _profiles(algorithm: str) -> Profiles:
    family, _, option = algorithm.partition("-")
    if family == "gost28147":
        return _block(magma.gost28147(option))
    if family == "kupyna" and re.fullmatch("[1-9][0-9]{0,3}", option):
        return _pair(CompactKupyna, IterativeKupyna, int(option))
    return _LISTED.get(algorithm, {})


def _names(families: dict[str, Profiles]) -> list[str]:
    return [f"{algorithm}-{profile}" for algorithm, profiles in families.items() for profile in profiles]


NAMES = tuple(
    sorted(
        [
            *(name for name in _names(_WHOLE_FAMILIES) if not name.endswith("unrolled")),
            *(
                f"{cipher}-{profile}-enc"
                for cipher in ("kalyna-128-128", "kuznyechik")
                for profile in ("iterative", "looped", "unrolled")
            ),
            "kalyna-512-512-looped-enc",
            "kuznyechik-looped-enc-r3",
            "kuznyechik-unrolled",
            "kuznyechik-unrolled-enc-x2",
            *("magma-looped-r8", "magma-unrolled", "gost28147-ua-dke1-iterative"),
            *("sha3-256-compact", "sha3-512-iterative", "shake128-iterative"),
        ]
    )
)
"""The catalogue. `build` also takes the legal names that are not in it."""

SAMPLE = (
    "kalyna-128-128-compact",
    "kalyna-128-128-iterative",
    "kuznyechik-iterative",
    "kuznyechik-looped-enc",
    "kupyna-256-compact",
    "magma-looped-r8",
    "shake128-iterative",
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
    assert parts is not None
    algorithm, _, profile = parts["base"].rpartition("-")
    profiles, options = _profiles(algorithm), {}
    if profile not in profiles:
        raise unknown_name("core", name, dict.fromkeys([*NAMES, *_names(_LISTED)]))
    for suffix, group, allowed, takers in (
        ("-enc", "enc", "looped" in profiles, "block ciphers"),
        ("-rN", "rounds", profile == "looped", "looped cores"),
        ("-xN", "lanes", profile in ("looped", "unrolled"), "looped and unrolled cores"),
    ):
        if parts[group] and not allowed:
            raise CiphersliceError(f"there is no {name}: {suffix} is for {takers}")
        if parts[group]:
            options |= {"encrypt_only": True} if group == "enc" else {group: int(parts[group])}
    return profiles[profile](style=style, **options)


def choose_style(name: str, sbox: str | None, family: str | None, speed: int | None = None) -> Style:
    """Without ``sbox``, the family's default. ``speed`` is an ECP5's grade."""
    if speed and family != "ecp5":
        raise CiphersliceError("--speed is for the ecp5 target only")
    # A pipelined core's queue and round keys already take half of a UP5K's block RAM.
    spare_ram = family == "ice40" and ("-compact" in name or "-iterative" in name)
    best = "gates" if family is None else "bram" if spare_ram else "luts"
    style = Style(sbox or best, family, fast=speed == 8)
    return style if style.vendor_cells else replace(style, family=None)


def select(names: Sequence[str], default: Sequence[str]) -> list[str]:
    """The cores that a user named, where ``all`` is the catalogue. Unknown names are refused at once."""
    chosen = [core for name in names for core in (NAMES if name == "all" else [name])] or default
    for name in chosen:
        build(name)
    return list(dict.fromkeys(chosen))


def for_algorithm(algorithm: str, profile: str) -> str:
    """The core of a profile, such as ``iterative`` or ``looped-enc``, that runs an algorithm."""
    plain, dash, options = profile.partition("-")
    stem = algorithm if _profiles(algorithm) else algorithm.rpartition("-")[0]
    if plain not in _profiles(stem):
        raise unknown_name(f"{algorithm} profile", plain, _profiles(stem))
    return select([f"{stem}-{plain}{dash}{options}"], ())[0]

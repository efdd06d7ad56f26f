"""Modes of operation around a core. A design's name lists them: ``kuznyechik-looped+ctr+mgm``."""

from collections.abc import Sequence

from ...support.errors import CiphersliceError, unknown_name
from ..common.core import Core
from . import block, kmac, rules
from .hmac import Hmac
from .protocol import ONE_PASS
from .wrapper import Wrapper


def available(core: Core) -> tuple[str, ...]:
    if core.family == "gost28147":  # Its own counter mode and MAC are not those of GOST R 34.13.
        return ("ecb", "cbc", "cfb")
    if core.kind == "block":
        return rules.MODES[block.standard(core)]
    if core.family == "kupyna" and core.digest_bits in kmac.DIGEST_BITS:
        return kmac.Kmac.modes
    return Hmac.modes if core.family == "streebog" else ()


def wrap(core: Core, modes: Sequence[str]) -> Wrapper:
    """``core`` with these modes and no others. ``all`` is every mode that it can have."""
    choices = available(core)
    if not choices:
        raise CiphersliceError(f"{core.algorithms[0]} has no modes")
    chosen = list(dict.fromkeys(name for mode in modes for name in (choices if mode == "all" else [mode])))
    for mode in chosen:
        if mode not in (*choices, ONE_PASS):
            raise unknown_name("hardware mode", mode, choices)
    if ONE_PASS in chosen and not {"gcm", "mgm"} & set(chosen):
        raise CiphersliceError(f"{ONE_PASS} is an option of gcm and mgm")
    if core.kind == "hash":
        return kmac.Kmac(core) if "kmac" in chosen else Hmac(core)
    return block.BlockModes(core, chosen)

"""Modes of operation around a core. A design's name lists them: ``kuznyechik-looped+ctr+mgm``."""

from collections.abc import Sequence

from ...support.errors import CiphersliceError, unknown_name
from ..common.core import Core
from . import block, rules
from .hmac import Hmac
from .protocol import ONE_PASS
from .wrapper import Wrapper


def available(core: Core) -> tuple[str, ...]:
    if core.kind == "block":
        return rules.MODES[block.standard(core)]
    return Hmac.modes if core.kind == "hash" else ()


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
    return Hmac(core) if core.kind == "hash" else block.BlockModes(core, chosen)

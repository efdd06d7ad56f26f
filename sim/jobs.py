"""Random jobs that a core can run."""

from dataclasses import replace
from random import Random

from ..rtl.common.core import Core
from ..rtl.modes.wrapper import Wrapper
from ..sw_model import algorithms
from ..sw_model.job import AUTHENTICATED, MACS, MODES, Job, standard


def modes(core: Core) -> tuple[str, ...]:
    added = core.modes if isinstance(core, Wrapper) else ()
    return added if added and core.kind == "block" else (*added, *MODES[core.kind])


def kinds(core: Core) -> list[tuple[str, bool]]:
    """Each mode, and whether it decrypts."""
    one_way = (*MACS, "hash", *(() if core.inverts else ("ecb", "cbc", "xts")))
    return [(mode, decrypt) for mode in modes(core) for decrypt in (False, True)[: 2 - (mode in one_way)]]


def make(core: Core, mode: str, rng: Random, *, key: bytes, aad: int = 0) -> Job:
    algorithm, block = algorithms.find(rng.choice(core.algorithms)), core.block_bits // 8
    if core.kind != "block":
        return Job(
            algorithm=algorithm, mode=mode, key=key * (mode != "hash"), iv=rng.randbytes(algorithm.iv_size)
        )
    half = standard(algorithm) == "gost" and mode.startswith("ctr")
    iv = bytearray(rng.randbytes(0 if mode in (*MACS, "ecb") else block >> half))
    if mode == "mgm":
        iv[0] &= 0x7F
    job = Job(algorithm=algorithm, mode=mode, key=key, iv=bytes(iv))
    if mode in AUTHENTICATED:
        return replace(job, aad=rng.randbytes(aad), tag_bytes=rng.randint(8 if mode == "gcm" else 4, block))
    return replace(job, section_bytes=block * rng.randint(1, 3)) if mode == "ctr-acpkm" else job


def lengths(core: Core, mode: str, most: int) -> range:
    """Those that the mode allows."""
    block = core.block_bits // 8
    if mode in ("ecb", "cbc"):
        unit = max(block, core.payloads["i"]["data"] // 8)
        return range(0 if isinstance(core, Wrapper) else unit, max(most, unit) + 1, unit)
    dstu_mac = mode in MACS and standard(algorithms.find(core.algorithms[0])) == "dstu"
    return range(block if mode == "xts" else int(dstu_mac or mode in AUTHENTICATED), most + 1)

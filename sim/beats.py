"""Jobs as beats on a core's streams."""

from dataclasses import dataclass
from random import Random

from ..rtl.common.core import Core
from ..support.errors import CiphersliceError
from ..sw_model.job import Job


@dataclass(frozen=True)
class Beat:
    port: str
    fields: dict[str, int]


def options(core: Core, job: Job) -> dict[str, int]:
    """The fields beside the data that choose what the core does with it."""
    if "variant" in core.payloads["i"]:
        return {"variant": core.algorithms.index(job.algorithm.name)}
    if "decrypt" in core.payloads["i"]:
        return {"decrypt": job.decrypt}
    if job.decrypt and core.kind == "block":
        raise CiphersliceError("a core whose name has -enc cannot decrypt")
    return {}


def words(core: Core, port: str, data: bytes, **fields: int) -> list[Beat]:
    size = core.payloads[port]["data"] // 8 if data else 1
    values = (int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size))
    return [Beat(port, {"data": value, **fields}) for value in values]


def message(core: Core, job: Job, data: bytes, rng: Random, *, empty_end: bool = False) -> list[Beat]:
    """A message and its IV, without its key. Whatever a core must ignore is random.

    A message of whole words ends with a full beat or, with ``empty_end``, with an empty one after it.
    """
    chosen, size = options(core, job), core.payloads["i"]["data"] // 8
    if core.kind == "block":
        beats = words(core, "i", data + rng.randbytes(-len(data) % size), **chosen)
        for number, beat in enumerate(beats):
            if number * size % (core.block_bits // 8):
                beat.fields.update({name: rng.getrandbits(1) for name in chosen})
        return beats
    tail = len(data) % size or (size if data and not empty_end else 0)
    beats = words(core, "i", data + rng.randbytes(size - tail), last=0)
    for beat in beats:
        beat.fields.update({name: rng.getrandbits(1) for name in chosen}, keep=rng.getrandbits(size))
    beats[0].fields.update(chosen)
    beats[-1].fields.update(last=1, keep=((1 << tail) - 1 | rng.getrandbits(size) << tail + 1) % (1 << size))
    return [*words(core, "iv", job.iv), *beats]

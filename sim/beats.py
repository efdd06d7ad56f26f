"""Jobs as beats on a core's streams."""

from dataclasses import dataclass
from random import Random

from ..rtl.common.core import Core
from ..support.errors import CiphersliceError
from ..sw_model.job import MACS, Job

Result = list[dict[str, int]]


@dataclass(frozen=True)
class Beat:
    port: str
    fields: dict[str, int]


def options(core: Core, job: Job) -> dict[str, int]:
    """The fields beside the data that choose what the core does with it."""
    if core.kind == "hash":
        fields = {
            "variant": core.algorithms.index(job.algorithm.name),
            "more": int(job.digest_size > job.algorithm.block_size),
            **{mode: int(job.mode == mode) for mode in MACS},
        }
        return {name: value for name, value in fields.items() if name in core.payloads["i"]}
    if "decrypt" in core.payloads["i"]:
        return {"decrypt": job.decrypt}
    if job.decrypt and core.kind == "block":
        raise CiphersliceError("a core whose name has -enc cannot decrypt")
    return {}


def words(core: Core, port: str, data: bytes, **fields: int) -> list[Beat]:
    size = core.payloads[port]["data"] // 8 if data else 1
    values = (int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size))
    return [Beat(port, {"data": value, **fields}) for value in values]


def split(data: bytes, size: int) -> list[bytes]:
    return [data[start : start + size] for start in range(0, len(data), size)]


def result(core: Core, *parts: bytes, error: int | None = None) -> Result:
    """Each part starts a beat. An ``error``, even 0, comes in an empty beat of its own."""
    fields = core.payloads["o"]
    words = [word for part in parts for word in split(part, fields["data"] // 8)]
    words += [b""] * (error is not None or not words)
    beats = [
        dict.fromkeys(fields, 0) | {"data": int.from_bytes(word, "little"), "keep": (1 << len(word)) - 1}
        for word in words
    ]
    beats[-1] |= {"last": 1, "error": error} if error else {"last": 1}
    return beats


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
    for _, more in job.further_blocks():
        fields = {name: rng.getrandbits(bits) for name, bits in core.payloads["i"].items()}
        beats.append(Beat("i", fields | {"more": more}))
    return [*words(core, "iv", job.iv), *beats]

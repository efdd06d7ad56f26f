"""A message and its expected result, as beats on a core's streams or as accesses to the peripheral."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from ..rtl.bus import registers as reg
from ..rtl.common.core import Core
from ..rtl.modes.protocol import Part
from ..rtl.modes.wrapper import Wrapper
from ..sw_model.job import AUTHENTICATED, MACS, Job
from . import beats, jobs, mode_beats, mode_scripts
from .beats import Beat

Write = tuple[int, int]
"""A byte offset and a word."""
_PORTS = {Part.AAD: reg.AAD_IN, Part.TEXT: reg.DATA_IN, Part.TAG: reg.TAG_IN}


def _words(data: bytes) -> list[int]:
    return [int.from_bytes(data[start : start + 4], "little") for start in range(0, len(data), 4)]


@dataclass(frozen=True)
class Pass:
    """One trip of ``data`` through a core. The hardware gives a whole tag, of which ``tag`` is the start."""

    core: Core
    job: Job
    data: bytes
    text: bytes
    tag: bytes = b""
    verify: bool = False

    @property
    def _pieces(self) -> list[mode_beats.Piece]:
        if "part" in self.core.payloads["i"]:
            return list(mode_beats.pieces(self.core, self.job, [self.data], verify=self.verify))
        return [(self.data, beats.options(self.core, self.job))]

    def _result(self, known: bool) -> tuple[bytes, bytes]:
        """The text and the tag, or else masks of their known bytes."""
        algorithm, bare = self.job.algorithm, "last" not in self.core.payloads["i"]
        text, tag = (part if known else b"\xff" * len(part) for part in (self.text, self.tag))
        spare = -len(text) % (self.core.payloads["i"]["data"] // 8) * bare
        return text + bytes(spare), tag and tag.ljust(algorithm.digest_size or algorithm.block_size, b"\0")

    def beats_in(self, rng: Random) -> list[Beat]:
        """The key, any IV, and the message. Whatever the core must ignore is random."""
        core, job = self.core, self.job
        if job.mode == "hmac":
            key = mode_scripts.stream(core, "key", [(job.key, beats.options(core, job))], rng)
        else:
            key = beats.words(core, "key", job.key)
        if isinstance(core, Wrapper):
            return key + mode_scripts.stream(core, "i", self._pieces, rng)
        return key + beats.message(core, job, self.data, rng)

    def beats_out(self) -> list[tuple[dict[str, int], int]]:
        """Each beat, and the mask of its data that is known."""

        def result(known: bool) -> list[dict[str, int]]:
            if "last" not in self.core.payloads["o"]:
                return [beat.fields for beat in beats.words(self.core, "o", self._result(known)[0])]
            return beats.result(self.core, *self._result(known), error=0 if self.job.verifies else None)

        return [(beat, mask["data"]) for beat, mask in zip(result(True), result(False), strict=True)]

    def key_writes(self) -> list[Write]:
        key = self.job.key.ljust(self.core.block_bits // 8 * (self.job.mode == "hmac"), b"\0")
        return [(reg.KEY.offset + 4 * n, word) for n, word in enumerate(_words(key))]

    def settings(self) -> list[Write]:
        """CONFIG and the IV."""
        fields = {name: int(value) for name, value in self._pieces[0][1].items() if name != "part"}
        iv = ((reg.IV.offset + 4 * n, word) for n, word in enumerate(_words(self.job.iv)))
        return [(reg.CONFIG.offset, reg.CONFIG.pack(**fields)), *iv]

    def entries(self) -> list[Write]:
        """The writes into the input FIFO."""
        text = self.data + bytes(len(self._result(True)[0]) - len(self.text))
        parts = {Part.AAD: self.job.aad, Part.TEXT: text, Part.TAG: self.job.tag}
        parts = {part: data for part, data in parts.items() if data} or {Part.TEXT: b""}
        writes = []
        for number, (part, data) in enumerate(parts.items(), 1):
            odd, more = len(data) % 4, number < len(parts)
            writes += ((_PORTS[part].offset, word) for word in _words(data[: len(data) - odd]))
            if odd or not more:
                rest = int.from_bytes(data[len(data) - odd :], "little")
                writes.append((reg.TAIL.offset, reg.TAIL.pack(data=rest, bytes=odd, part=part, more=more)))
        return writes

    def words_out(self) -> list[tuple[int, int]]:
        """Each word of DATA_OUT, and the mask of it that is known."""
        values, masks = (
            [word for part in self._result(known) for word in _words(part)] for known in (True, False)
        )
        return list(zip(values, masks, strict=True))


def both_ways(core: Core, job: Job, plain: bytes, sealed: bytes) -> list[Pass]:
    """The passes that make ``sealed``, the text and then any tag, and if the core can, that undo it."""
    cut = 0 if job.mode in (*MACS, "hash") else len(plain)
    text, tag = sealed[:cut], sealed[cut:]
    passes = [Pass(core, job, plain, text, tag)]
    if (job.mode, True) in jobs.kinds(core):
        back = replace(job, decrypt=True, tag=tag)
        if job.mode in AUTHENTICATED and not getattr(core, "one_pass", False):
            passes.append(Pass(core, back, text, b"", verify=True))
        passes.append(Pass(core, back, text, plain))
    return passes


def at_random(core: Core, mode: str, rng: Random, length: int | None = None) -> list[Pass]:
    """A new key, and a message of up to three blocks, both ways."""
    most = 3 * core.block_bits // 8
    key = rng.randbytes(rng.randint(1, core.block_bits // 8) if mode == "hmac" else core.key_bits // 8)
    job = jobs.make(core, mode, rng, key=key, aad=rng.randrange(most))
    plain = rng.randbytes(rng.choice(jobs.lengths(core, mode, most)) if length is None else length)
    return both_ways(core, job, plain, mode_scripts.model(job, plain))


def of_every_mode(core: Core, rng: Random) -> Iterator[tuple[str, Pass, bool]]:
    """Random messages in each mode: a label, a pass, and whether it needs its key loaded."""
    modes = jobs.modes(core)
    for mode in modes * max(12 // len(modes), 2):
        for number, one in enumerate(at_random(core, mode, rng)):
            yield f"{mode}, {len(one.data)} bytes, pass {number}", one, number == 0

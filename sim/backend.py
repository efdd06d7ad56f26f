"""The back end of ``--on sim``: jobs on the RTL, at Verilator's own speed."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from ..rtl import catalog
from ..rtl.modes.protocol import Error
from ..support.errors import CiphersliceError
from ..sw_model import modes
from ..sw_model.job import Job
from ..sw_model.modes.ciphers import CallbackCipher
from ..sw_model.modes.refusals import Status, refusal
from ..synth.verilog import Design
from . import mode_beats
from .beats import options
from .bulk import Simulator
from .mode_beats import Piece


def _message(simulator: Simulator, job: Job, pieces: Iterable[Piece], spare: int = 0) -> Iterator[bytes]:
    """One message through a core whose streams mark its end. The last ``spare`` bytes are not wanted."""
    pieces = iter(pieces)
    held = next(pieces)
    for piece in pieces:
        simulator.send("i", *held)
        yield simulator.take()
        held = piece
    simulator.send("i", *held, ends=True)
    rest = simulator.finish()
    if simulator.error == Error.BAD_TAG:
        raise refusal(job, Status.BAD_TAG)
    if simulator.error:
        raise CiphersliceError(f"{simulator.design.name} refused this {job.mode} message")
    yield rest[: len(rest) - spare]


def _stream(simulator: Simulator, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """A stream cipher, a hash or its MAC."""
    fields, size = options(simulator.core, job), job.algorithm.digest_size
    if job.mode == "hmac":
        simulator.send("key", job.key, {"variant": fields["variant"]}, ends=True)
    elif job.key:
        simulator.send("key", job.key)
    if job.iv:
        simulator.send("iv", job.iv)
    spare = -(job.tag_size or job.digest_size) % size if size else 0
    data = mode_beats.whole_beats(chunks, simulator.beat_size("i"))
    pieces: Iterable[Piece] = ((piece, fields) for piece in chain([next(data, b"")], data))
    for _, more in job.further_blocks():
        yield from _message(simulator, job, pieces)
        pieces = [(b"", {"more": more})]
    yield from _message(simulator, job, pieces, spare)


def _wrapped(simulator: Simulator, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """A block cipher's mode in hardware."""
    block = job.algorithm.block_size
    simulator.send("key", job.key)
    if job.verifies:
        yield from _message(simulator, job, mode_beats.pieces(simulator.core, job, chunks, verify=True))
    skipped = block * (job.skip_blocks or 0)
    spare = block - job.tag_size if job.tag_size and not job.verifies else 0
    pieces = mode_beats.pieces(simulator.core, job, chain([bytes(skipped)], chunks))
    for output in _message(simulator, job, pieces, spare):
        yield output[skipped:]
        skipped -= min(skipped, len(output))


def _sequenced(simulator: Simulator, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The C mode, over a bare core."""

    def blocks(data: bytes, decrypt: bool) -> bytes:
        if data:
            simulator.send("i", data, options(simulator.core, replace(job, decrypt=decrypt)))
        # What the spare lanes of the last beat give is dropped.
        return simulator.finish(len(data))[: len(data)]

    rekey = partial(simulator.send, "key")
    rekey(job.key)
    return modes.run(CallbackCipher(job.algorithm.block_size, blocks, rekey), job, chunks)


class SimBackend:
    """An algorithm has two builds at most: the bare core, and the core with every mode."""

    def __init__(self, profile: str = "iterative") -> None:
        self._profile = profile
        self._simulators: dict[tuple[str, bool], Simulator] = {}

    def process(self, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
        algorithm = job.algorithm
        if algorithm.kind == "block":
            run = _wrapped if job.mode != "ecb" and mode_beats.in_hardware(job) else _sequenced
        else:
            run = _stream
        if job.mode in ("ecb", "cbc", "xts", "kw") and job.decrypt and "-enc" in self._profile:
            raise CiphersliceError(f"a core whose name has -enc cannot decrypt in {job.mode}")
        build = algorithm.name, run is _wrapped or job.mode in ("hmac", "kmac")
        if build not in self._simulators:
            name = catalog.for_algorithm(algorithm.name, self._profile) + "+all" * build[1]
            self._simulators[build] = Simulator(Design(name))
        self._simulators[build].reset()
        return run(self._simulators[build], job, chunks)

    def close(self) -> None:
        while self._simulators:
            self._simulators.popitem()[1].close()

"""The back end of ``--on sim``: jobs on the RTL, at Verilator's own speed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from ..rtl import catalog
from ..support.errors import CiphersliceError
from ..sw_model import modes
from ..sw_model.job import Job
from ..sw_model.modes.ciphers import CallbackCipher
from ..synth.verilog import Design
from .beats import options
from .bulk import Simulator


def _stream(simulator: Simulator, chunks: Iterable[bytes], fields: Mapping[str, int]) -> Iterator[bytes]:
    """One message through a core whose streams mark its end. Only the last beat may be short."""
    size, rest = simulator.beat_size("i"), b""
    for chunk in chunks:
        data = rest + chunk
        whole = max(len(data) - 1, 0) // size * size
        rest = data[whole:]
        if whole:
            simulator.send("i", data[:whole], fields)
            yield simulator.take()
    simulator.send("i", rest, fields, ends=True)
    yield simulator.finish()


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
    def __init__(self, profile: str = "iterative") -> None:
        self._profile = profile
        self._simulators: dict[str, Simulator] = {}

    def process(self, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
        algorithm = job.algorithm
        if algorithm.name not in self._simulators:
            design = Design(catalog.for_algorithm(algorithm.name, self._profile))
            self._simulators[algorithm.name] = Simulator(design)
        simulator = self._simulators[algorithm.name]
        simulator.reset()
        if algorithm.kind == "block":
            return _sequenced(simulator, job, chunks)
        if job.mode == "hmac":
            raise CiphersliceError("HMAC runs on the model only")
        for port, value in (("key", job.key), ("iv", job.iv)):
            if value:
                simulator.send(port, value)
        return _stream(simulator, chunks, options(simulator.core, job))

    def close(self) -> None:
        while self._simulators:
            self._simulators.popitem()[1].close()

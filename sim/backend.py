"""The back end of ``--on sim``: jobs on the RTL, at Verilator's own speed."""

from collections.abc import Iterable, Iterator

from ..rtl import catalog
from ..sw_model.job import Job
from ..synth.verilog import Design
from .beats import options
from .bulk import Simulator


def _stream(simulator: Simulator, chunks: Iterable[bytes], **fields: int) -> Iterator[bytes]:
    """One message through a core whose streams mark its end. Only the last beat may be short."""
    size, rest = simulator.beat_size("i"), b""
    for chunk in chunks:
        data = rest + chunk
        whole = max(len(data) - 1, 0) // size * size
        rest = data[whole:]
        if whole:
            simulator.send("i", data[:whole], **fields)
            yield simulator.take()
    simulator.send("i", rest, ends=True, **fields)
    yield simulator.finish()


def _blocks(simulator: Simulator, data: bytes, **fields: int) -> bytes:
    """Whole blocks through a bare cipher. What the spare lanes of the last beat give is dropped."""
    if data:
        simulator.send("i", data, **fields)
    return simulator.finish(len(data))[: len(data)]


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
        fields = options(simulator.core, job)
        simulator.reset()
        for port, value in (("key", job.key), ("iv", job.iv)):
            if value:
                simulator.send(port, value)
        if algorithm.kind == "block":
            return (_blocks(simulator, chunk, **fields) for chunk in chunks)
        return _stream(simulator, chunks, **fields)

    def close(self) -> None:
        while self._simulators:
            self._simulators.popitem()[1].close()

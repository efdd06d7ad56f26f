"""The back end of ``--on model``."""

from collections.abc import Iterable, Iterator

from ..support.files import CHUNK
from . import bitsliced, constant_time, modes
from .algorithms import Algorithm
from .binding import BlockCipher, Hash, Implementation, StreamCipher
from .job import MACS, Job
from .modes.ciphers import NativeCipher


def _digest(state: Hash, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
    outer, last = modes.KeyedHash(job.mode, state, job.key) if job.mode in MACS else state, b""
    for chunk in filter(None, chunks):
        if job.spare_bits:
            chunk, last = last + chunk[:-1], chunk[-1:]
        outer.update(chunk)
    if job.algorithm.extendable:
        yield from (state.squeeze(min(CHUNK, left)) for left in range(job.digest_size, 0, -CHUNK))
    else:
        partial = (last[0], 8 - job.spare_bits) if last and job.spare_bits else ()
        yield outer.digest(*partial)[: job.tag_size or None]


class ReferenceBackend:
    """Jobs on the plain reference, as the benches use it."""

    def implementation(self, algorithm: Algorithm) -> Implementation | None:
        return None

    def process(self, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
        algorithm, implementation = job.algorithm, self.implementation(job.algorithm)
        if algorithm.kind == "block":
            yield from modes.run(NativeCipher(BlockCipher(algorithm, job.key, implementation)), job, chunks)
        elif algorithm.kind == "stream":
            yield from map(StreamCipher(algorithm, job.key, job.iv, implementation).xor, chunks)
        else:
            yield from _digest(Hash(algorithm, implementation), job, chunks)

    def close(self) -> None:
        pass


class ModelBackend(ReferenceBackend):
    """Jobs in constant time."""

    def implementation(self, algorithm: Algorithm) -> Implementation:
        family = algorithm.family
        return (bitsliced if family in bitsliced.FAMILIES else constant_time).implementation(family)

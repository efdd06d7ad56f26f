"""The back end of ``--on model``."""

from collections.abc import Iterable, Iterator

from . import bitsliced, constant_time, modes
from .algorithms import Algorithm
from .binding import BlockCipher, Hash, Implementation, StreamCipher
from .job import Job
from .modes.ciphers import NativeCipher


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
        elif job.mode == "hmac":
            yield modes.hmac(Hash(algorithm, implementation), job.key, chunks)[: job.tag_size]
        else:
            state = Hash(algorithm, implementation)
            for chunk in chunks:
                state.update(chunk)
            yield state.digest()

    def close(self) -> None:
        pass


class ModelBackend(ReferenceBackend):
    """Jobs in constant time."""

    def implementation(self, algorithm: Algorithm) -> Implementation:
        return (bitsliced if algorithm.kind == "block" else constant_time).implementation(algorithm.family)

"""The back end of ``--on model``."""

from collections.abc import Iterable, Iterator

from . import bitsliced
from .binding import BlockCipher, Hash, StreamCipher
from .job import Job


class ReferenceBackend:
    """Jobs on the plain reference, as the benches use it."""

    def block_cipher(self, job: Job) -> BlockCipher:
        return BlockCipher(job.algorithm, job.key)

    def process(self, job: Job, chunks: Iterable[bytes]) -> Iterator[bytes]:
        match job.algorithm.kind:
            case "block":
                cipher = self.block_cipher(job)
                yield from map(cipher.decrypt if job.decrypt else cipher.encrypt, chunks)
            case "stream":
                yield from map(StreamCipher(job.algorithm, job.key, job.iv).xor, chunks)
            case "hash":
                state = Hash(job.algorithm)
                for chunk in chunks:
                    state.update(chunk)
                yield state.digest()

    def close(self) -> None:
        pass


class ModelBackend(ReferenceBackend):
    """Jobs on the constant-time kernels where there are any, and otherwise on the reference."""

    def block_cipher(self, job: Job) -> BlockCipher:
        return BlockCipher(job.algorithm, job.key, bitsliced.implementation(job.algorithm.family))

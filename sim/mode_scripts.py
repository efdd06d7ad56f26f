"""Messages for a mode wrapper's bench, each with the result that the C model says it is owed."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from random import Random

from ..rtl.common.core import Core
from ..rtl.modes.protocol import Error
from ..sw_model import algorithms
from ..sw_model.backend import ReferenceBackend
from ..sw_model.job import AUTHENTICATED, MACS, Job
from . import mode_beats
from .beats import Beat, Result, options, result, split
from .mode_beats import Piece
from .scoreboard import Scoreboard, payload_bytes


@dataclass(frozen=True)
class Opening(Beat):
    """A message's first beat."""

    result: Callable[[bytes, int], Result]
    """From the key that the wrapper holds when this beat enters, and that key's variant."""


class ModeScoreboard(Scoreboard):
    def __init__(self, core: Core) -> None:
        self.owed = deque()
        self._core = core
        self._key, self._variant = b"", 0
        self._whole = self._started = self._inside = False

    def entered(self, beat: Beat) -> None:
        fields = beat.fields
        if beat.port == "key":
            assert not self._inside, "a key was taken in the middle of a message"
            if not self._started:
                self._key, self._variant = b"", fields.get("variant", 0)
            self._key += payload_bytes(fields, self._core.payloads["key"]["data"])
            self._whole = bool(fields.get("last", 8 * len(self._key) == self._core.key_bits))
            self._started = not self._whole
            return
        if isinstance(beat, Opening):
            assert self._whole or 0 in (fields.get("hmac"), fields.get("kmac")), (
                "a message was taken without a whole key"
            )
            self.owed += beat.result(self._key, self._variant)
        self._inside = not fields["last"]


def model(job: Job, data: bytes) -> bytes:
    return b"".join(ReferenceBackend().process(job, [data]))


def stream(core: Core, port: str, pieces: Iterable[Piece], rng: Random) -> list[Beat]:
    """Whatever a wrapper must ignore is random. A piece's fields, but for ``part``, are on its first beat."""
    widths = core.payloads[port]
    size, beats = widths["data"] // 8, []
    for data, given in pieces:
        for number, word in enumerate(split(data, size) or [b""]):
            fields = {name: rng.getrandbits(width) for name, width in widths.items()}
            fields |= {name: value for name, value in given.items() if number == 0 or name == "part"}
            fields["data"] = int.from_bytes(word + rng.randbytes(size - len(word)), "little")
            keep = (1 << len(word)) - 1 | fields["keep"] << len(word) + 1
            beats.append(Beat(port, fields | {"keep": keep % (1 << size), "last": 0}))
    beats[-1].fields["last"] = 1
    return beats


def script(
    core: Core, pieces: Iterable[Piece], rng: Random, owed: Callable[[bytes, int], Result]
) -> list[Beat]:
    first, *rest = stream(core, "i", pieces, rng)
    return [Opening("i", first.fields, owed), *rest]


def hashed(core: Core, job: Job, data: bytes, rng: Random) -> list[Beat]:
    def owed(key: bytes, variant: int) -> Result:
        if job.mode == "hash":
            return result(core, model(job, data))
        algorithm = algorithms.find(core.algorithms[variant])
        return result(core, model(Job(algorithm=algorithm, mode=job.mode, key=key), data))

    pieces = [(data, options(core, job))]
    empty_end = data and len(data) % (core.payloads["i"]["data"] // 8) == 0 and rng.random() < 0.5
    return script(core, pieces + [(b"", {})] * bool(empty_end), rng, owed)


def encrypted(core: Core, job: Job, data: bytes, rng: Random) -> list[Beat]:
    """Also a MAC, and a decryption with no tag. It is owed its result under whichever key is current."""

    def owed(key: bytes, _: int) -> Result:
        output = model(replace(job, key=key, tag_bytes=None), data)
        cut = 0 if job.mode in MACS else len(data)
        return result(core, output[:cut], output[cut:])

    return script(core, mode_beats.pieces(core, job, [data]), rng, owed)


def decrypted(
    core: Core, job: Job, plain: bytes, rng: Random, *, verify: bool, damage: bool = False
) -> list[Beat]:
    """One pass of an authenticated decryption under the job's key; ``damage`` flips a bit of its tag."""
    assert job.mode in AUTHENTICATED
    sealed = model(job, plain)
    tag = int.from_bytes(sealed[len(plain) :]) ^ damage << rng.randrange(8 * job.tag_size)
    job = replace(job, decrypt=True, tag=tag.to_bytes(job.tag_size))
    owed = result(core, b"" if verify else plain, error=Error.BAD_TAG * damage)
    return script(
        core, mode_beats.pieces(core, job, [sealed[: len(plain)]], verify=verify), rng, lambda *_: owed
    )


def refused(beats: list[Beat], core: Core, shown: bytes = b"") -> list[Beat]:
    """The same beats, but owed only ``shown`` and then an error."""
    owed = result(core, shown, error=Error.MISUSE)
    return [Opening("i", beats[0].fields, lambda *_: owed), *beats[1:]]

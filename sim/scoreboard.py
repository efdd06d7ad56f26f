"""What a core owes, worked out by the C model from the beats that it really took."""

from collections import deque

from ..rtl.common.core import Core
from ..sw_model import algorithms
from ..sw_model.binding import BlockCipher, Hash, StreamCipher
from .beats import Beat, result, words


def payload_bytes(fields: dict[str, int], bits: int) -> bytes:
    """The bytes of a beat that count."""
    data = fields["data"].to_bytes(bits // 8, "little")
    if not fields.get("last"):
        return data
    return data[: (~fields["keep"] & fields["keep"] + 1).bit_length() - 1]


class Scoreboard:
    """Give it each beat that enters; within a cycle, data goes before a key."""

    def __init__(self, core: Core) -> None:
        self.owed: deque[dict[str, int]] = deque()
        self._core = core
        self._algorithms = [algorithms.find(name) for name in core.algorithms]
        self._key = self._iv = self._part = b""
        self._decrypt = 0
        self._block: BlockCipher | None = None
        self._stream: StreamCipher | None = None
        self._hash: Hash | None = None
        self._more = self._squeezing = False

    def entered(self, beat: Beat) -> None:
        data = payload_bytes(beat.fields, self._core.payloads[beat.port]["data"])
        if beat.port == "key":
            assert not (self._iv or self._stream or self._part), "a key was taken in the middle of a message"
            self._key = (b"" if self._keyed else self._key) + data
            self._block = None
            return
        assert self._keyed, f"{beat.port} was taken without a whole key"
        if beat.port == "iv":
            self._take_iv(data)
        elif self._core.kind == "block":
            self._take_block(data, beat.fields)
        elif self._core.kind == "stream":
            self._take_word(data, beat.fields)
        else:
            self._absorb(data, beat.fields)

    @property
    def _keyed(self) -> bool:
        return 8 * len(self._key) == self._core.key_bits

    def _take_iv(self, data: bytes) -> None:
        assert self._stream is None, "an IV was taken in the middle of a message"
        self._iv += data
        if len(self._iv) == self._algorithms[0].iv_size:
            self._stream, self._iv = StreamCipher(self._algorithms[0], self._key, self._iv), b""

    def _take_block(self, data: bytes, fields: dict[str, int]) -> None:
        self._block = self._block or BlockCipher(self._algorithms[0], self._key)
        if not self._part:
            self._decrypt = fields.get("decrypt")
        self._part += data
        if 8 * len(self._part) >= self._core.block_bits:
            result = (self._block.decrypt if self._decrypt else self._block.encrypt)(self._part)
            self.owed += (beat.fields for beat in words(self._core, "o", result))
            self._part = b""

    def _take_word(self, data: bytes, fields: dict[str, int]) -> None:
        assert self._stream is not None, "data was taken without a new IV"
        result = int.from_bytes(self._stream.xor(data), "little")
        self.owed.append({"data": result, "keep": (1 << len(data)) - 1, "last": fields["last"]})
        if fields["last"]:
            self._stream = None

    def _absorb(self, data: bytes, fields: dict[str, int]) -> None:
        asks = self._squeezing
        if asks or self._hash is None:
            self._more = bool(fields.get("more"))
        self._hash = state = self._hash or Hash(self._algorithms[fields.get("variant", 0)])
        if not asks:
            state.update(data)
        if asks or fields["last"]:
            algorithm = state.algorithm
            digest = state.squeeze(algorithm.block_size) if algorithm.extendable else state.digest()
            self.owed += result(self._core, digest)
            self._hash, self._squeezing = state if self._more else None, self._more

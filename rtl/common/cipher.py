"""A block cipher as data: its rounds, and three short programs for a machine with one accumulator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from .core import Core
from .feistel import Feistel
from .layers import Permutation, Round, Stages, function_names
from .style import Style


class Op(Enum):
    """What a step makes of the state ``x`` and its operand ``k``."""

    XOR = auto()  # x ^ k
    FORWARD = auto()  # forward(x) ^ k, or a Feistel round of x under k
    INVERSE = auto()  # inverse(x) ^ k
    UNMIX = auto()  # the inverse round's linear layer alone
    ADD = auto()  # x + k, word by word
    SUBTRACT = auto()  # x - k, word by word
    TAKE_KEY = auto()  # the key register's lowest block
    CLEAR = auto()  # zero


@dataclass(frozen=True)
class Step:
    op: Op
    slot: int | None = None
    """The operand's place in the key store; without one the operand starts as zero."""
    turned: bool = False
    """Rotate the operand by the cipher's ``turn_bytes``."""
    constant: int = 0
    """XOR into the operand each of the cipher's ``constants`` whose bit is set here."""
    store: int | None = None
    """Save the state from before this step in this slot. It can be an operand two steps later."""
    rotate_key: bool = False
    """Turn the key register by one word after this step."""


@dataclass(frozen=True, kw_only=True)
class Cipher:
    name: str
    block_bits: int
    key_bits: int
    forward: Round
    inverse: Round
    feistel: Feistel | None = None
    """If the key enters inside the round. Both directions then start with no key, and step ``FORWARD``."""
    mirror: Permutation | None = None
    """For a round of S-boxes and one linear layer: if that layer between two of these is its own inverse."""
    narrow: tuple[Round, Round] | None = None
    """Both rounds again, if a compact core should build them from other layers."""
    stages: Stages
    unrolled_stages: tuple[Stages, Stages] | None = None
    """Without and with a ``fast`` style. More flip-flops buy a faster clock, and room for the wires."""
    constants: Sequence[int]
    turn_bytes: int = 0
    schedule: Sequence[Step]
    encrypt: Sequence[Step]
    decrypt: Sequence[Step]

    @property
    def slots(self) -> int:
        return 1 + max(step.store or 0 for step in self.schedule)


class BlockCore(Core):
    """A profile of a block cipher. Each block's direction is in ``decrypt``, unless it only encrypts."""

    kind = "block"

    def _describe(self, cipher: Cipher, style: Style | None, pick: str, *rounds: Round) -> None:
        self._cipher, self.style = cipher, replace(style or Style(), pick=pick)
        self.algorithms = (cipher.name,)
        self.functions = function_names(*rounds)
        self.block_bits, self.key_bits = cipher.block_bits, cipher.key_bits

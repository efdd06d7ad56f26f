"""The binding of the search's C, which search.h describes."""

import ctypes
from collections.abc import Sequence
from ctypes import byref, c_bool, c_float, c_int32, c_uint32, c_uint64
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ...support import cc, tools
from ...support.errors import CiphersliceError
from ..network import Network, Node, Op

MAX_WIRES = 16384
MAX_OUTPUTS = 128
NO_DEPTH_LIMIT = 1 << 20
FLAGS = ("-std=c11", "-O3", "-march=native", "-Wno-psabi", "-fno-semantic-interposition", "-lm")
_OPS = (Op.AND, Op.OR, Op.XOR, Op.NOT, Op.LUT, Op.MUX)
_Bits256 = c_uint64 * 4

Chain = tuple[list[tuple[Op, int]], int]
"""Gates from the output inwards, each with its other wire; and the last wire."""


@dataclass(frozen=True)
class Leaf:
    """A wanted wire: equal to ``target`` wherever ``care`` is set, and at most at level ``depth``."""

    target: int
    care: int
    depth: int
    tried: int = 0
    """Every choice among this many of the first wires is known to fail."""
    weight: int = 1


class _Node(ctypes.Structure):
    _fields_ = (("op", c_int32), ("table", c_int32), ("count", c_int32), ("args", c_int32 * 4))


class _Network(ctypes.Structure):
    _fields_ = (
        ("inputs", c_int32),
        ("wires", c_int32),
        ("outputs", c_int32),
        ("output", c_int32 * MAX_OUTPUTS),
        ("nodes", _Node * MAX_WIRES),
    )

    def unpack(self) -> Network:
        nodes = (
            Node(_OPS[n.op], tuple(n.args[: n.count]), n.table) for n in self.nodes[self.inputs : self.wires]
        )
        return Network(self.inputs, tuple(nodes), tuple(self.output[: self.outputs]))


class _Schedule(ctypes.Structure):
    _fields_ = (
        ("seed", c_uint64),
        ("moves", c_int32),
        ("depth_limit", c_int32),
        ("arity", c_int32),
        ("temperature", c_float),
    )


class _Pool(ctypes.Structure):
    _fields_ = (("count", c_int32), ("values", ctypes.c_char_p), ("levels", ctypes.c_char_p))


class _Leaf(ctypes.Structure):
    _fields_ = (
        ("target", _Bits256),
        ("care", _Bits256),
        ("depth", c_int32),
        ("tried", c_int32),
        ("weight", c_int32),
    )


@cache
def library() -> ctypes.CDLL:
    sources = cc.read_sources(Path(__file__).parent)
    # The build is for this processor, so its features must be part of what names the cached copy.
    features = tools.run([*cc.CC, "-march=native", "-dM", "-E", "-x", "c", "/dev/null"], native=False)
    loaded = cc.load_library(
        "search", sources | {"features.txt": "".join(sorted(features.splitlines()))}, FLAGS
    )
    for name in (
        "anneal_gates",
        "anneal_luts",
        "anneal_xors",
        "anneal_sums",
        "share_xors",
        "fit_gates",
        "fit_lut",
    ):
        getattr(loaded, name).restype = c_bool
    return loaded


def _bits(value: int) -> Any:
    return _Bits256(*(value >> shift for shift in range(0, 256, 64)))


def _leaves(*leaves: Leaf) -> Any:
    packed = (
        _Leaf(_bits(each.target), _bits(each.care), each.depth, each.tried, each.weight) for each in leaves
    )
    return (_Leaf * len(leaves))(*packed)


class Pool:
    """The wires that a fit may use. Fits name them by the numbers given to ``add``."""

    def __init__(self) -> None:
        self.wires: tuple[int, ...] = ()
        self._values = self._levels = b""

    @property
    def _pointer(self) -> Any:
        return byref(_Pool(len(self.wires), self._values, self._levels))

    def add(self, wire: int, value: int, level: int) -> None:
        self.wires += (wire,)
        self._values += bytes(_bits(value))
        self._levels += bytes(c_int32(level))

    def fit_gates(self, leaf: Leaf, gates: int, effort: int, seed: int) -> Chain | None:
        ops, wires = (c_int32 * (gates + 1))(), (c_int32 * (gates + 1))()
        if not library().fit_gates(self._pointer, _leaves(leaf), gates, effort, c_uint64(seed), ops, wires):
            return None
        return [(_OPS[ops[i]], self.wires[wires[i]]) for i in range(gates)], self.wires[wires[gates]]

    def fit_lut(self, leaf: Leaf) -> list[int] | None:
        """Up to four wires that determine the leaf."""
        wires = (c_int32 * 4)()
        if not library().fit_lut(self._pointer, _leaves(leaf), wires):
            return None
        return sorted({self.wires[index] for index in wires})

    def elect_helper(
        self, leaves: Sequence[Leaf], shapes: Sequence[Sequence[int]], seed: int
    ) -> tuple[int, int] | None:
        """The new LUT after which the greatest weight of leaves fit: the index of its shape, and its table.

        A shape is the truth tables of four inputs.
        """
        packed = (_Bits256 * 4 * len(shapes))(*(tuple(map(_bits, shape)) for shape in shapes))
        table = c_uint32()
        index = library().elect_helper(
            self._pointer, _leaves(*leaves), len(leaves), packed, len(shapes), c_uint64(seed), byref(table)
        )
        return None if index < 0 else (index, table.value)


def arity(basis: str) -> int:
    """The most wires that one node can XOR."""
    return 2 if basis == "gates" else 4


class Walker:
    """A network on a random walk, by one of the methods of search.h."""

    def __init__(self, method: str, network: Network, basis: str, depth: int) -> None:
        self._method, self._depth, self._arity = getattr(library(), method), depth, arity(basis)
        wires = network.inputs + len(network.nodes)
        self._state = _Network(network.inputs, wires, len(network.outputs), network.outputs)
        for wire, node in enumerate(network.nodes, network.inputs):
            self._state.nodes[wire] = _Node(_OPS.index(node.op), node.table, len(node.args), node.args)

    def walk(self, moves: int, temperature: float, seed: int) -> Network:
        """Go on for ``moves``, and return the best network on the way."""
        best, schedule = _Network(), _Schedule(seed, moves, self._depth, self._arity, temperature)
        if not self._method(byref(self._state), byref(best), byref(schedule)):
            raise CiphersliceError("the network is too large or too deep for the search")
        return best.unpack()

"""The binding of the search's C, which search.h describes."""

import ctypes
from collections.abc import Sequence
from ctypes import c_bool, c_float, c_int32, c_uint32, c_uint64
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ...support import cc, tools
from ..network import Network, Node, Op

MAX_WIRES = 16384
MAX_OUTPUTS = 128
NO_DEPTH_LIMIT = 1 << 20
FLAGS = ("-std=c11", "-O3", "-march=native", "-Wno-psabi", "-fno-semantic-interposition", "-lm")
_OPS = (Op.AND, Op.OR, Op.XOR, Op.NOT, Op.LUT, Op.MUX)
_Bits256 = c_uint64 * 4


@dataclass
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
    _fields_ = (("seed", c_uint64), ("moves", c_int32), ("depth_limit", c_int32), ("temperature", c_float))


class _Pool(ctypes.Structure):
    _fields_ = (("count", c_int32), ("values", ctypes.POINTER(_Bits256)), ("levels", ctypes.POINTER(c_int32)))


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
    for name in ("anneal_gates", "anneal_luts", "anneal_xors", "fit_gates"):
        getattr(loaded, name).restype = c_bool
    return loaded


def _bits(value: int) -> Any:
    return _Bits256(*(value >> shift for shift in range(0, 256, 64)))


def _leaves(*leaves: Leaf) -> Any:
    packed = (
        _Leaf(_bits(each.target), _bits(each.care), each.depth, each.tried, each.weight) for each in leaves
    )
    return (_Leaf * len(leaves))(*packed)


class Shapes:
    """The possible inputs of a helper LUT: for each, four or five truth tables."""

    def __init__(self, shapes: Sequence[Sequence[int]]) -> None:
        self.packed = (_Bits256 * 5 * len(shapes))(*(tuple(map(_bits, shape)) for shape in shapes))


class Pool:
    """The wires that a fit may use. Fits name them by the numbers given to ``add``."""

    def __init__(self) -> None:
        self.wires: list[int] = []
        self._pool = _Pool(0, (_Bits256 * MAX_WIRES)(), (c_int32 * MAX_WIRES)())
        self._pointer = ctypes.byref(self._pool)

    def add(self, wire: int, value: int, level: int) -> None:
        self._pool.values[len(self.wires)] = _bits(value)
        self._pool.levels[len(self.wires)] = level
        self.wires.append(wire)
        self._pool.count = len(self.wires)

    def fit_gates(self, leaf: Leaf, gates: int, effort: int) -> tuple[list[tuple[Op, int]], int] | None:
        """The gates of a chain from the output inwards, each with its other wire; and the last wire."""
        ops, wires = (c_int32 * (gates + 1))(), (c_int32 * (gates + 1))()
        if not library().fit_gates(self._pointer, _leaves(leaf), gates, effort, ops, wires):
            return None
        return [(_OPS[ops[i]], self.wires[wires[i]]) for i in range(gates)], self.wires[wires[gates]]

    def fit_lut(self, leaf: Leaf) -> list[int] | None:
        """Up to four wires that determine the leaf."""
        wires = (c_int32 * 4)()
        if not library().fit_lut(self._pointer, _leaves(leaf), wires):
            return None
        return sorted({self.wires[index] for index in wires})

    def find_helper(self, leaf: Leaf, shapes: Shapes, seed: int) -> tuple[int, int] | None:
        """The index of a shape, and a table over it, after which one LUT makes the leaf."""
        return self._helper(library().find_helper, (_leaves(leaf),), shapes, seed)

    def elect_helper(self, leaves: Sequence[Leaf], shapes: Shapes, seed: int) -> tuple[int, int] | None:
        """As ``find_helper``, for the greatest weight of leaves."""
        return self._helper(library().elect_helper, (_leaves(*leaves), len(leaves)), shapes, seed)

    def _helper(
        self, search: Any, leaves: tuple[Any, ...], shapes: Shapes, seed: int
    ) -> tuple[int, int] | None:
        table = c_uint32()
        index = search(
            self._pointer, *leaves, shapes.packed, len(shapes.packed), c_uint64(seed), ctypes.byref(table)
        )
        return None if index < 0 else (index, table.value)


class Annealer:
    """A network on a random walk. ``entry`` is one of search.h's ``anneal_`` functions."""

    def __init__(self, network: Network, depth_limit: int, entry: str, *extra: int) -> None:
        self._depth_limit, self._entry, self._extra = depth_limit, getattr(library(), entry), extra
        self._state = _Network(network.inputs, network.inputs + len(network.nodes), len(network.outputs))
        self._state.output[: len(network.outputs)] = network.outputs
        for wire, node in enumerate(network.nodes, network.inputs):
            self._state.nodes[wire] = _Node(_OPS.index(node.op), node.table, len(node.args), node.args)

    def walk(self, moves: int, temperature: float, seed: int) -> Network:
        """Go on for ``moves``, and return the best network on the way."""
        best, schedule = _Network(), _Schedule(seed, moves, self._depth_limit, temperature)
        if not self._entry(
            ctypes.byref(self._state), ctypes.byref(best), ctypes.byref(schedule), *self._extra
        ):
            raise MemoryError
        return best.unpack()

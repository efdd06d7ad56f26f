"""The text form of a network: see docs/networks.md."""

import re
from pathlib import Path

from ..support.errors import CiphersliceError
from ..support.files import read_text
from .network import Network, Node, Op

HEADER = "cipherslice network 1"
SIZE_LIMIT = 4 << 20
_ARITY = {Op.AND: (2,), Op.OR: (2,), Op.XOR: (2,), Op.NOT: (1,), Op.MUX: (3,), Op.LUT: (1, 2, 3, 4)}


def dumps(network: Network, commands: list[str]) -> str:
    """The file for ``network``, which ``commands`` found, each resuming from the one before."""
    lines = [HEADER, *(f"command {command.encode('unicode_escape').decode()}" for command in commands)]
    lines.append(f"inputs {network.inputs}")
    for wire, node in enumerate(network.nodes, network.inputs):
        table = [f"0x{node.table:04x}"] if node.op == Op.LUT else []
        lines.append(" ".join([str(wire), "=", node.op, *table, *map(str, node.args)]))
    lines.append(" ".join(["outputs", *map(str, network.outputs)]))
    return "\n".join(lines) + "\n"


def _wires(words: list[str], defined: int) -> tuple[int, ...]:
    for word in words:
        if not re.fullmatch("[0-9]{1,9}", word) or int(word) >= defined:
            raise ValueError(f"{word[:20]!r} is not the number of an earlier wire")
    return tuple(map(int, words))


def _node(operation: str, words: list[str], wire: int) -> Node:
    if operation not in _ARITY:
        raise ValueError(f"{operation[:20]!r} is not one of {', '.join(Op)}")
    op, table = Op(operation), 0
    if op == Op.LUT:
        if not words or not re.fullmatch("0x[0-9a-fA-F]{1,4}", words[0]):
            raise ValueError("a LUT starts with its table, such as 0x6996")
        table, words = int(words[0], 16), words[1:]
    if len(words) not in _ARITY[op]:
        raise ValueError(f"{op} cannot take {len(words)} arguments")
    if table >> (1 << len(words)):
        raise ValueError(f"the table {table:#x} is too wide for {len(words)} arguments")
    return Node(op, _wires(words, wire), table)


def loads(text: str, source: str) -> tuple[Network, list[str]]:
    """A network and the commands that found it; ``source`` names the text in errors."""
    lines = text.splitlines()
    if not lines or lines[0].strip() != HEADER:
        raise CiphersliceError(f"{source} is not a network file: its first line must be {HEADER!r}")
    inputs, nodes, outputs, commands = 0, list[Node](), (), list[str]()
    for number, line in enumerate(lines[1:], 2):
        wire = inputs + len(nodes)
        try:
            match line.split():
                case []:
                    pass
                case ["command", *_]:
                    commands.append(
                        line.strip().removeprefix("command").strip().encode().decode("unicode_escape")
                    )
                case ["inputs", count] if not inputs and re.fullmatch("[1-9][0-9]{0,3}", count):
                    inputs = int(count)
                case [name, "=", operation, *words] if inputs and not outputs and name == str(wire):
                    nodes.append(_node(operation, words, wire))
                case ["outputs", *words] if inputs and not outputs and words:
                    outputs = _wires(words, wire)
                case _ if outputs:
                    raise ValueError("nothing may follow the outputs")
                case _:
                    raise ValueError(
                        f"expected wire {wire} or the outputs" if inputs else "expected `inputs N`"
                    )
        except ValueError as error:
            raise CiphersliceError(f"{source}, line {number}: {error}") from None
    if not outputs:
        raise CiphersliceError(f"{source} is cut short: it has no `outputs` line")
    return Network(inputs, tuple(nodes), outputs), commands


def read(path: Path) -> tuple[Network, list[str]]:
    return loads(read_text(path, limit=SIZE_LIMIT), str(path))

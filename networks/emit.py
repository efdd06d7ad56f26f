"""A network as BLIF, Verilog or C. The ports are ``x`` and ``y``, least significant bit first."""

import re
from collections.abc import Callable, Iterator

from .check import slices
from .network import Network, Node, Op

_SYMBOLS = {Op.AND: "&", Op.OR: "|", Op.XOR: "^"}


def identifier(text: str) -> str:
    """``text`` with an underscore for whatever the three languages would not take in a name."""
    return re.sub(r"[^A-Za-z0-9]+|^(?=[0-9]|$)", "_", text)


def _name(network: Network, wire: int) -> str:
    return f"x[{wire}]" if wire < network.inputs else f"w{wire}"


def _named_nodes(network: Network) -> Iterator[tuple[str, Node, list[str]]]:
    for wire, node in enumerate(network.nodes, network.inputs):
        yield _name(network, wire), node, [_name(network, arg) for arg in node.args]


def _summary(network: Network) -> str:
    unit = "LUT4" if any(node.op == Op.LUT for node in network.nodes) else "gates"
    return f"Written by cipherslice: {network.size} {unit}, depth {network.depth}."


def _gate(node: Node, args: list[str]) -> str:
    return f"~{args[0]}" if node.op == Op.NOT else f" {_SYMBOLS[node.op]} ".join(args)


def blif(network: Network, name: str) -> str:
    lines = [
        f"# {_summary(network)}",
        f".model {identifier(name)}",
        " ".join([".inputs", *(_name(network, bit) for bit in range(network.inputs))]),
        " ".join([".outputs", *(f"y[{bit}]" for bit in range(len(network.outputs)))]),
    ]
    for wire, node, args in _named_nodes(network):
        # BLIF allows no input twice, so the table is over the distinct ones.
        distinct = list(dict.fromkeys(args))
        rows = range(1 << len(distinct))
        column = dict(zip(distinct, slices(rows, len(distinct)), strict=True))
        table = node.apply([column[arg] for arg in args], (1 << len(rows)) - 1)
        ones = [f"{row:0{len(distinct)}b}"[::-1] + " 1" for row in rows if table >> row & 1]
        lines += [" ".join([".names", *(distinct if ones else []), wire]), *ones]
    for bit, wire in enumerate(network.outputs):
        lines += [f".names {_name(network, wire)} y[{bit}]", "1 1"]
    return "\n".join([*lines, ".end", ""])


def verilog(network: Network, name: str) -> str:
    lines = [
        f"// {_summary(network)}",
        f"module {identifier(name)} (",
        f"  input wire [{network.inputs - 1}:0] x,",
        f"  output wire [{len(network.outputs) - 1}:0] y",
        ");",
    ]
    for wire, node, args in _named_nodes(network):
        if node.op == Op.LUT:
            rows = 1 << len(args)
            lines.append(f"  localparam [{rows - 1}:0] {wire.upper()} = {rows}'h{node.table:x};")
            value = f"{wire.upper()}[{{{', '.join(reversed(args))}}}]"
        else:
            value = f"{args[0]} ? {args[2]} : {args[1]}" if node.op == Op.MUX else _gate(node, args)
        lines.append(f"  wire {wire} = {value};")
    lines += [f"  assign y[{bit}] = {_name(network, wire)};" for bit, wire in enumerate(network.outputs)]
    return "\n".join([*lines, "endmodule", ""])


def _c_value(node: Node, args: list[str]) -> str:
    if node.op in (*_SYMBOLS, Op.NOT):
        return _gate(node, args)
    # The algebraic normal form: a product is there if its rows of the table have odd parity.
    rows = range(1 << len(args))
    table = node.truth_table
    products = [
        " & ".join(arg for i, arg in enumerate(args) if row >> i & 1) or "~zero"
        for row in rows
        if sum(table >> under & 1 for under in rows if under & row == under) % 2
    ]
    return " ^ ".join(f"({product})" if " " in product else product for product in products) or "zero"


def c(network: Network, name: str) -> str:
    values = {wire: _c_value(node, args) for wire, node, args in _named_nodes(network)}
    results = [_name(network, wire) for wire in network.outputs]
    used = set(re.findall(r"\w+", " ".join([*values.values(), *results])))
    if "zero" in used:
        values = {"zero": "{0}"} | values
    body = [f"    const CIPHERSLICE_WORD {wire} = {value};" for wire, value in values.items()]
    # A LUT may ignore an argument, and compilers warn of what is not used.
    body += [f"    (void){name};" for name in ("x", *values) if name not in used]
    ports = f"CIPHERSLICE_WORD y[{len(results)}], const CIPHERSLICE_WORD x[{network.inputs}]"
    lines = [
        f"/* {_summary(network)}",
        " * Bitsliced: word i holds bit i of as many values as a word has bits. x and y must not overlap. */",
        "#include <stdint.h>",
        "",
        "#ifndef CIPHERSLICE_WORD",
        "#define CIPHERSLICE_WORD uint64_t",
        "#endif",
        "",
        f"void {identifier(name)}({ports})",
        "{",
        *body,
        *(f"    y[{bit}] = {result};" for bit, result in enumerate(results)),
    ]
    return "\n".join([*lines, "}", ""])


FORMATS: dict[str, Callable[[Network, str], str]] = {"blif": blif, "verilog": verilog, "c": c}

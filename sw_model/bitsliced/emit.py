"""C for a network whose spills are planned, and for a table."""

from collections.abc import Sequence

from ...networks.network import Network, Op
from .schedule import Step

_OPERATORS = {Op.AND: "{} & {}", Op.OR: "{} | {}", Op.XOR: "{} ^ {}", Op.NOT: "~{}"}


def _slots(network: Network, steps: list[Step]) -> dict[int, int]:
    """A place in memory for each wire that is fetched later and is neither an input nor an output."""
    last_fetch = {wire: step.wire for step in steps for wire in (*step.loads, *step.reads)}
    slots: dict[int, int] = {}
    taken: set[int] = set()
    for step in steps:
        taken -= {slots.get(wire) for wire in (*step.loads, *step.reads) if last_fetch[wire] == step.wire}
        if step.wire in last_fetch and step.wire not in network.outputs:
            slots[step.wire] = min(set(range(len(taken) + 1)) - taken)
            taken.add(slots[step.wire])
    return slots


def function(name: str, network: Network, steps: list[Step], kind: str) -> tuple[str, int]:
    """``void name(kind *out, const kind *in)``, whose arrays may not overlap; and the values it spills."""
    slots = _slots(network, steps)
    spilled = max(slots.values(), default=0) + 1
    outputs = {wire: index for index, wire in enumerate(network.outputs)}
    homes = {wire: f"in[{wire}]" for wire in range(network.inputs)}
    homes |= {wire: f"fill[{slot}]" for wire, slot in slots.items()}
    homes |= {wire: f"done[{index}]" for wire, index in outputs.items()}
    lines = [f"SPILL_AREA({kind}, {spilled});"]
    held: dict[int, str] = {}
    for step in steps:
        for wire in step.loads:
            held[wire] = f"w{wire}_for_{step.wire}"
            lines.append(f"{kind} {held[wire]} = {homes[wire]};")
        node = network.nodes[step.wire - network.inputs]
        operands = (homes[arg] if arg in step.reads else held[arg] for arg in node.args)
        held[step.wire] = f"w{step.wire}"
        lines.append(f"{kind} w{step.wire} = {_OPERATORS[node.op].format(*operands)};")
        if step.wire in outputs:
            lines.append(f"out[{outputs[step.wire]}] = w{step.wire};")
        elif step.wire in slots:
            lines.append(f"spill[{slots[step.wire]}] = w{step.wire};")
    body = "".join(f"    {line}\n" for line in lines)
    return f"static NOINLINE void {name}({kind} *out, const {kind} *in)\n{{\n{body}}}\n", spilled


def array(name: str, rows: Sequence[Sequence[int]]) -> str:
    body = "".join(f"    {{{', '.join(map(hex, row))}}},\n" for row in rows)
    return f"static const uint32_t {name}[{len(rows)}][{len(rows[0])}] = {{\n{body}}};\n"

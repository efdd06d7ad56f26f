"""An IP block's datasheet."""

from dataclasses import asdict
from random import Random

from tabulate import tabulate

from ..bench import rows, tables
from ..rtl.bus import axis
from ..rtl.bus.engine import Shape
from ..rtl.modes.block import BlockModes
from ..rtl.modes.protocol import CODES
from ..sim import jobs
from ..synth.verilog import Design
from . import examples, register_map

_RESETS = {
    "sync": "`rst` is synchronous and active high.",
    "sync-low": "`rst_n` is synchronous and active low.",
    "async-low": "`rst_n` is active low. It takes effect at once, and ends two clock edges after it rises. "
    "Secrets are overwritten only while the clock runs.",
}
_STREAM = """A beat moves on a rising edge when its `valid` and `ready` are both high.
Hold a beat still until then. A message ends at the first clear bit of `keep` in its `last` beat.

```
clk    _/‾\\_/‾\\_/‾\\_/‾\\_/‾\\_/‾\\_
valid  _/‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾\\_______
ready  _/‾‾‾\\_______/‾‾‾‾‾‾‾‾‾‾‾
data   -< A ><    B     >-------
            ^A moves    ^B moves
```"""
_DIAGRAMS = {
    "wishbone": """```
clk      _/‾\\_/‾\\_/‾\\_/‾\\_/‾\\_
cyc, stb _/‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾\\___
adr, we  -<   A   ><  B   >---
ack      _____/‾‾‾\\___/‾‾‾\\___
dat_r    _____< A >___< B >___
```

`wb_adr` counts words.""",
    "apb": """```
clk      _/‾\\_/‾\\_/‾\\_/‾\\_/‾\\_
psel     _/‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾\\___
penable  _____/‾‾‾\\___/‾‾‾\\___
paddr    -<   A   ><  B   >---
prdata   _____< A >___< B >___
```

There are no wait states. For APB3, tie `pstrb` high.""",
    "axi-lite": """```
clk                        _/‾\\_/‾\\_/‾\\_/‾\\_
awvalid + wvalid, arvalid  _/‾‾‾‾‾‾‾\\_______
awready + wready, arready  _____/‾‾‾\\_______
bvalid, rvalid             _________/‾‾‾\\___
```

A read that meets a write waits a cycle. The response is always OKAY.""",
}
_FIGURES = {
    "block": "between the blocks of a long message",
    "latency": "from the first beat of a one-block message to its result",
    "key_setup": "from a key's last beat until data or an IV is taken",
    "iv_setup": "from an IV's first beat until data is taken",
    "wipe": "from a reset or `zeroize` until the core's secrets are gone",
}


def _table(headers: list[str], lines: list[list[object]]) -> str:
    return tabulate(lines, headers, "github", disable_numparse=True)


def _interface(design: Design) -> list[str]:
    core = design.core
    if design.has_registers:
        steps = (
            "Wait until STATUS is not `wiping`. Write KEY, CONFIG and IV, and then `start` to COMMAND. "
            "Write the message to DATA_IN and end it with TAIL, while you read DATA_OUT. "
            "At `done`, check ERRORS. "
            f"Each FIFO holds {Shape.of(core).depth} words. `driver/device.h` does all this in C."
        )
        return [_DIAGRAMS[str(design.bus)], "## Registers", steps, register_map.table()]
    texts = [_STREAM]
    for stream in core.payloads if design.bus else ():
        if fields := axis.user_fields(core, stream):
            listed = ", ".join(f"`{name}` ({bits})" for name, bits in fields.items())
            texts.append(
                f"`{axis.PORTS[stream]}_tuser` holds, from bit 0, these fields (and widths): {listed}."
            )
    if isinstance(core, BlockModes):
        modes = ", ".join(f"{CODES[mode]} {mode}" for mode in core.modes)
        texts.append(
            f"A message is a header beat (`part` 0) with the IV, `mode` ({modes}) and `decrypt`; then any "
            "associated data (1), the text (2), and any tag to check (3). `keep` counts on every beat. "
            "GCM and MGM decrypt after a first pass with `verify`. "
            "Bit 0 of `error` is misuse, and bit 1 a bad tag."
        )
    return texts


def _example(design: Design) -> list[str]:
    name, one = min(examples.for_core(design.core), key=lambda pair: (not pair[1].data, len(pair[1].data)))
    values = {"key": one.job.key, "IV": one.job.iv, "associated data": one.job.aad, "input": one.data}
    values |= {"output": one.text, "tag or digest": one.tag}
    listing = [f"{what}: {value.hex(' ')}" for what, value in values.items() if value]
    if design.has_registers:
        writes = one.key_writes() + one.settings() + one.entries()
        words = [f"write {offset:#04x}: {word:08x}" for offset, word in writes]
        words += (f"DATA_OUT:   {word:08x}" for word, _ in one.words_out())
    else:
        beats = [
            *((beat.port, beat.fields) for beat in one.beats_in(Random(0))),
            *(("o", f) for f, _ in one.beats_out()),
        ]
        digits = {port: fields["data"] // 4 for port, fields in design.core.payloads.items()}
        words = [f"{port + ':':4} {fields['data']:0{digits[port]}x}" for port, fields in beats]
    return [
        f"Bytes are in memory order, with the first in bits 7 to 0. This example is {name}. As bytes:",
        "\n".join(["```", *listing, "```"]),
        "As words, of which bytes beyond the message do not matter:",
        "\n".join(["```", *words, "```"]),
    ]


def _cycles(design: Design) -> list[str]:
    core = design.core
    timings = {"cycles": core.timing} | ({"decrypting": core.decrypt_timing} if core.decrypt_timing else {})
    lines: list[list[object]] = [
        [name, *(asdict(timing)[name] for timing in timings.values()), meaning]
        for name, meaning in _FIGURES.items()
        if asdict(core.timing)[name]
    ]
    texts = [
        _table(["figure", *timings, "meaning"], lines),
        "With no stalls, the result of n blocks ends about `iv_setup + latency + (n - 1) * block` "
        "cycles after they start. No count depends on a key or on data.",
    ]
    if isinstance(core, BlockModes):
        rates = [
            [mode, "decrypt" if back else "encrypt", core.block_cycles(mode, decrypt=back) or "not pipelined"]
            for mode, back in jobs.kinds(core)
        ]
        texts += ["Those are the cipher's. By mode:", _table(["mode", "direction", "cycles a block"], rates)]
    if design.bus:
        texts.append(
            "Each word also takes an access." if design.has_registers else "The bus adds a cycle of latency."
        )
    return texts


def _area(design: Design) -> list[str]:
    names = (design.name, design.name.partition("+")[0])
    found = [row for row in rows.load() if row["core"] in names and row["target"] != "asic"]
    command = f"`cipherslice synth {design.name} --target ecp5`"
    if not found:
        return [f"No row is recorded for this core. {command} measures one."]
    note = (
        f"Routed without a bus, in the S-box style shown, by {command}. Nothing has run on a physical board."
    )
    return [tables.measured(found, tables.FPGA_COLUMNS), note]


def text(design: Design) -> str:
    ports: list[list[object]] = [["`clk`", "in", 1]]
    ports += ([f"`{name}`", "in" if enters else "out", bits] for name, (enters, bits) in design.ports.items())
    cells = (
        f"It instantiates {design.style.family} cells, so a simulator needs their models."
        * design.style.vendor_cells
    )
    sections = [
        f"# {design.top}",
        f"{', '.join(design.core.algorithms)}, in Verilog-2005. {cells}".strip(),
        f"Made by `cipherslice export {design.arguments}`.",
        f"To check it: `iverilog -g2005 {design.top}.v bench/{design.top}_bench.v && vvp a.out`",
        "## Ports",
        _table(["port", "direction", "bits"], ports),
        _RESETS[design.reset],
        "One cycle of `zeroize` also overwrites every key and all state; tie it low if unused.",
        *_interface(design),
        *("## Byte order", *_example(design)),
        *("## Cycles", *_cycles(design)),
        *("## Area", *_area(design)),
    ]
    return "\n\n".join(sections) + "\n"

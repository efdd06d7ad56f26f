"""A self-checking Verilog bench, which needs nothing but a simulator."""

from collections.abc import Iterator, Mapping
from random import Random

from ..rtl.bus import axis
from ..rtl.bus import registers as reg
from ..rtl.bus.engine import Shape
from ..sim.passes import Pass
from ..synth import shell
from ..synth.verilog import Design
from . import examples

_MOST_CYCLES = 1_000_000

# The bench changes inputs on the falling edge, and looks at outputs just before the rising one.
_FRAME = """// Prints PASS, or stops with FAIL. With Icarus:
// iverilog -g2005 {top}.v bench/{top}_bench.v && vvp a.out
module {top}_bench;
  reg clk = 0;
  always #5 clk = !clk;
{declarations}
  {top} dut(.clk(clk), {connections});

  task check(input passed);
    if (passed !== 1'b1) $fatal(1, "FAIL at time %0d", $time);
  endtask

  initial #{limit} check(0);
{tasks}
  initial begin
    repeat (2) @(negedge clk);
    {reset} = !{reset};
{steps}
    $display("PASS");
    $finish;
  end
endmodule
"""
_TRANSFER = """
  task {name}({arguments});
    begin
      {drive}
      #4 while ({awaited} !== 1'b1) #10;
      {sample}
      @(negedge clk) {release}
    end
  endtask
"""
_ACCESSES = {
    "wishbone": (
        "wb_cyc = 1; wb_stb = 1; wb_we = writes; wb_adr = offset >> 2; wb_sel = 15; wb_dat_w = word;",
        *("wb_ack", "value = wb_dat_r;", "{wb_cyc, wb_stb} = 0;"),
    ),
    "apb": (
        "s_apb_psel = 1; s_apb_pwrite = writes; s_apb_paddr = offset;\n"
        "      s_apb_pstrb = 15; s_apb_pwdata = word;\n"
        "      @(negedge clk) s_apb_penable = 1;",
        *("s_apb_pready", "value = s_apb_prdata;", "{s_apb_psel, s_apb_penable} = 0;"),
    ),
    "axi-lite": (
        "s_axil_awaddr = offset; s_axil_araddr = offset; s_axil_wdata = word; s_axil_wstrb = 15;\n"
        "      {s_axil_awvalid, s_axil_wvalid, s_axil_arvalid} = {writes, writes, !writes};\n"
        "      #4 while ((s_axil_awready || s_axil_arready) !== 1'b1) #10;\n"
        "      @(negedge clk) {s_axil_awvalid, s_axil_wvalid, s_axil_arvalid} = 0;\n"
        "      {s_axil_bready, s_axil_rready} = 3;",
        *("(s_axil_bvalid || s_axil_rvalid)", "value = s_axil_rdata;", "{s_axil_bready, s_axil_rready} = 0;"),
    ),
}
_REGISTER_TASKS = f"""
  task write(input [7:0] offset, input [31:0] word);
    access(1, offset, word);
  endtask

  task compare(input [7:0] offset, input [31:0] word, input [31:0] mask);
    begin
      access(0, offset, 0);
      check((value & mask) === word);
    end
  endtask

  task wait_for(input [31:0] bits, input [31:0] mask);
    begin
      access(0, {reg.STATUS.offset}, 0);
      while ((value & mask) !== bits) access(0, {reg.STATUS.offset}, 0);
    end
  endtask
"""


def _task(
    name: str, arguments: Mapping[str, int], drive: str, awaited: str, sample: str, release: str
) -> str:
    inputs = ", ".join(f"input [{bits - 1}:0] {argument}" for argument, bits in arguments.items())
    text = _TRANSFER.format(
        name=name, arguments=inputs, drive=drive, awaited=awaited, sample=sample, release=release
    )
    return text.replace("\n      \n", "\n")


class _Streams:
    """Steps for a core's own streams or for AXI4-Stream."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._stems = {
            stream: f"{axis.PORTS[stream]}_t" if design.bus else f"{stream}_"
            for stream in design.core.payloads
        }

    def _fields(self, stream: str) -> dict[str, int]:
        stem = self._stems[stream]
        named = (
            (name.removeprefix(stem), bits)
            for name, (_, bits) in self._design.ports.items()
            if name.startswith(stem)
        )
        return {name: bits for name, bits in named if name not in ("valid", "ready")}

    def tasks(self) -> Iterator[str]:
        for stream, stem in self._stems.items():
            fields = self._fields(stream)
            if stream == "o":
                tests = (f"({stem}{name}{' & mask' * (name == 'data')}) === {name}" for name in fields)
                drive, sample = f"{stem}ready = 1;", f"check({' && '.join(tests)});"
                yield _task(
                    "receive",
                    fields | {"mask": fields["data"]},
                    drive,
                    f"{stem}valid",
                    sample,
                    f"{stem}ready = 0;",
                )
            else:
                drive = " ".join([*(f"{stem}{name} = {name};" for name in fields), f"{stem}valid = 1;"])
                yield _task(f"send_{stream}", fields, drive, f"{stem}ready", "", f"{stem}valid = 0;")

    def _arguments(self, stream: str, fields: Mapping[str, int], last: bool) -> str:
        if self._design.bus:
            pins = axis.pins(self._design.core, stream, fields)
            fields = {"last": last} | {name.removeprefix("t"): value for name, value in pins.items()}
        return ", ".join(f"{bits}'h{int(fields[name]):x}" for name, bits in self._fields(stream).items())

    def steps(self, one: Pass, rekey: bool) -> Iterator[str]:
        sent = [beat for beat in one.beats_in(Random(0)) if rekey or beat.port != "key"]
        received = one.beats_out()
        yield "fork"
        yield "  begin"
        for n, beat in enumerate(sent, 1):
            yield f"    send_{beat.port}({self._arguments(beat.port, beat.fields, n == len(sent))});"
        yield from ("  end", "  begin")
        for n, (fields, mask) in enumerate(received, 1):
            bits = self._fields("o")["data"]
            yield f"    receive({self._arguments('o', fields, n == len(received))}, {bits}'h{mask:x});"
        yield from ("  end", "join")


class _Registers:
    """Steps for the peripheral."""

    def __init__(self, design: Design) -> None:
        self._bus, self._depth = str(design.bus), Shape.of(design.core).depth

    def tasks(self) -> Iterator[str]:
        yield "\n  reg [31:0] value;"
        yield _task("access", {"writes": 1, "offset": 8, "word": 32}, *_ACCESSES[self._bus])
        yield _REGISTER_TASKS

    def steps(self, one: Pass, rekey: bool) -> Iterator[str]:
        def wait(field: str, value: int = 1) -> str:
            return (
                f"wait_for({reg.STATUS.pack(**{field: value})}, {reg.STATUS.pack(**{field: 1})}); // {field}"
            )

        def write(offset: int, word: int) -> str:
            return f"write(8'h{offset:02x}, 32'h{word:08x});"

        yield wait("wiping", 0)
        yield from (write(*pair) for pair in one.key_writes() * rekey + one.settings())
        yield write(reg.COMMAND.offset, reg.COMMAND.pack(start=1))
        # Reading a FIFO behind the writing keeps either from filling.
        entries, words = one.entries(), one.words_out()
        lag = max(len(entries) - len(words), 0) + self._depth
        for n in range(lag + len(words) + len(entries)):
            if n < len(entries):
                yield from [wait("writable")] * (n % (self._depth // 2) == 0)
                yield write(*entries[n])
            if 0 <= n - lag < len(words):
                yield wait("readable")
                yield "compare(8'h{:02x}, 32'h{:08x}, 32'h{:08x});".format(
                    reg.DATA_OUT.offset, *words[n - lag]
                )
        yield wait("done")
        yield f"compare(8'h{reg.ERRORS.offset:02x}, 0, 32'hffffffff);"


def verilog(design: Design) -> str:
    host, reset = (_Registers if design.has_registers else _Streams)(design), shell.RESETS[design.reset]
    declarations = [
        f"  reg [{bits - 1}:0] {name} = {int(name == 'rst')};" if enters else f"  wire [{bits - 1}:0] {name};"
        for name, (enters, bits) in design.ports.items()
    ]
    steps, previous = [], None
    for name, one in examples.for_core(design.core):
        steps += ["", f"// {name}" + ", first pass" * one.verify + ", decrypting" * one.job.decrypt]
        # A new key would cancel a first pass's permission.
        steps += host.steps(one, rekey=not (previous and previous.verify))
        previous = one
    return _FRAME.format(
        top=design.top,
        declarations="\n".join(declarations),
        connections=", ".join(f".{name}({name})" for name in design.ports),
        limit=10 * _MOST_CYCLES,
        tasks="".join(host.tasks()),
        reset=reset,
        steps="\n".join(f"    {step}".rstrip() for step in steps),
    )

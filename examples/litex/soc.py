"""Kuznyechik on a LiteX SoC's bus. A state machine stands in for the CPU, and Icarus runs the result."""

import subprocess
from pathlib import Path
from typing import Any

from litex.build.generic_platform import GenericPlatform, Pins
from litex.gen import LiteXModule
from litex.soc.integration.soc import SoCRegion
from litex.soc.integration.soc_core import SoCMini
from litex.soc.interconnect import wishbone
from migen import FSM, ClockDomain, ClockSignal, If, Instance, NextState, NextValue, ResetSignal, Signal

BUILD = Path("build")
ORIGIN = 0x9000_0000
COMMAND, STATUS, DATA_IN, TAIL, DATA_OUT, KEY = 0x14, 0x18, 0x28, 0x30, 0x34, 0x40
START, DONE, WIPING = 1, 1, 1 << 6

# GOST R 34.12-2015, A.1.
SECRET = "8899aabbccddeeff0011223344556677fedcba98765432100123456789abcdef"
PLAINTEXT, CIPHERTEXT = "1122334455667700ffeeddccbbaa9988", "7f679d90bebc24305a468d42b9d4edcd"

BENCH = """module bench;
  reg clk = 0, rst = 1;
  wire passed;
  always #5 clk = !clk;
  always @(posedge clk) rst <= 0;
  top soc(.clk(clk), .rst(rst), .passed(passed));
  always @(posedge clk) if (passed) begin $display("PASS"); $finish; end
  initial #200000 $fatal(1, "FAIL");
endmodule
"""


class Cipherslice(LiteXModule):
    """Copy this class into your own SoC. Firmware uses `driver/device.h` from the same export."""

    def __init__(self, platform: GenericPlatform, core: str) -> None:
        command = ["cipherslice", "export", core, "--bus", "wishbone", "-o", BUILD]
        self.verilog = Path(
            subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
        )
        platform.add_source(str(self.verilog))
        self.bus = bus = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        self.irq = Signal()
        self.specials += Instance(
            self.verilog.stem,
            **{f"i_wb_{name}": getattr(bus, name) for name in ("cyc", "stb", "we", "sel", "dat_w")},
            **{f"o_wb_{name}": getattr(bus, name) for name in ("ack", "dat_r")},
            i_wb_adr=bus.adr[:6],
            i_clk=ClockSignal(),
            i_rst=ResetSignal(),
            i_zeroize=0,
            o_irq=self.irq,
        )


def words(text: str) -> list[int]:
    return [int.from_bytes(bytes.fromhex(text[n : n + 8]), "little") for n in range(0, len(text), 8)]


class Program(LiteXModule):
    """Each step writes a word or, if it has a mask, reads until it finds the word."""

    def __init__(self, passed: Any) -> None:
        steps = [
            (STATUS, 0, WIPING),
            *((KEY + 4 * n, word, None) for n, word in enumerate(words(SECRET))),
            *((DATA_IN, word, None) for word in words(PLAINTEXT)),
            (TAIL, 0, None),
            (COMMAND, START, None),
            (STATUS, DONE, DONE),
            *((DATA_OUT, word, 0xFFFF_FFFF) for word in words(CIPHERTEXT)),
        ]
        self.bus = bus = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        self.fsm = fsm = FSM(reset_state="0")
        for n, (offset, word, mask) in enumerate(steps):
            fsm.act(
                str(n),
                *(bus.cyc.eq(1), bus.stb.eq(1), bus.sel.eq(15), bus.we.eq(mask is None)),
                *(bus.adr.eq((ORIGIN + offset) // 4), bus.dat_w.eq(word)),
                If(bus.ack & (1 if mask is None else bus.dat_r & mask == word), NextState(str(n + 1))),
            )
        fsm.act(str(len(steps)), NextValue(passed, 1))


def main() -> None:
    platform = GenericPlatform("", [(name, 0, Pins(1)) for name in ("clk", "rst", "passed")])
    soc = SoCMini(platform, clk_freq=100e6)
    soc.cd_sys = ClockDomain("sys")
    soc.comb += [soc.cd_sys.clk.eq(platform.request("clk")), soc.cd_sys.rst.eq(platform.request("rst"))]

    soc.cipher = Cipherslice(platform, "kuznyechik-compact")
    soc.bus.add_slave("cipher", soc.cipher.bus, SoCRegion(origin=ORIGIN, size=256, cached=False))

    soc.program = Program(platform.request("passed"))
    soc.bus.add_master("program", soc.program.bus)
    fragment = soc.get_fragment()
    platform.finalize(fragment)
    (BUILD / "top.v").write_text(str(platform.get_verilog(fragment, name="top", regular_comb=False)))
    (BUILD / "bench.v").write_text(BENCH)
    sources = [BUILD / "bench.v", BUILD / "top.v", soc.cipher.verilog]
    subprocess.run(["iverilog", "-o", BUILD / "soc", *sources], check=True)
    subprocess.run(["vvp", BUILD / "soc"], check=True)


if __name__ == "__main__":
    main()

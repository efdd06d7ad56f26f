"""The registers that surround a core while it is measured. They are vendor cells, so their count is exact."""

from .verilog import Design

TOP = "harness"

_REGISTERS = {
    # Out of context, every port is a pin of its own.
    "ecp5": """
module harness(input clk, input [{inputs}-1:0] pins_in, output [{outputs}-1:0] pins_out);
  wire [{inputs}-1:0] to_core;
  wire [{outputs}-1:0] from_core;
  (* keep *) TRELLIS_FF #(.CEMUX("1"), .GSR("DISABLED")) port_in[{inputs}-1:0] (
    .CLK(clk), .LSR(1'b0), .DI(pins_in), .Q(to_core));
  (* keep *) TRELLIS_FF #(.CEMUX("1"), .GSR("DISABLED")) port_out[{outputs}-1:0] (
    .CLK(clk), .LSR(1'b0), .DI(from_core), .Q(pins_out));
""",
    # A UP5K has too few pins, so inputs shift in and outputs are XORed into a chain: one cell a bit.
    "ice40": """
module harness(input clk, input pin_in, output pin_out);
  wire [{inputs}-1:0] to_core;
  wire [{outputs}-1:0] from_core, folded, chain;
  (* keep *) SB_DFF port_in[{inputs}-1:0] (.C(clk), .D({{to_core[{inputs}-2:0], pin_in}}), .Q(to_core));
  (* keep *) SB_LUT4 #(.LUT_INIT(16'h0ff0)) fold[{outputs}-1:0] (
    .I0(1'b0), .I1(1'b0), .I2({{chain[{outputs}-2:0], 1'b0}}), .I3(from_core), .O(folded));
  (* keep *) SB_DFF port_out[{outputs}-1:0] (.C(clk), .D(folded), .Q(chain));
  assign pin_out = chain[{outputs}-1];
""",
}


def port_bits(design: Design) -> int:
    return sum(width for _, width in design.ports.values())


def output_bits(design: Design) -> int:
    return sum(width for enters, width in design.ports.values() if not enters)


def verilog(design: Design, family: str) -> str:
    used = {"to_core": 0, "from_core": 0}
    connections = [".clk(clk)"]
    for name, (enters, width) in design.ports.items():
        bus = "to_core" if enters else "from_core"
        connections.append(f".{name}({bus}[{used[bus]} +: {width}])")
        used[bus] += width
    registers = _REGISTERS[family].format(inputs=used["to_core"], outputs=used["from_core"])
    return f"{registers}  {design.top} dut({', '.join(connections)});\nendmodule\n"

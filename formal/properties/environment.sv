// The surroundings of a core in every control proof: all inputs free, after one cycle of reset.
// For a cover trace the inputs are fixed instead: a key, then messages, with every result stalled once.
reg started = 0;
always @(posedge clk) started <= 1;

wire key_ready, iv_ready, i_ready, o_valid;
wire [`PAYLOAD-1:0] o_payload;
wire [`CONTROL-1:0] control;
`ifdef COVER
reg [7:0] key_beats = 0;
reg o_ready = 0;
wire rst = !started, zeroize = 0, key_valid = key_beats < `KEY_BEATS, iv_valid = 1, i_valid = 1;
wire [`SIDE-1:0] side = -1;
wire [`SECRET-1:0] secret = 0;
always @(posedge clk) if (started) begin
    key_beats <= key_beats + (key_valid && key_ready);
    o_ready <= o_valid;
end
`else
(* anyseq *) wire any_rst, zeroize, key_valid, iv_valid, i_valid, o_ready;
(* anyseq *) wire [`SIDE-1:0] side;
(* anyseq *) wire [`SECRET-1:0] secret;
`ifdef ANY_START
wire rst = any_rst;
`else
wire rst = any_rst || !started;
`endif
`endif
wire wiping = rst || zeroize;

`define INPUTS .clk, .rst, .zeroize, .key_valid, .iv_valid, .i_valid, .o_ready, .side
`define PORTS `INPUTS, .secret, .key_ready, .iv_ready, .i_ready, .o_valid, .o_payload, .control

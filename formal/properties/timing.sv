// Two copies with different keys, IVs and data, and different contents at the start, keep the same handshakes.
module properties(input clk);
    `include "environment.sv"
    core core(`PORTS);

    wire [3:0] twin_handshakes;
    wire [`CONTROL-1:0] twin_control;
`ifdef COVER
    wire [`SECRET-1:0] twin_secret = ~secret;
`else
    (* anyseq *) wire [`SECRET-1:0] twin_secret;
`endif
    core twin(`INPUTS, .secret(twin_secret), .control(twin_control), .key_ready(twin_handshakes[3]),
              .iv_ready(twin_handshakes[2]), .i_ready(twin_handshakes[1]), .o_valid(twin_handshakes[0]));

    always @* begin
`ifdef COVER
        both_give_a_result: assert (!(started && o_valid && twin_handshakes[0]));
`else
        // `control` is every register that can reach a handshake. A wipe makes it the same in any two copies.
        if (!started) assume (control == twin_control);
        the_control_registers_agree: assert (control == twin_control);
        the_handshakes_agree: assert ({key_ready, iv_ready, i_ready, o_valid} == twin_handshakes);
`endif
    end
endmodule

// The output stream's rules, whatever the sources and the sink do.
module properties(input clk);
    `include "environment.sv"
    core core(`PORTS);

    reg stalled = 0, wiped = 0;
    reg [`PAYLOAD-1:0] offered;
    always @(posedge clk) begin
        stalled <= o_valid && !o_ready && !wiping;
        wiped <= wiping;
        offered <= o_payload;
    end

    always @* if (started) begin
`ifdef COVER
        a_stalled_result_leaves: assert (!(stalled && o_ready));
`else
        a_stalled_result_holds_still: assert (!stalled || o_valid && o_payload == offered);
        the_output_is_zero_unless_valid: assert (o_valid || o_payload == 0);
        a_wipe_withdraws_any_result: assert (!wiped || !o_valid);
`endif
    end
endmodule

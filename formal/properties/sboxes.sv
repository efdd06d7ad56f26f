// Each S-box network equals the C model's table, on every input.
module properties(input clk, input [`BITS*`COUNT-1:0] any);
    localparam BITS = `BITS, ROWS = 1 << BITS;
    localparam [8*ROWS*`COUNT-1:0] TABLES = `TABLES;
    reg [BITS*`COUNT-1:0] i;
    wire [BITS*`COUNT-1:0] o;
    always @(posedge clk) i <= any;
    sboxes sboxes(.i, .o);
`ifdef COVER
    always @* the_first_entry_comes_out: assert (o[BITS-1:0] != TABLES[BITS-1:0]);
`else
    genvar n;
    for (n = 0; n < `COUNT; n = n + 1) begin
        reg [7:0] entries[0:ROWS-1];
        integer row;
        initial for (row = 0; row < ROWS; row = row + 1) entries[row] = TABLES[8*(ROWS*n+row) +: 8];
        always @* assert (o[BITS*n +: BITS] == entries[i[BITS*n +: BITS]]);
    end
`endif
endmodule

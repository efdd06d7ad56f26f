// Each S-box network equals the C model's table, on every input.
module properties(input clk, input [8*`COUNT-1:0] any);
    localparam [2048*`COUNT-1:0] TABLES = `TABLES;
    reg [8*`COUNT-1:0] i;
    wire [8*`COUNT-1:0] o;
    always @(posedge clk) i <= any;
    sboxes sboxes(.i, .o);
`ifdef COVER
    always @* every_output_can_be_zero: assert (o != 0);
`else
    genvar n;
    for (n = 0; n < `COUNT; n = n + 1) begin
        reg [7:0] entries[0:255];
        integer row;
        initial for (row = 0; row < 256; row = row + 1) entries[row] = TABLES[8*(256*n+row) +: 8];
        always @* assert (o[8*n +: 8] == entries[i[8*n +: 8]]);
    end
`endif
endmodule

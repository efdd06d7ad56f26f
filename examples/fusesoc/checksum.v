// Streebog-256 over AXI4-Stream: example 1 of GOST R 34.11-2012, which is 63 digits.
module checksum;
  reg clk = 0, rst = 1;
  always #5 clk = !clk;

  // A Verilog string has its first character on top, and a beat has it at the bottom.
  reg [511:0] text = "012345678901234567890123456789012345678901234567890123456789012 ";
  wire [31:0] word = {text[487:480], text[495:488], text[503:496], text[511:504]};
  reg [4:0] sent = 0;
  reg [255:0] digest;
  reg done = 0;
  wire ready, valid, last;
  wire [31:0] data;

  my_streebog_compact_axis hash(
    .clk(clk), .rst(rst), .zeroize(1'b0),
    .s_axis_tvalid(!rst && sent < 16), .s_axis_tready(ready), .s_axis_tdata(word),
    .s_axis_tlast(sent == 15), .s_axis_tkeep(sent == 15 ? 4'b0111 : 4'b1111), .s_axis_tuser(1'b0),
    .m_axis_tvalid(valid), .m_axis_tready(1'b1), .m_axis_tdata(data),
    .m_axis_tlast(last), .m_axis_tkeep(), .m_axis_tuser());

  always @(posedge clk) begin
    rst <= 0;
    if (!rst && sent < 16 && ready) {text, sent} <= {text << 32, sent + 5'd1};
    if (!rst && valid) {digest, done} <= {digest[223:0], data[7:0], data[15:8], data[23:16], data[31:24], last};
    if (done) begin
      if (digest !== 256'h9d151eefd8590b89daa6ba6cb74af9275dd051026bb149a452fd84e5e57b5500)
        $fatal(1, "FAIL: %h", digest);
      $display("PASS");
      $finish;
    end
  end

  initial #100000 $fatal(1, "FAIL: no result");
endmodule

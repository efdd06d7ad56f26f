// Encrypts one block with Kalyna-128/128: the example of DSTU 7624:2014.
module top;
  reg clk = 0, rst = 1;
  always #5 clk = !clk;

  // The first byte of a key or a block is bits 7:0, and a key's lowest word goes first.
  reg [127:0] key = 128'h0f0e0d0c0b0a09080706050403020100;
  reg [1:0] key_words = 2;
  reg block_waits = 1;
  wire key_ready, i_ready, o_valid;
  wire [127:0] o_data;

  cipherslice_kalyna_128_128_iterative_enc cipher(
    .clk(clk), .rst(rst), .zeroize(1'b0),
    .key_valid(key_words != 0), .key_ready(key_ready), .key_data(key[63:0]),
    .i_valid(block_waits), .i_ready(i_ready), .i_data(128'h1f1e1d1c1b1a19181716151413121110),
    .o_valid(o_valid), .o_ready(1'b1), .o_data(o_data));

  always @(posedge clk) begin
    rst <= 0;
    if (!rst && key_words != 0 && key_ready) begin
      key <= key >> 64;
      key_words <= key_words - 1;
    end
    // The core takes no block until it has a whole key.
    if (!rst && i_ready) block_waits <= 0;
    if (!rst && o_valid) begin
      if (o_data !== 128'h06add2b439eac9e120ac9b777d1cbf81) $fatal(1, "FAIL: %h", o_data);
      $display("PASS");
      $finish;
    end
  end

  initial #100000 $fatal(1, "FAIL: no result");
endmodule

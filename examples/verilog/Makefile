run:
	cipherslice export kalyna-128-128-iterative-enc -o build
	iverilog -g2005 -o build/top top.v build/cipherslice_kalyna_128_128_iterative_enc.v
	vvp build/top

run:
	cipherslice export streebog-compact --bus axis --prefix my_ -o build/ip
	fusesoc --cores-root . run --target sim example:hash:checksum

/* Copies the firmware from SPI flash, where its size comes first, to the start of RAM. */
.globl _start
_start:
    li s0, FLASH
    li t1, 1
    sw t1, 4(s0)
    li t0, 0xab000000 /* The FPGA puts the flash to sleep once it has its bitstream. */
    sw t0, 0(s0)
    sw zero, 4(s0)
    li t0, 256
1:  addi t0, t0, -1
    bnez t0, 1b
    sw t1, 4(s0)
    li t1, 0x03000000 | OFFSET
    sw t1, 0(s0)
    lw t1, 0(s0)
    slli t1, t1, 15 /* An erased flash must not run the copy out of RAM. */
    srli t1, t1, 15
2:  lw t2, 0(s0)
    sw t2, 0(t0)
    addi t0, t0, 4
    bltu t0, t1, 2b
    sw zero, 4(s0)
    jr zero

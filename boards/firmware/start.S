/* A reset keeps RAM, so everything above the image is cleared: the stack may hold a key. */
.section .start, "ax"
.globl _start
_start:
    la sp, ram_end
    la t0, image_end
1:  sw zero, 0(t0)
    sw zero, 4(t0)
    sw zero, 8(t0)
    sw zero, 12(t0)
    addi t0, t0, 16
    bltu t0, sp, 1b
    j main

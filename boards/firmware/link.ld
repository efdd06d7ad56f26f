/* A benchmark's software is in objects named form_*, and is kept together so that its size can be told. */
SECTIONS {
    . = 0;
    .text : {
        KEEP(*(.start))
        form_start = .;
        *form_*.o(.text* .rodata* .srodata*)
        form_end = .;
        *(.text* .rodata* .srodata* .data* .sdata*)
        . = ALIGN(16);
        image_end = .;
    }
    .bss : { *(.bss* .sbss*) . = ALIGN(16); stack_limit = .; }
    ram_end = RAM_BYTES;
    ASSERT(stack_limit + 4096 <= ram_end, "error: out of RAM")
    /DISCARD/ : { *(.eh_frame*) }
}

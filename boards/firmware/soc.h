/* The system's small devices, and the bounds that the linker sets. */
#ifndef SOC_H
#define SOC_H

#include <stdint.h>

typedef struct {
    uint32_t received; /* A byte, and RECEIVED_NEW until it is read. */
    uint32_t sent;     /* Reads as not zero while a byte is leaving. */
    uint32_t cycles;
    union {
        uint32_t leds;       /* Written. */
        uint32_t bit_cycles; /* Read. */
    };
} housekeeping;

enum { RECEIVED_NEW = 0x100, LED_PASSED = 1, LED_FAILED = 2 };

#define SOC ((volatile housekeeping *)DEVICES)
#define CORE_REGISTERS(number) ((volatile uint32_t *)(DEVICES + DEVICE_SPAN * (2 + (number))))

extern uint8_t form_start[], form_end[];
extern uint32_t stack_limit[];

/* Zeroes the stack below the caller's frame, and returns how many bytes of it had been used. */
static inline __attribute__((always_inline)) uint32_t clear_stack(void)
{
    volatile uint32_t *top, *word = stack_limit;
    __asm__ volatile("mv %0, sp" : "=r"(top) : : "memory");
    while (word < top && !(word[0] | word[1] | word[2] | word[3]))
        word += 4;
    uint32_t used = 4 * (uint32_t)(top - word);
    while (word < top)
        *word++ = 0;
    return used;
}

#endif

/* How the driver reaches the registers and moves whole words. */
#ifndef CS_ACCESS_H
#define CS_ACCESS_H

#include "device.h"

/* Define both to reach the registers in another way. */
#ifndef CS_DEVICE_READ
#define CS_DEVICE_READ(device, offset) ((device)->registers[(offset) / 4])
#define CS_DEVICE_WRITE(device, offset, value) ((device)->registers[(offset) / 4] = (value))
#endif

typedef uint32_t memory_word __attribute__((may_alias));

#define EACH_WORD(i) _Pragma("GCC unroll 4") for (size_t i = 0; i < 4; i++)

/* Whether words at this address are as the registers hold them. */
static inline bool is_word_aligned(const void *address)
{
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && (uintptr_t)address % 4 == 0;
}

#endif

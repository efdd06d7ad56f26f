/* Strumok and Kupyna in constant time. Their references' only look-ups are in the Kalyna round that they
 * call, so they are linked with this one, which takes a single column. */
#include "kalyna.h"

#include "ct_column_tables.h"

#define EACH_BYTE UINT64_C(0x0101010101010101)

static uint64_t byte_masks(uint64_t word, unsigned bit)
{
    uint64_t ones = word >> bit & EACH_BYTE, shifted = ones << 8;
    __asm__("" : "+r"(shifted)); /* Or this becomes a multiplication, whose time varies on small processors. */
    return shifted - ones;
}

/* Each bit of the input halves a table that has all eight S-boxes side by side, so every entry is read. */
static uint64_t substitute(uint64_t column)
{
    uint64_t left[32], masks[8];
    for (unsigned bit = 0; bit < 8; bit++)
        masks[bit] = byte_masks(column, bit);
#define CHOOSE(bit, clear, set) ((clear) ^ (((clear) ^ (set)) & masks[bit]))
#define BY_BIT_7(i) CHOOSE(7, kalyna_columns[i], kalyna_columns[(i) + 128])
#define BY_BIT_6(i) CHOOSE(6, BY_BIT_7(i), BY_BIT_7((i) + 64))
    for (size_t i = 0; i < 32; i++)
        left[i] = CHOOSE(5, BY_BIT_6(i), BY_BIT_6(i + 32));
#pragma GCC unroll 5
    for (unsigned bit = 5; bit-- > 0;) {
        for (size_t i = 0; i < 1u << bit; i++)
            left[i] = CHOOSE(bit, left[i], left[i + (1u << bit)]);
    }
    return left[0];
}

static uint64_t twice(uint64_t bytes)
{
    return (bytes << 1 & ~EACH_BYTE) ^ (byte_masks(bytes, 7) & 0x1d * EACH_BYTE);
}

static uint64_t from_row(uint64_t column, unsigned rows)
{
    return column >> 8 * rows | column << (64 - 8 * rows);
}

void cs_kalyna_round(uint8_t *state, size_t size)
{
    (void)size;
    /* The MDS vector is 1 1 5 1 8 6 7 4. */
    uint64_t x1 = substitute(cs_load64_le(state)), x2 = twice(x1), x4 = twice(x2), x8 = twice(x4);
    cs_store64_le(state, x1 ^ from_row(x1, 1) ^ from_row(x4 ^ x1, 2) ^ from_row(x1, 3) ^ from_row(x8, 4)
                             ^ from_row(x4 ^ x2, 5) ^ from_row(x4 ^ x2 ^ x1, 6) ^ from_row(x4, 7));
}

/* Kalyna's S-boxes and MDS on one column, whose rows 0 to 3 are in `low` and 4 to 7 in `high`. */
#include "kalyna.h"
#include "lu_words.h"

#ifdef CS_TABLES
/* The matrix is circulant, so the upper rows' tables are the lower ones' with their halves exchanged. */
static INLINE uint64_t column(uint32_t low, uint32_t high)
{
    uint64_t lower = 0, upper = 0;
    EACH(row, 4) {
        lower ^= columns[row][low >> 8 * row & 255];
        upper ^= columns[row][high >> 8 * row & 255];
    }
    return lower ^ (upper << 32 | upper >> 32);
}
#else
static INLINE uint32_t twice_each(uint32_t bytes)
{
    uint32_t tops = bytes & 0x80808080;
    return (bytes ^ tops) << 1 ^ ((tops - (tops >> 7)) & 0x1d1d1d1d);
}

static INLINE uint64_t twice(uint64_t bytes)
{
    return twice_each((uint32_t)bytes) | (uint64_t)twice_each((uint32_t)(bytes >> 32)) << 32;
}

static INLINE uint64_t from_row(uint64_t x, unsigned rows)
{
    return x >> 8 * rows | x << (64 - 8 * rows);
}

/* The MDS vector is 1 1 5 1 8 6 7 4, and a turn by four rows is free. */
static uint64_t column(uint32_t low, uint32_t high)
{
    uint64_t x1 = 0;
    EACH(row, 8)
        x1 |= (uint64_t)cs_kalyna_sbox[row % 4][(row < 4 ? low : high) >> 8 * (row % 4) & 255] << 8 * row;
    uint64_t x2 = twice(x1), x4 = twice(x2), x6 = x4 ^ x2;
    return x1 ^ from_row(twice(x4), 4) ^ from_row(x1 ^ from_row(x6, 4), 1)
        ^ from_row(x4 ^ x1 ^ from_row(x6 ^ x1, 4), 2) ^ from_row(x1 ^ from_row(x4, 4), 3);
}
#endif

/* The word that a gate works on, and the moves between bytes and slices that both ciphers make. */
#ifndef CS_BS_WORD_H
#define CS_BS_WORD_H

#include "bs_lane.h"

#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed" /* Unrolling is only ever a hint here. */
#endif

#define NOINLINE __attribute__((noinline))

enum { LANE_BITS = 8 * sizeof(cs_lane), LANES = CS_WORD_BITS / LANE_BITS };

#if CS_WORD_BITS <= 64
typedef cs_lane word;
#else
typedef cs_lane word __attribute__((vector_size(CS_WORD_BITS / 8)));
#endif

/* Opens each generated function. Wires are stored through `spill` or `out` and fetched through `fill` or `done`.
 * The compiler cannot tell that these are the same places, and so leaves the planned spills as they are. */
#define SPILL_AREA(type, count)                                \
    type area[count], *spill = area, *fill = area, *done = out; \
    __asm__("" : "+r"(spill), "+r"(fill), "+r"(done))

/* The reference's loads go byte by byte, which compilers do not always see through. */
typedef uint64_t unaligned64 __attribute__((aligned(1), may_alias));

static inline uint64_t little_endian(uint64_t value)
{
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? value : __builtin_bswap64(value);
}

static inline uint64_t load64(const uint8_t bytes[8])
{
    return little_endian(*(const unaligned64 *)bytes);
}

static inline void store64(uint8_t bytes[8], uint64_t value)
{
    *(unaligned64 *)bytes = little_endian(value);
}

/* CS_WORD_BITS values of 64 bits. Once transposed, word i holds bit i of them all. */
typedef union {
    word words[64];
    cs_lane lanes[64 * LANES];
} slab;

static inline void clear(slab *values)
{
    volatile word *words = values->words; /* Or the loop would become a call of memset. */
    for (size_t i = 0; i < 64; i++)
        words[i] = (word){0};
}

/* Reads `count` values that lie `stride` bytes apart, adds `addend` to each, and places them from `index` on.
 * Transposing then makes value n bit n / LANES of lane n % LANES. */
static inline void load_values(slab *restrict values, size_t index, const uint8_t *in, size_t stride, size_t count,
                               uint64_t addend)
{
#pragma GCC unroll 4
    for (size_t n = 0; n < count; n++) {
        uint64_t value = load64(in + n * stride) + addend;
        for (size_t piece = 0; piece < 64 / LANE_BITS; piece++)
            values->lanes[piece * CS_WORD_BITS + index + n] = (cs_lane)(value >> piece * LANE_BITS);
    }
}

static inline void store_values(const slab *restrict values, size_t index, uint8_t *out, size_t stride, size_t count,
                                uint64_t addend)
{
#pragma GCC unroll 4
    for (size_t n = 0; n < count; n++) {
        uint64_t value = 0;
        for (size_t piece = 0; piece < 64 / LANE_BITS; piece++)
            value |= (uint64_t)values->lanes[piece * CS_WORD_BITS + index + n] << piece * LANE_BITS;
        store64(out + n * stride, value + addend);
    }
}

/* Ones in the lower half of every 2 * `distance` bits. */
static inline uint64_t lower_halves(unsigned distance)
{
    return UINT64_MAX / ((UINT64_C(1) << distance) + 1);
}

/* Transposes each square of `side` elements by `side` bits in the array `x`; it is its own inverse. */
#define TRANSPOSE(x, count, side, lane_type)                                                 \
    _Pragma("GCC unroll 6") for (unsigned distance = 1; distance < (side); distance *= 2)    \
        _Pragma("GCC unroll 4") for (size_t pair = 0; pair < (count) / 2; pair++) {          \
            size_t i = pair + (pair & -(size_t)distance);                                    \
            __typeof__(*(x)) differ = (x)[i] >> distance ^ (x)[i + distance];                \
            differ &= (lane_type)lower_halves(distance);                                     \
            (x)[i + distance] ^= differ;                                                     \
            (x)[i] ^= differ << distance;                                                    \
        }

static NOINLINE void transpose(slab *values)
{
    TRANSPOSE(values->words, 64, LANE_BITS, cs_lane)
}

static inline word broadcast(cs_lane lane)
{
    return (word){0} + lane;
}

static inline cs_lane first_lane(word value)
{
#if CS_WORD_BITS <= 64
    return value;
#else
    return value[0];
#endif
}

#endif

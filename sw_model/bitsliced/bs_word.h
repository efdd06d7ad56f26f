/* The word that a gate works on, and the moves between bytes and slices that both ciphers make. */
#ifndef CS_BS_WORD_H
#define CS_BS_WORD_H

#include "bs_lane.h"

#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed" /* Unrolling is only ever a hint here. */
#else
/* Keep gates in the order given, and vectorise loops whose length is known only at run time. */
#pragma GCC optimize("no-tree-reassoc", "no-tree-ter", "no-schedule-insns2", "vect-cost-model=cheap")
#endif

#define INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))

enum { LANE_BITS = 8 * sizeof(cs_lane), LANES = CS_WORD_BITS / LANE_BITS };

#if CS_WORD_BITS <= 64
typedef cs_lane word;
#else
typedef cs_lane word __attribute__((vector_size(CS_WORD_BITS / 8)));
#endif

/* Opens each generated function. Wires are stored through `spill` or `out`, and fetched through `fill` or
 * `done`. The compiler cannot tell that these are the same places, so it keeps to the planned spills. */
#define SPILL_AREA(type, count)                                 \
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

/* A slab is 64 words. It takes CS_WORD_BITS values of 64 bits; transposed, word i has bit i of them all. */
enum { SLAB_LANES = 64 * LANES, SLAB_BYTES = 64 * sizeof(word) };

static inline void clear(volatile word *words, size_t count)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        words[i] = (word){0};
}

/* Reads blocks of `columns` values and adds that column's addend to each. Column j of block n becomes value
 * j * `apart` + n, and transposing then makes value v bit v / LANES of lane v % LANES. */
static INLINE void load_columns(cs_lane *restrict lanes, size_t apart, const uint8_t *restrict in,
                                size_t columns, size_t blocks, const uint64_t *restrict addends)
{
    for (size_t n = 0; n < blocks; n++) {
#pragma GCC unroll 8
        for (size_t j = 0; j < columns; j++) {
            uint64_t value = load64(in + 8 * (n * columns + j)) + addends[j];
            for (size_t piece = 0; piece < 64 / LANE_BITS; piece++)
                lanes[piece * CS_WORD_BITS + j * apart + n] = (cs_lane)(value >> piece * LANE_BITS);
        }
    }
}

static INLINE void store_columns(const cs_lane *restrict lanes, size_t apart, uint8_t *restrict out,
                                 size_t columns, size_t blocks, const uint64_t *restrict addends)
{
    for (size_t n = 0; n < blocks; n++) {
#pragma GCC unroll 8
        for (size_t j = 0; j < columns; j++) {
            uint64_t value = 0;
            for (size_t piece = 0; piece < 64 / LANE_BITS; piece++)
                value |= (uint64_t)lanes[piece * CS_WORD_BITS + j * apart + n] << piece * LANE_BITS;
            store64(out + 8 * (n * columns + j), value + addends[j]);
        }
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

static NOINLINE void transpose(word slab[64])
{
    TRANSPOSE(slab, 64, LANE_BITS, cs_lane)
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

/* Byte helpers for the reference model, which uses no C library. */
#ifndef CS_BYTES_H
#define CS_BYTES_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t cs_load64_le(const uint8_t bytes[8])
{
    uint64_t word = 0;
    for (size_t i = 0; i < 8; i++)
        word |= (uint64_t)bytes[i] << (8 * i);
    return word;
}

static inline void cs_store64_le(uint8_t bytes[8], uint64_t word)
{
    for (size_t i = 0; i < 8; i++)
        bytes[i] = (uint8_t)(word >> (8 * i));
}

#ifdef __riscv
/* A soft core is many times faster with whole words. This takes as many as it can off the front of `out`. */
typedef uint32_t cs_word __attribute__((may_alias));
#define CS_BY_WORDS(type, aligned, action)                                       \
    for (; (uintptr_t)(aligned) % 4 == 0 && size >= 16; out += 16, size -= 16) { \
        type *words = (type *)out;                                               \
        _Pragma("GCC unroll 4") for (size_t i = 0; i < 4; i++) action;           \
    }
#else
#define CS_BY_WORDS(type, aligned, action)
#endif

static inline void cs_copy(uint8_t *out, const uint8_t *in, size_t size)
{
    CS_BY_WORDS(cs_word, (uintptr_t)out | (uintptr_t)in, (words[i] = *(const cs_word *)in, in += 4))
    for (size_t i = 0; i < size; i++)
        out[i] = in[i];
}

static inline void cs_xor_into(uint8_t *out, const uint8_t *in, size_t size)
{
    CS_BY_WORDS(cs_word, (uintptr_t)out | (uintptr_t)in, (words[i] ^= *(const cs_word *)in, in += 4))
    for (size_t i = 0; i < size; i++)
        out[i] ^= in[i];
}

/* Zeroes a secret, such as a context; the compiler may not drop the stores. */
static inline void cs_wipe(void *secret, size_t size)
{
    volatile uint8_t *out = (volatile uint8_t *)secret;
    CS_BY_WORDS(volatile cs_word, out, words[i] = 0)
    for (size_t i = 0; i < size; i++)
        out[i] = 0;
}

/* The product in GF(2^8) modulo x^8 + `modulus`. Only `constant` steers a branch. */
static inline uint8_t cs_gf256_multiply(uint8_t value, uint8_t constant, uint8_t modulus)
{
    uint8_t product = 0;
    for (; constant != 0; constant >>= 1) {
        if (constant & 1)
            product ^= value;
        value = (uint8_t)((value << 1) ^ (-(value >> 7) & modulus));
    }
    return product;
}

#endif

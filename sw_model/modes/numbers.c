/* Blocks as counters and as elements of a binary field. */
#include "parts.h"

enum { MAX_WORDS = CS_MAX_BLOCK / 8 };

typedef uint64_t unaligned64 __attribute__((aligned(1), may_alias));

static uint64_t in_order(uint64_t word, cs_order order)
{
    return (order == CS_LITTLE) == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) ? word : __builtin_bswap64(word);
}

/* Word 0 is the least significant. */
static uint64_t load_word(const uint8_t *number, size_t words, size_t index, cs_order order)
{
    return in_order(((const unaligned64 *)number)[order == CS_LITTLE ? index : words - 1 - index], order);
}

static void store_word(uint8_t *number, size_t words, size_t index, cs_order order, uint64_t word)
{
    ((unaligned64 *)number)[order == CS_LITTLE ? index : words - 1 - index] = in_order(word, order);
}

/* Hides a value's origin from the compiler, which may turn a mask that it understands into a branch. */
static uint64_t opaque(uint64_t value)
{
    __asm__("" : "+r"(value));
    return value;
}

uint32_t cs_is_zero(uint32_t value)
{
    return (uint32_t)opaque((value - 1) >> 31);
}

void cs_store(uint8_t *out, size_t size, uint64_t value, cs_order order)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        out[order == CS_LITTLE ? i : size - 1 - i] = (uint8_t)value;
}

static void increment(uint8_t *block, size_t words, bool upper, cs_order order)
{
    if (words == 1) {
        uint64_t word = load_word(block, 1, 0, order), half = UINT32_MAX;
        word = upper ? word + half + 1 : (word & ~half) | ((word + 1) & half);
        store_word(block, 1, 0, order, word);
        return;
    }
    uint64_t carry = 1;
    for (size_t i = upper * words / 2; i < (1u + upper) * words / 2; i++) {
        uint64_t word = load_word(block, words, i, order), sum = word + carry;
        store_word(block, words, i, order, sum);
        carry = (word & ~sum) >> 63;
    }
}

void cs_count(uint8_t *out, size_t count, uint8_t *block, size_t block_size, size_t offset, cs_order order)
{
    size_t words = block_size / 8;
    for (size_t n = 0; n < count; n++, out += block_size) {
        for (size_t i = 0; i < words; i++)
            ((unaligned64 *)out)[i] = opaque(((const unaligned64 *)block)[i]);
        increment(block, words, (offset == 0) == (order == CS_BIG), order);
    }
}

/* The field's polynomial, without its top term. */
static uint64_t modulus(size_t size)
{
    return size == 8 ? 0x1b : size == 16 ? 0x87 : size == 32 ? 0x425 : 0x125;
}

void cs_double(uint8_t *block, size_t size, cs_order order)
{
    size_t words = size / 8;
    uint64_t carry = opaque(-(load_word(block, words, words - 1, order) >> 63)) & modulus(size);
    for (size_t i = 0; i < words; i++) {
        uint64_t word = load_word(block, words, i, order);
        store_word(block, words, i, order, word << 1 ^ carry);
        carry = word >> 63;
    }
}

/* XORs the carry-less product of `a` and `b` into two words. */
static void add_product(uint64_t sum[2], uint64_t a, uint64_t b)
{
#ifdef __PCLMUL__
    typedef long long pair __attribute__((vector_size(16)));
    pair product = __builtin_ia32_pclmulqdq128((pair){(long long)a}, (pair){(long long)b}, 0);
    uint64_t low = (uint64_t)product[0], high = (uint64_t)product[1];
#else
    uint64_t low = 0, high = 0;
    for (size_t bit = 0; bit < 64; bit++, b <<= 1) {
        high = high << 1 | low >> 63;
        low = low << 1 ^ (a & opaque(-(b >> 63)));
    }
#endif
    sum[0] ^= low;
    sum[1] ^= high;
}

void cs_multiply(uint8_t *a, const uint8_t *b, size_t size, cs_order order)
{
    size_t words = size / 8;
    uint64_t product[2 * MAX_WORDS] = {0};
    for (size_t i = 0; i < words; i++) {
        for (size_t j = 0; j < words; j++)
            add_product(product + i + j, load_word(a, words, i, order), load_word(b, words, j, order));
    }
    /* The upper words fold down from the top. A lone one folds into itself, so the last goes twice. */
    for (size_t step = 0; step <= words; step++) {
        size_t i = words - 1 - cs_min(step, words - 1);
        uint64_t excess = product[words + i];
        product[words + i] = 0;
        add_product(product + i, excess, modulus(size));
    }
    for (size_t i = 0; i < words; i++) {
        store_word(a, words, i, order, product[i]);
        *(volatile uint64_t *)&product[i] = 0;
    }
}

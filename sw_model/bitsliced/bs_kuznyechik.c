#include "bs_kuznyechik.h"

#include "bs_call.h"
#include "bs_kuznyechik_networks.h"

enum { BLOCK = 16, BITS = 8 * BLOCK, ROUNDS = 9 };

const size_t cs_bs_kuznyechik_context_size = sizeof(cs_bs_kuznyechik);

/* A lone block is eight planes of 16 bits, two to a quarter: bit 16i + n is bit i of byte n. */
enum { QUARTERS = 4 };

/* Transposes 8 by 8 bits; it is its own inverse. */
static uint64_t transpose_bytes(uint64_t x)
{
#pragma GCC unroll 3
    for (unsigned step = 1; step < 8; step *= 2) {
        uint64_t differ = (x >> 7 * step ^ x) & lower_halves(8 * step) & ~lower_halves(step);
        x ^= differ | differ << 7 * step;
    }
    return x;
}

static void to_planes(uint32_t planes[QUARTERS], const uint8_t block[BLOCK])
{
    uint64_t low = transpose_bytes(load64(block)), high = transpose_bytes(load64(block + 8));
    for (size_t q = 0; q < QUARTERS; q++, low >>= 16, high >>= 16)
        planes[q] = (low & 0xff) | (high & 0xff) << 8 | (low & 0xff00) << 8 | (high & 0xff00) << 16;
}

static void from_planes(uint8_t block[BLOCK], const uint32_t planes[QUARTERS])
{
    for (size_t half = 0; half < 2; half++) {
        uint64_t bytes = 0;
        for (size_t q = QUARTERS; q-- > 0;) {
            uint32_t pair = planes[q] >> 8 * half;
            bytes = bytes << 16 | (pair & 0xff) | (pair >> 8 & 0xff00);
        }
        store64(block + 8 * half, transpose_bytes(bytes));
    }
}

static void xor_planes(uint32_t out[QUARTERS], const uint32_t a[QUARTERS], const uint32_t b[QUARTERS])
{
    for (size_t q = 0; q < QUARTERS; q++)
        out[q] = a[q] ^ b[q];
}

static void lone_substitute(uint32_t planes[QUARTERS], bool decrypt)
{
    word in[8], out[8];
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++)
        in[i] = broadcast(planes[i / 2] >> i % 2 * 16);
    (decrypt ? pi_inv : pi)(out, in);
#pragma GCC unroll 4
    for (size_t q = 0; q < QUARTERS; q++)
        planes[q] = (first_lane(out[2 * q]) & 0xffff) | (uint32_t)first_lane(out[2 * q + 1]) << 16;
}

/* The network would spend a whole word on each bit, so this sums the matrix's columns under masks. */
static NOINLINE void lone_linear(uint32_t planes[QUARTERS], bool decrypt)
{
    const uint32_t(*columns)[BITS] = decrypt ? kuznyechik_inv_l_columns : kuznyechik_l_columns;
    uint32_t sums[QUARTERS] = {0}, one = 1;
    __asm__("" : "+r"(one)); /* A compiler that sees a mask of one bit may turn it into a branch. */
    for (unsigned bit = 0; bit < 32; bit++) {
#pragma GCC unroll 4
        for (size_t from = 0; from < QUARTERS; from++) {
            uint32_t mask = -(planes[from] >> bit & one);
#pragma GCC unroll 4
            for (size_t q = 0; q < QUARTERS; q++)
                sums[q] ^= columns[q][32 * from + bit] & mask;
        }
    }
    for (size_t q = 0; q < QUARTERS; q++)
        planes[q] = sums[q];
}

static NOINLINE void lone(const void *context, uint8_t *out, const uint8_t *in, bool decrypt)
{
    const cs_bs_kuznyechik *ctx = context;
    uint32_t planes[QUARTERS];
    to_planes(planes, in);
    for (size_t round = 0; round <= ROUNDS; round++) {
        xor_planes(planes, planes, ctx->lone_keys[decrypt ? ROUNDS - round : round]);
        if (round == ROUNDS)
            break;
        if (decrypt)
            lone_linear(planes, true);
        lone_substitute(planes, decrypt);
        if (!decrypt)
            lone_linear(planes, false);
    }
    from_planes(out, planes);
}

/* A batch is a slab for each half of the blocks, so word 8n + i has bit i of byte n. */
typedef union {
    slab halves[2];
    word words[BITS];
} sliced_blocks;

static void add_key(word state[BITS], const cs_lane key[BITS])
{
#pragma GCC unroll 8
    for (size_t i = 0; i < BITS; i++)
        state[i] ^= key[i];
}

static NOINLINE void batch(const void *context, uint8_t *out, const uint8_t *in, size_t bytes, bool decrypt)
{
    const cs_bs_kuznyechik *ctx = context;
    sliced_blocks state;
    word other[BITS];
    for (size_t half = 0; half < 2; half++) {
        if (bytes < sizeof state)
            clear(&state.halves[half]);
        load_values(&state.halves[half], 0, in + 8 * half, BLOCK, bytes / BLOCK, 0);
        transpose(&state.halves[half]);
    }
    for (size_t round = 0; round <= ROUNDS; round++) {
        add_key(state.words, ctx->batch_keys[decrypt ? ROUNDS - round : round]);
        if (round == ROUNDS)
            break;
        if (decrypt) {
            kuznyechik_inv_l(other, state.words);
            for (size_t i = 0; i < BITS; i += 8)
                pi_inv(state.words + i, other + i);
        } else {
            for (size_t i = 0; i < BITS; i += 8)
                pi(other + i, state.words + i);
            kuznyechik_l(state.words, other);
        }
    }
    for (size_t half = 0; half < 2; half++) {
        transpose(&state.halves[half]);
        store_values(&state.halves[half], 0, out + 8 * half, BLOCK, bytes / BLOCK, 0);
    }
}

static void slice_key(cs_bs_kuznyechik *ctx, size_t round, const uint32_t planes[QUARTERS])
{
    uint8_t key[BLOCK];
    from_planes(key, planes);
    for (size_t q = 0; q < QUARTERS; q++)
        ctx->lone_keys[round][q] = planes[q];
    for (size_t half = 0; half < 2; half++) {
        uint64_t bits = load64(key + 8 * half);
        for (size_t i = 0; i < 64; i++)
            ctx->batch_keys[round][64 * half + i] = -(cs_lane)(bits >> i & 1);
    }
}

static WIPED void expand_key(cs_bs_kuznyechik *ctx, const uint8_t key[2 * BLOCK])
{
    /* The Feistel halves take turns, and so are back in their places after every eight steps. */
    uint32_t halves[2][QUARTERS], mixed[QUARTERS];
    to_planes(halves[0], key);
    to_planes(halves[1], key + BLOCK);
    for (size_t step = 0; step <= 32; step++) {
        if (step % 8 == 0) {
            slice_key(ctx, step / 4, halves[0]);
            slice_key(ctx, step / 4 + 1, halves[1]);
        }
        if (step == 32)
            break;
        xor_planes(mixed, halves[step % 2], kuznyechik_constants[step]);
        lone_substitute(mixed, false);
        lone_linear(mixed, false);
        xor_planes(halves[1 - step % 2], halves[1 - step % 2], mixed);
    }
}

static const kernels kuznyechik = {
    .batch = batch,
    .lone = lone,
    .batch_bytes = sizeof(sliced_blocks),
    .lone_blocks = 4,
    .batch_stack_words = 2 * BITS + MOST_SPILL_WORDS,
    .lone_stack_words = 2 * 8 + SBOX_SPILL_WORDS,
};

int cs_bs_kuznyechik_init(cs_bs_kuznyechik *ctx, size_t block_size, const uint8_t *key, size_t key_size)
{
    if (block_size != BLOCK || key_size != 2 * BLOCK)
        return -1;
    CALL_AND_WIPE(expand_key(ctx, key), kuznyechik.lone_stack_words);
    return 0;
}

void cs_bs_kuznyechik_encrypt(const cs_bs_kuznyechik *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    transform(&kuznyechik, ctx, BLOCK, out, in, blocks, false);
}

void cs_bs_kuznyechik_decrypt(const cs_bs_kuznyechik *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    transform(&kuznyechik, ctx, BLOCK, out, in, blocks, true);
}

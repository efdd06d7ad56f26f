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
enum { BATCH_BYTES = 2 * SLAB_BYTES };

static void add_key(word state[BITS], const cs_lane key[BITS])
{
#pragma GCC unroll 8
    for (size_t i = 0; i < BITS; i++)
        state[i] ^= key[i];
}

/* L as the standard's shift register. Each step makes a new byte, eight below the one at `middle`, and then
 * moves down a byte. The feedback is a palindrome, so with `way` -1 the same steps go up and undo L.
 * A flat network for L has fewer gates, but it spills so much that it is slower. */
static NOINLINE void shift_register(word *middle, ptrdiff_t way)
{
    for (size_t step = 0; step < BLOCK; step++, middle -= 8 * way) {
        /* Horner's rule over the bits of the bytes keeps the whole sum in registers. */
        word s0 = {0}, s1 = {0}, s2 = {0}, s3 = {0}, s4 = {0}, s5 = {0}, s6 = {0}, s7 = {0};
#pragma GCC unroll 8
        for (int bit = 7; bit >= 0; bit--) {
            /* Each is named for its coefficient. */
            const word *x = middle + bit;
            word xfb = x[0], x01 = x[-8] ^ x[8] ^ x[64 * way], xc0 = x[-16] ^ x[16], xc2 = x[-24] ^ x[24];
            word x10 = x[-32] ^ x[32], x85 = x[-40] ^ x[40], x20 = x[-48] ^ x[48], x94 = x[-56] ^ x[56];
            /* The sum moves up a bit, and the bit that falls out comes back as 0xc3. Each term is named for
             * the bits that it goes into, and is grouped to keep the path from s7 to s7 short. */
            word into_0167 = xfb ^ s7, into_67 = into_0167 ^ (xc2 ^ xc0), into_27 = x94 ^ x85;
            s7 = (s6 ^ into_27) ^ into_67;
            s6 = s5 ^ into_67;
            s5 = s4 ^ (xfb ^ x20);
            s4 = s3 ^ (xfb ^ x10 ^ x94);
            s3 = s2 ^ xfb;
            s2 = s1 ^ into_27;
            s1 = (s0 ^ xc2) ^ into_0167;
            s0 = into_0167 ^ (x85 ^ x01);
        }
        word *out = middle - 64 * way;
        out[0] = s0, out[1] = s1, out[2] = s2, out[3] = s3;
        out[4] = s4, out[5] = s5, out[6] = s6, out[7] = s7;
    }
}

static NOINLINE void batch(const void *context, uint8_t *out, const uint8_t *in, size_t bytes, bool decrypt)
{
    const cs_bs_kuznyechik *ctx = context;
    /* The shift register runs from one block into the other. */
    word state[2 * BITS], *other = state + BITS;
    static const uint64_t no_addends[2] = {0, 0};
    if (bytes < BATCH_BYTES)
        clear(state, BITS);
    load_columns((cs_lane *)state, SLAB_LANES, in, 2, bytes / BLOCK, no_addends);
    transpose(state);
    transpose(state + 64);
    for (size_t round = 0; round < ROUNDS; round++) {
        add_key(state, ctx->batch_keys[decrypt ? ROUNDS - round : round]);
        if (decrypt) {
            shift_register(state + 8 * 8, -1);
            for (size_t i = 0; i < BITS; i += 16)
                pi_inv_twice(state + i, other + i);
        } else {
            for (size_t i = 0; i < BITS; i += 16)
                pi_twice(other + i, state + i);
            shift_register(other + 8 * 7, 1);
        }
    }
    add_key(state, ctx->batch_keys[decrypt ? 0 : ROUNDS]);
    transpose(state);
    transpose(state + 64);
    store_columns((cs_lane *)state, SLAB_LANES, out, 2, bytes / BLOCK, no_addends);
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
    .batch_bytes = BATCH_BYTES,
    .lone_blocks = CS_WORD_BITS >= 256 ? 8 : 4,
    .batch_stack_words = 2 * BITS + SPILL_WORDS,
    .lone_stack_words = 2 * 8 + SPILL_WORDS,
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

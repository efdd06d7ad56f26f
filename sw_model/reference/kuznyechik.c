#include "kuznyechik.h"

/* Byte 0 of a block is the standard's a_15. */
enum { BLOCK = 16, FIELD = 0xc3 };

static const uint8_t coefficients[BLOCK] = {148, 32, 133, 16, 194, 192, 1, 251, 1, 192, 194, 16, 133, 32, 148, 1};

const size_t cs_kuznyechik_context_size = sizeof(cs_kuznyechik);

static uint8_t feedback(const uint8_t x[BLOCK])
{
    uint8_t sum = 0;
    for (size_t i = 0; i < BLOCK; i++)
        sum ^= cs_gf256_multiply(x[i], coefficients[i], FIELD);
    return sum;
}

static void linear(uint8_t x[BLOCK])
{
    for (size_t step = 0; step < BLOCK; step++) {
        uint8_t first = feedback(x);
        for (size_t i = BLOCK - 1; i > 0; i--)
            x[i] = x[i - 1];
        x[0] = first;
    }
}

static void linear_inverse(uint8_t x[BLOCK])
{
    for (size_t step = 0; step < BLOCK; step++) {
        uint8_t first = x[0];
        for (size_t i = 0; i < BLOCK - 1; i++)
            x[i] = x[i + 1];
        x[BLOCK - 1] = first;
        x[BLOCK - 1] = feedback(x);
    }
}

static void substitute(uint8_t x[BLOCK], const uint8_t table[256])
{
    for (size_t i = 0; i < BLOCK; i++)
        x[i] = table[x[i]];
}

static void lsx(uint8_t x[BLOCK], const uint8_t key[BLOCK])
{
    cs_xor_into(x, key, BLOCK);
    substitute(x, cs_pi);
    linear(x);
}

int cs_kuznyechik_init(cs_kuznyechik *ctx, size_t block_size, const uint8_t *key, size_t key_size)
{
    if (block_size != BLOCK || key_size != 2 * BLOCK)
        return -1;
    uint8_t u[BLOCK], v[BLOCK], next[BLOCK];
    cs_copy(u, key, BLOCK);
    cs_copy(v, key + BLOCK, BLOCK);
    for (size_t i = 0; i <= 32; i++) {
        if (i > 0) {
            uint8_t constant[BLOCK] = {0};
            constant[BLOCK - 1] = (uint8_t)i;
            linear(constant);
            cs_copy(next, u, BLOCK);
            lsx(next, constant);
            cs_xor_into(next, v, BLOCK);
            cs_copy(v, u, BLOCK);
            cs_copy(u, next, BLOCK);
        }
        if (i % 8 == 0) {
            cs_copy(ctx->round_keys[i / 4], u, BLOCK);
            cs_copy(ctx->round_keys[i / 4 + 1], v, BLOCK);
        }
    }
    cs_wipe(u, sizeof u);
    cs_wipe(v, sizeof v);
    cs_wipe(next, sizeof next);
    return 0;
}

void cs_kuznyechik_encrypt(const cs_kuznyechik *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    for (; blocks > 0; blocks--, in += BLOCK, out += BLOCK) {
        cs_copy(out, in, BLOCK);
        for (size_t i = 0; i < 9; i++)
            lsx(out, ctx->round_keys[i]);
        cs_xor_into(out, ctx->round_keys[9], BLOCK);
    }
}

void cs_kuznyechik_decrypt(const cs_kuznyechik *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    for (; blocks > 0; blocks--, in += BLOCK, out += BLOCK) {
        cs_copy(out, in, BLOCK);
        for (size_t i = 9; i > 0; i--) {
            cs_xor_into(out, ctx->round_keys[i], BLOCK);
            linear_inverse(out);
            substitute(out, cs_pi_inverse);
        }
        cs_xor_into(out, ctx->round_keys[0], BLOCK);
    }
}

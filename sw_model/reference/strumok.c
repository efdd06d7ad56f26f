#include "strumok.h"

#include "kalyna.h"

enum { FIELD = 0x1d, INIT_STEPS = 32 };

const size_t cs_strumok_context_size = sizeof(cs_strumok);

/* Each byte of `word` multiplied by `factor`. */
static uint64_t scale(uint8_t factor, uint64_t word)
{
    uint8_t bytes[8];
    cs_store64_le(bytes, word);
    for (size_t i = 0; i < 8; i++)
        bytes[i] = cs_gf256_multiply(factor, bytes[i], FIELD);
    return cs_load64_le(bytes);
}

static uint64_t multiply_by_alpha(uint64_t word)
{
    return (word << 8) ^ scale((uint8_t)(word >> 56), UINT64_C(0xd73f04125e000004));
}

static uint64_t divide_by_alpha(uint64_t word)
{
    return (word >> 8) ^ scale((uint8_t)word, UINT64_C(0x47fcc6018a990000));
}

/* The standard's T: a Kalyna round on a single column. */
static uint64_t substitute_and_mix(uint64_t word)
{
    uint8_t column[8];
    cs_store64_le(column, word);
    cs_kalyna_round(column, 8);
    return cs_load64_le(column);
}

/* Steps the state, and returns the keystream word of the state before the step. */
static uint64_t step(cs_strumok_state *state, int initialising)
{
    uint64_t *s = state->s, r1 = state->r1, r2 = state->r2;
    uint64_t f = (s[15] + r1) ^ r2;
    uint64_t keystream = f ^ s[0];
    uint64_t next = multiply_by_alpha(s[0]) ^ divide_by_alpha(s[11]) ^ s[13];
    state->r1 = r2 + s[13];
    state->r2 = substitute_and_mix(r1);
    for (size_t i = 0; i < 15; i++)
        s[i] = s[i + 1];
    s[15] = initialising ? next ^ f : next;
    return keystream;
}

int cs_strumok_init(cs_strumok *ctx, const uint8_t *key, size_t key_size, const uint8_t iv[32])
{
    if (key_size != 32 && key_size != 64)
        return -1;
    uint64_t k[8] = {0}, v[4];
    for (size_t i = 0; i < key_size / 8; i++)
        k[i] = cs_load64_le(key + 8 * i);
    for (size_t i = 0; i < 4; i++)
        v[i] = cs_load64_le(iv + 8 * i);

    uint64_t load[2][16] = {
        {k[3] ^ v[0], k[2], k[1] ^ v[1], k[0] ^ v[2], k[3], k[2] ^ v[3], ~k[1], ~k[0],
         k[3], k[2], ~k[1], k[0], k[3], ~k[2], k[1], ~k[0]},
        {k[7] ^ v[0], k[6], k[5], k[4] ^ v[1], k[3], k[2] ^ v[2], k[1], ~k[0],
         k[4] ^ v[3], ~k[6], k[5], ~k[7], k[3], k[2], ~k[1], k[0]},
    };
    for (size_t i = 0; i < 16; i++)
        ctx->state.s[i] = load[key_size == 64][i];
    ctx->state.r1 = ctx->state.r2 = 0;
    cs_wipe(k, sizeof k);
    cs_wipe(load, sizeof load);

    for (size_t i = 0; i < INIT_STEPS; i++)
        step(&ctx->state, 1);
    step(&ctx->state, 0);
    ctx->used = sizeof ctx->keystream;
    return 0;
}

void cs_strumok_xor(cs_strumok *ctx, uint8_t *out, const uint8_t *in, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (ctx->used == sizeof ctx->keystream) {
            cs_store64_le(ctx->keystream, step(&ctx->state, 0));
            ctx->used = 0;
        }
        out[i] = in[i] ^ ctx->keystream[ctx->used++];
    }
}

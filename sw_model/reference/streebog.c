#include "streebog.h"

#include "kuznyechik.h"

enum { BLOCK = 64, ROUNDS = 12 };

const size_t cs_streebog_context_size = sizeof(cs_streebog);

/* x = L(P(S(x ^ key))) */
static void lpsx(uint8_t x[BLOCK], const uint8_t key[BLOCK])
{
    uint8_t transposed[BLOCK];
    for (size_t i = 0; i < BLOCK; i++)
        transposed[8 * (i % 8) + i / 8] = cs_pi[x[i] ^ key[i]];
    for (size_t i = 0; i < BLOCK; i += 8) {
        uint64_t word = cs_load64_le(transposed + i), sum = 0;
        for (size_t row = 0; row < 64; row++)
            sum ^= cs_streebog_matrix[row] & -(word >> (63 - row) & 1);
        cs_store64_le(x + i, sum);
    }
}

/* The compression function: h = g(length, h, block). */
static void compress(cs_streebog_state *state)
{
    uint8_t key[BLOCK], x[BLOCK];
    cs_copy(key, state->h, BLOCK);
    cs_copy(x, state->block, BLOCK);
    lpsx(key, state->length);
    for (size_t i = 0; i < ROUNDS; i++) {
        lpsx(x, key);
        lpsx(key, cs_streebog_constants[i]);
    }
    for (size_t i = 0; i < BLOCK; i++)
        state->h[i] ^= x[i] ^ key[i] ^ state->block[i];
}

/* Addition modulo 2^512. The carry enters as a low bit of both terms, so each byte takes one addition. */
static void add(uint8_t total[BLOCK], const uint8_t term[BLOCK])
{
    unsigned carry = 0;
    for (size_t i = 0; i < BLOCK; i++) {
        unsigned doubled = ((unsigned)total[i] << 1 | carry) + ((unsigned)term[i] << 1 | carry);
        total[i] = (uint8_t)(doubled >> 1);
        carry = doubled >> 9;
    }
}

/* Takes in the block. The two that close a message do not count toward its length and sum. */
static void step(cs_streebog_state *state, int counts)
{
    compress(state);
    if (counts) {
        uint8_t bits[BLOCK] = {0};
        cs_store64_le(bits, (uint64_t)state->size << 3);
        add(state->length, bits);
        add(state->sum, state->block);
    }
}

int cs_streebog_init(cs_streebog *ctx, size_t digest_size)
{
    if (digest_size != 32 && digest_size != 64)
        return -1;
    cs_wipe(ctx, sizeof *ctx);
    for (size_t i = 0; i < BLOCK; i++)
        ctx->state.h[i] = digest_size == 32;
    ctx->digest_size = digest_size;
    return 0;
}

void cs_streebog_update(cs_streebog *ctx, const uint8_t *message, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ctx->state.block[ctx->filled++] = message[i];
        if (ctx->filled == BLOCK) {
            ctx->state.size = BLOCK;
            step(&ctx->state, 1);
            ctx->filled = 0;
        }
    }
}

void cs_streebog_final(cs_streebog *ctx, uint8_t *digest)
{
    cs_streebog_state *state = &ctx->state;
    for (size_t i = ctx->filled; i < BLOCK; i++)
        state->block[i] = i == ctx->filled;
    state->size = (uint8_t)ctx->filled;
    step(state, 1);

    /* The last two compressions take the length and the sum as blocks, with N = 0. */
    cs_copy(state->block, state->length, BLOCK);
    cs_wipe(state->length, BLOCK);
    step(state, 0);
    cs_copy(state->block, state->sum, BLOCK);
    cs_wipe(state->length, BLOCK);
    cs_wipe(state->sum, BLOCK);
    step(state, 0);

    cs_copy(digest, state->h + BLOCK - ctx->digest_size, ctx->digest_size);
    cs_wipe(ctx, sizeof *ctx);
}

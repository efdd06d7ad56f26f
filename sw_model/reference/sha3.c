#include "sha3.h"

/* FIPS 202: iota's constants, and rho's offsets by lane. */
static const uint64_t constants[24] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
    0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
    0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};
static const uint8_t offsets[25] = {
    0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14,
};

/* Unrolled, every index and offset is a constant. */
#define EACH(i, count) _Pragma("GCC unroll 25") for (size_t i = 0; i < count; i++)

const size_t cs_sha3_context_size = sizeof(cs_sha3);

static inline uint64_t rotate(uint64_t lane, size_t bits)
{
    return lane << bits | lane >> (64 - bits) % 64;
}

/* Keccak-f[1600]. */
static void step(cs_sha3_state *state)
{
    uint64_t *a = state->lanes, parity[5], b[25];
    for (size_t round = 0; round < 24; round++) {
        EACH(x, 5)
            parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
        EACH(i, 25) {
            size_t x = i % 5, y = i / 5;
            uint64_t theta = parity[(x + 4) % 5] ^ rotate(parity[(x + 1) % 5], 1);
            b[y + 5 * ((2 * x + 3 * y) % 5)] = rotate(a[i] ^ theta, offsets[i]);
        }
        EACH(i, 25) {
            size_t row = i - i % 5;
            a[i] = b[i] ^ (~b[row + (i + 1) % 5] & b[row + (i + 2) % 5]);
        }
        a[0] ^= constants[round];
    }
}

static void add_byte(cs_sha3 *ctx, size_t place, uint8_t byte)
{
    ctx->state.lanes[place / 8] ^= (uint64_t)byte << 8 * (place % 8);
}

int cs_sha3_init(cs_sha3 *ctx, size_t digest_size)
{
    int shake = digest_size == CS_SHAKE128 || digest_size == CS_SHAKE256;
    if (!shake && digest_size != 28 && digest_size != 32 && digest_size != 48 && digest_size != 64)
        return -1;
    cs_wipe(ctx, sizeof *ctx);
    ctx->digest_size = digest_size;
    ctx->rate = shake ? digest_size : sizeof ctx->state - 2 * digest_size;
    return 0;
}

void cs_sha3_update(cs_sha3 *ctx, const uint8_t *message, size_t size)
{
    while (size > 0) {
        size_t taken = ctx->used % 8 == 0 && size >= 8 ? 8 : 1;
        if (taken == 8)
            ctx->state.lanes[ctx->used / 8] ^= cs_load64_le(message);
        else
            add_byte(ctx, ctx->used, *message);
        message += taken, size -= taken, ctx->used += taken;
        if (ctx->used == ctx->rate) {
            step(&ctx->state);
            ctx->used = 0;
        }
    }
}

void cs_sha3_squeeze(cs_sha3 *ctx, uint8_t *out, size_t size)
{
    if (!ctx->squeezing) {
        add_byte(ctx, ctx->used, ctx->digest_size == ctx->rate ? 0x1f : 0x06);
        add_byte(ctx, ctx->rate - 1, 0x80);
        ctx->used = ctx->rate;
        ctx->squeezing = 1;
    }
    for (size_t i = 0; i < size; i++, ctx->used++) {
        if (ctx->used == ctx->rate) {
            step(&ctx->state);
            ctx->used = 0;
        }
        out[i] = (uint8_t)(ctx->state.lanes[ctx->used / 8] >> 8 * (ctx->used % 8));
    }
}

void cs_sha3_final(cs_sha3 *ctx, uint8_t *digest)
{
    cs_sha3_squeeze(ctx, digest, ctx->digest_size);
    cs_wipe(ctx, sizeof *ctx);
}

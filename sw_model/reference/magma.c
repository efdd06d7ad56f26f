#include "magma.h"

enum { BLOCK = 8, KEY = 32, ROUNDS = 32 };

/* GOST R 34.12-2015, section 5.1.1. */
static const uint8_t magma_rows[64] = {
    0xc4, 0x62, 0xa5, 0xb9, 0xe8, 0xd7, 0x03, 0xf1,
    0x68, 0x23, 0x9a, 0x5c, 0x1e, 0x47, 0xbd, 0x0f,
    0xb3, 0x58, 0x2f, 0xad, 0xe1, 0x74, 0xc9, 0x60,
    0xc8, 0x21, 0xd4, 0xf6, 0x70, 0xa5, 0x3e, 0x9b,
    0x7f, 0x5a, 0x81, 0x6d, 0x09, 0x3e, 0xb4, 0x2c,
    0x5d, 0xf6, 0x92, 0xca, 0xb7, 0x81, 0x43, 0xe0,
    0x8e, 0x25, 0x69, 0x1c, 0xf4, 0xb0, 0xda, 0x37,
    0x17, 0xed, 0x05, 0x83, 0x4f, 0xa6, 0x9c, 0xb2,
};

const size_t cs_magma_context_size = sizeof(cs_magma), cs_gost28147_context_size = sizeof(cs_gost28147);

#ifdef CS_CONSTANT_TIME
#include "ct_magma.h"
#else
/* So many blocks go through the rounds together. */
enum { LANES = 1 };

static void substitute(const cs_magma *ctx, uint32_t words[LANES])
{
    uint32_t result = 0;
    for (size_t j = 0; j < 8; j++)
        result |= (uint32_t)ctx->sbox[j][words[0] >> 4 * j & 15] << 4 * j;
    words[0] = result;
}
#endif

static uint32_t load(const cs_magma *ctx, const uint8_t bytes[4])
{
    uint32_t word = 0;
    for (size_t i = 0; i < 4; i++)
        word |= (uint32_t)bytes[i ^ 3 * ctx->big_endian] << 8 * i;
    return word;
}

static void store(const cs_magma *ctx, uint8_t bytes[4], uint32_t word)
{
    for (size_t i = 0; i < 4; i++)
        bytes[i ^ 3 * ctx->big_endian] = (uint8_t)(word >> 8 * i);
}

/* The key's words run forward in the first `forward` rounds, and backward in the rest. */
static void transform(const cs_magma *ctx, uint8_t *out, const uint8_t *in, size_t blocks, size_t forward)
{
    size_t low_at = 4 * ctx->big_endian, high_at = 4 - low_at;
    uint32_t low[LANES] = {0}, high[LANES] = {0}, mixed[LANES];
    for (size_t done = 0; done < blocks; done += LANES) {
        size_t count = blocks - done < LANES ? blocks - done : LANES;
        for (size_t n = 0; n < count; n++, in += BLOCK)
            low[n] = load(ctx, in + low_at), high[n] = load(ctx, in + high_at);
        for (size_t round = 0; round < ROUNDS; round++) {
            uint32_t key = ctx->key[round < forward ? round % 8 : 7 - round % 8];
            for (size_t n = 0; n < LANES; n++)
                mixed[n] = low[n] + key;
            substitute(ctx, mixed);
            for (size_t n = 0; n < LANES; n++) {
                uint32_t next = high[n] ^ (mixed[n] << 11 | mixed[n] >> 21);
                high[n] = low[n], low[n] = next;
            }
        }
        for (size_t n = 0; n < count; n++, out += BLOCK)
            store(ctx, out + low_at, high[n]), store(ctx, out + high_at, low[n]);
    }
    cs_wipe(low, sizeof low);
    cs_wipe(high, sizeof high);
    cs_wipe(mixed, sizeof mixed);
}

static int init(cs_magma *ctx, const uint8_t rows[64], size_t big_endian, const uint8_t *key, size_t key_size)
{
    if (key_size != KEY)
        return -1;
    ctx->big_endian = big_endian;
    for (size_t i = 0; i < 8 * 16; i++)
        ctx->sbox[i / 16][i % 16] = rows[i / 2] >> 4 * (1 - i % 2) & 15;
    for (size_t i = 0; i < 8; i++)
        ctx->key[i] = load(ctx, key + 4 * i);
    return 0;
}

int cs_magma_init(cs_magma *ctx, size_t block_size, const uint8_t *key, size_t key_size)
{
    return block_size == BLOCK ? init(ctx, magma_rows, 1, key, key_size) : -1;
}

int cs_gost28147_init(cs_gost28147 *ctx, const uint8_t rows[64], const uint8_t *key, size_t key_size)
{
    return init(ctx, rows, 0, key, key_size);
}

void cs_magma_encrypt(const cs_magma *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    transform(ctx, out, in, blocks, 24);
}

void cs_magma_decrypt(const cs_magma *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    transform(ctx, out, in, blocks, 8);
}

void cs_gost28147_encrypt(const cs_gost28147 *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    cs_magma_encrypt(ctx, out, in, blocks);
}

void cs_gost28147_decrypt(const cs_gost28147 *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    cs_magma_decrypt(ctx, out, in, blocks);
}

#include "kuznyechik.h"
#include "lu_words.h"

enum { BLOCK = 64 };

/* x = L(P(S(x ^ key))) */
static void lpsx(uint64_t x[8], const uint64_t key[8])
{
    uint64_t words[8];
    EACH(i, 8)
        words[i] = x[i] ^ key[i];
    const uint8_t *bytes = (const uint8_t *)words;
    EACH_IF_LARGE(i, 8) {
        uint64_t sum = 0;
        EACH(j, 8) {
#ifdef CS_TABLES
            sum ^= lps[j][bytes[8 * j + i]];
#else
            uint8_t byte = cs_pi[bytes[8 * j + i]];
            sum ^= linear[2 * j][byte & 15] ^ linear[2 * j + 1][byte >> 4];
#endif
        }
        x[i] = sum;
    }
}

static void compress(uint64_t h[8], const uint64_t length[8], const uint64_t block[8])
{
    uint64_t key[8], x[8];
    EACH(i, 8)
        key[i] = h[i], x[i] = block[i];
    lpsx(key, length);
    for (size_t round = 0; round < 12; round++) {
        lpsx(x, key);
        lpsx(key, constants[round]);
    }
    EACH(i, 8)
        h[i] ^= x[i] ^ key[i] ^ block[i];
}

static void add(uint64_t total[8], const uint64_t term[8])
{
    uint64_t carry = 0;
    for (size_t i = 0; i < 8; i++) {
        uint64_t partial = term[i] + carry;
        total[i] += partial;
        carry = (partial < carry) | (total[i] < partial);
    }
}

static void take_block(cs_lu_streebog *ctx, size_t size)
{
    compress(ctx->h, ctx->length, ctx->block);
    add(ctx->sum, ctx->block);
    /* No message here has 2^64 bits. */
    ctx->length[0] += 8 * size;
    ctx->filled = 0;
}

int cs_lu_streebog_init(cs_lu_streebog *ctx, size_t digest_size)
{
    cs_wipe(ctx, sizeof *ctx);
    for (size_t i = 0; i < 8; i++)
        ctx->h[i] = digest_size == 32 ? UINT64_C(0x0101010101010101) : 0;
    ctx->digest_size = digest_size;
    return digest_size == 32 || digest_size == 64 ? 0 : -1;
}

void cs_lu_streebog_update(cs_lu_streebog *ctx, const uint8_t *message, size_t size)
{
    while (size > 0) {
        size_t taken = ctx->filled == 0 && size >= BLOCK ? BLOCK : 1;
        if (taken == BLOCK)
            move_words(ctx->block, message, BLOCK);
        else
            ((uint8_t *)ctx->block)[ctx->filled] = *message;
        message += taken, size -= taken, ctx->filled += taken;
        if (ctx->filled == BLOCK)
            take_block(ctx, BLOCK);
    }
}

void cs_lu_streebog_final(cs_lu_streebog *ctx, uint8_t *digest)
{
    static const uint64_t zero[8];
    for (size_t i = ctx->filled; i < BLOCK; i++)
        ((uint8_t *)ctx->block)[i] = i == ctx->filled;
    take_block(ctx, ctx->filled);
    compress(ctx->h, zero, ctx->length);
    compress(ctx->h, zero, ctx->sum);
    cs_copy(digest, (const uint8_t *)ctx->h + BLOCK - ctx->digest_size, ctx->digest_size);
    cs_wipe(ctx, sizeof *ctx);
}

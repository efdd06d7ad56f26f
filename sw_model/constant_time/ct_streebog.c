#include "ct_streebog.h"

#include "streebog.h"

/* The key's half of a round and the data's do not depend on each other, so one pass serves both. */
typedef uint64_t pair __attribute__((vector_size(16)));
#define CIPHERSLICE_WORD pair
#include "ct_streebog_tables.h"

enum { WORDS = 8, BLOCK = 64, ROUNDS = 12 };

const size_t cs_ct_streebog_context_size = sizeof(cs_ct_streebog);

/* Entry n has the bits whose position has bit n clear. */
static const uint64_t lower[6] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f,
                                  0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff};

/* Swaps the index of a word with that of a bit within its byte. It is its own inverse. */
static void slice(uint64_t words[WORDS])
{
    for (unsigned bit = 0; bit < 3; bit++) {
        for (size_t i = 0, step = 1u << bit; i < WORDS; i++) {
            if (!(i & step)) {
                uint64_t differ = (words[i] >> step ^ words[i + step]) & lower[bit];
                words[i] ^= differ << step;
                words[i + step] ^= differ;
            }
        }
    }
}

static void load(uint64_t words[WORDS], const uint8_t bytes[BLOCK])
{
    for (size_t i = 0; i < WORDS; i++)
        words[i] = cs_load64_le(bytes + 8 * i);
}

static void lps(pair state[8])
{
    pair planes[8];
    uint64_t sums[2][8] = {{0}};
    ct_pi(planes, state);
    for (size_t from = 0; from < 8; from++) {
        pair plane = planes[from];
        for (unsigned bit = 0; bit < 3; bit++) {
            pair differ = (plane >> (7u << bit) ^ plane) & (lower[bit + 3] & ~lower[bit]);
            plane ^= differ | differ << (7u << bit);
        }
        /* l, a diagonal of bytes at a time, for all eight words. */
        for (size_t turn = 0; turn < 8; turn++, plane = plane >> 8 | plane << 56) {
            for (size_t half = 0; half < 2; half++) {
#pragma GCC unroll 1
                for (size_t to = 0; to < 8; to++)
                    sums[half][to] ^= plane[half] & streebog_diagonals[64 * from + 8 * turn + to];
            }
        }
    }
    for (size_t to = 0; to < 8; to++)
        state[to] = (pair){sums[0][to], sums[1][to]};
}

/* h = g(length, h, block) */
static void compress(cs_ct_streebog *ctx, const uint64_t length[WORDS], const uint64_t block[WORDS])
{
    uint64_t n[WORDS], m[WORDS];
    pair state[8];
    for (size_t i = 0; i < WORDS; i++)
        n[i] = length[i], m[i] = block[i];
    slice(n);
    slice(m);
    for (size_t i = 0; i < 8; i++)
        state[i] = (pair){ctx->h[i] ^ n[i], 0};
    lps(state);
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < 8; i++)
            state[i] = (pair){state[i][0] ^ ctx->constants[round][i], state[i][0] ^ (round ? state[i][1] : m[i])};
        lps(state);
    }
    for (size_t i = 0; i < 8; i++)
        ctx->h[i] ^= state[i][0] ^ state[i][1] ^ m[i];
}

static void add(uint64_t total[WORDS], const uint64_t term[WORDS])
{
    uint64_t carry = 0;
    for (size_t i = 0; i < WORDS; i++) {
        uint64_t a = total[i], b = term[i];
        total[i] = a + b + carry;
        carry = ((a & b) | ((a | b) & ~total[i])) >> 63;
    }
}

static void absorb(cs_ct_streebog *ctx)
{
    uint64_t block[WORDS], bits[WORDS] = {8 * ctx->filled};
    load(block, ctx->block);
    compress(ctx, ctx->length, block);
    add(ctx->length, bits);
    add(ctx->sum, block);
    ctx->filled = 0;
}

int cs_ct_streebog_init(cs_ct_streebog *ctx, size_t digest_size)
{
    if (digest_size != 32 && digest_size != 64)
        return -1;
    cs_wipe(ctx, sizeof *ctx);
    ctx->h[0] = digest_size == 32 ? UINT64_MAX : 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        load(ctx->constants[round], cs_streebog_constants[round]);
        slice(ctx->constants[round]);
    }
    ctx->digest_size = digest_size;
    return 0;
}

void cs_ct_streebog_update(cs_ct_streebog *ctx, const uint8_t *message, size_t size)
{
    while (size > 0) {
        size_t taken = size < BLOCK - ctx->filled ? size : BLOCK - ctx->filled;
        cs_copy(ctx->block + ctx->filled, message, taken);
        message += taken, size -= taken, ctx->filled += taken;
        if (ctx->filled == BLOCK)
            absorb(ctx);
    }
}

void cs_ct_streebog_final(cs_ct_streebog *ctx, uint8_t *digest)
{
    static const uint64_t zero[WORDS];
    cs_wipe(ctx->block + ctx->filled, BLOCK - ctx->filled);
    ctx->block[ctx->filled] = 1;
    absorb(ctx);
    compress(ctx, zero, ctx->length);
    compress(ctx, zero, ctx->sum);
    slice(ctx->h);
    for (size_t i = 0; i < ctx->digest_size / 8; i++)
        cs_store64_le(digest + 8 * i, ctx->h[WORDS - ctx->digest_size / 8 + i]);
    cs_wipe(ctx, sizeof *ctx);
}

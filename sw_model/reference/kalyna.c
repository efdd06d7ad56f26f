#include "kalyna.h"

/* Byte 8j + r of a block is row r of column j. */
enum { ROWS = 8, MAX_BLOCK = 64, FIELD = 0x1d };

static const uint8_t mds[ROWS] = {0x01, 0x01, 0x05, 0x01, 0x08, 0x06, 0x07, 0x04};
static const uint8_t mds_inverse[ROWS] = {0xad, 0x95, 0x76, 0xa8, 0x2f, 0x49, 0xd7, 0xca};

const size_t cs_kalyna_context_size = sizeof(cs_kalyna);

/* Where the row shift sends byte i. */
static size_t shifted(size_t i, size_t size)
{
    size_t columns = size / ROWS, row = i % ROWS;
    return (i + ROWS * (row * columns / ROWS)) % size;
}

static void mix_columns(uint8_t *out, const uint8_t *in, size_t size, const uint8_t vector[ROWS])
{
    for (size_t column = 0; column < size; column += ROWS) {
        for (size_t row = 0; row < ROWS; row++) {
            uint8_t sum = 0;
            for (size_t k = 0; k < ROWS; k++)
                sum ^= cs_gf256_multiply(in[column + k], vector[(k + ROWS - row) % ROWS], FIELD);
            out[column + row] = sum;
        }
    }
}

void cs_kalyna_round(uint8_t *state, size_t size)
{
    uint8_t substituted[MAX_BLOCK] = {0};
    for (size_t i = 0; i < size; i++)
        substituted[shifted(i, size)] = cs_kalyna_sbox[i % 4][state[i]];
    mix_columns(state, substituted, size, mds);
}

static void inverse_round(uint8_t *state, size_t size)
{
    uint8_t unmixed[MAX_BLOCK] = {0};
    mix_columns(unmixed, state, size, mds_inverse);
    for (size_t i = 0; i < size; i++)
        state[i] = cs_kalyna_sbox_inverse[i % 4][unmixed[shifted(i, size)]];
}

static void add_words(uint8_t *state, const uint8_t *key, size_t size)
{
    for (size_t i = 0; i < size; i += 8)
        cs_store64_le(state + i, cs_load64_le(state + i) + cs_load64_le(key + i));
}

static void subtract_words(uint8_t *state, const uint8_t *key, size_t size)
{
    for (size_t i = 0; i < size; i += 8)
        cs_store64_le(state + i, cs_load64_le(state + i) - cs_load64_le(key + i));
}

/* R(R(state + outer) ^ inner) + outer: the shape of both halves of the key schedule. */
static void schedule_rounds(uint8_t *state, const uint8_t *outer, const uint8_t *inner, size_t size)
{
    add_words(state, outer, size);
    cs_kalyna_round(state, size);
    cs_xor_into(state, inner, size);
    cs_kalyna_round(state, size);
    add_words(state, outer, size);
}

int cs_kalyna_init(cs_kalyna *ctx, size_t block_size, const uint8_t *key, size_t key_size)
{
    if (block_size != 16 && block_size != 32 && block_size != 64)
        return -1;
    if (key_size != block_size && (key_size != 2 * block_size || key_size > 64))
        return -1;
    size_t columns = block_size / 8, key_words = key_size / 8;
    ctx->block_size = block_size;
    ctx->rounds = key_size == 16 ? 10 : key_size == 32 ? 14 : 18;

    uint8_t kt[MAX_BLOCK] = {0}, q[MAX_BLOCK];
    kt[0] = (uint8_t)(columns + key_words + 1);
    schedule_rounds(kt, key, key + key_size - block_size, block_size);
    cs_kalyna_round(kt, block_size);

    for (size_t i = 0; i <= ctx->rounds; i += 2) {
        size_t offset = key_words == columns ? i / 2 : i / 4 + (i % 4 == 2 ? columns : 0);
        for (size_t j = 0; j < columns; j++) {
            cs_store64_le(q + 8 * j, UINT64_C(0x0001000100010001) << (i / 2));
            cs_copy(ctx->round_keys[i] + 8 * j, key + 8 * ((j + offset) % key_words), 8);
        }
        add_words(q, kt, block_size);
        schedule_rounds(ctx->round_keys[i], q, q, block_size);
    }
    for (size_t i = 1; i < ctx->rounds; i += 2)
        for (size_t n = 0; n < block_size; n++)
            ctx->round_keys[i][n] = ctx->round_keys[i - 1][(n + 2 * columns + 3) % block_size];

    cs_wipe(kt, sizeof kt);
    cs_wipe(q, sizeof q);
    return 0;
}

void cs_kalyna_encrypt(const cs_kalyna *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    size_t size = ctx->block_size;
    for (; blocks > 0; blocks--, in += size, out += size) {
        cs_copy(out, in, size);
        add_words(out, ctx->round_keys[0], size);
        for (size_t i = 1; i < ctx->rounds; i++) {
            cs_kalyna_round(out, size);
            cs_xor_into(out, ctx->round_keys[i], size);
        }
        cs_kalyna_round(out, size);
        add_words(out, ctx->round_keys[ctx->rounds], size);
    }
}

void cs_kalyna_decrypt(const cs_kalyna *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    size_t size = ctx->block_size;
    for (; blocks > 0; blocks--, in += size, out += size) {
        cs_copy(out, in, size);
        subtract_words(out, ctx->round_keys[ctx->rounds], size);
        inverse_round(out, size);
        for (size_t i = ctx->rounds - 1; i > 0; i--) {
            cs_xor_into(out, ctx->round_keys[i], size);
            inverse_round(out, size);
        }
        subtract_words(out, ctx->round_keys[0], size);
    }
}

#include "kupyna.h"

#include "kalyna.h"

/* Byte 8j + r of a block is row r of column j. */
enum { ROWS = 8, NARROW = 64, WIDE = 128, LENGTH_SIZE = 12 };
enum { MESSAGE, PADDING, OUTPUT };

const size_t cs_kupyna_context_size = sizeof(cs_kupyna);

/* The standard's T-plus if `adds`, and otherwise its T-xor. */
static void permute(uint8_t *x, size_t size, int adds)
{
    size_t columns = size / ROWS;
    uint8_t shifted[WIDE];
    for (size_t round = 0; round < (size == NARROW ? 10u : 14u); round++) {
        for (size_t j = 0; j < columns; j++) {
            uint64_t word = cs_load64_le(x + ROWS * j);
            uint64_t top = (uint64_t)((columns - 1 - j) << 4 ^ round) << 56;
            word = adds ? word + (UINT64_C(0x00f0f0f0f0f0f0f3) | top) : word ^ (j << 4 ^ round);
            for (size_t row = 0; row < ROWS; row++) {
                size_t distance = row == 7 && size == WIDE ? 11 : row;
                shifted[ROWS * ((j + distance) & (columns - 1)) + row] = (uint8_t)(word >> 8 * row);
            }
        }
        /* On a single column, Kalyna's round only substitutes and mixes. */
        for (size_t j = 0; j < columns; j++)
            cs_kalyna_round(shifted + ROWS * j, ROWS);
        cs_copy(x, shifted, size);
    }
    cs_wipe(shifted, size);
}

/* Takes in the block. The step that makes the output has a block of zeros, and no T-plus. */
static void step(cs_kupyna_state *state, size_t size, int kind)
{
    uint8_t x[WIDE];
    cs_copy(x, state->h, size);
    cs_xor_into(x, state->block, size);
    permute(x, size, 0);
    cs_xor_into(state->h, x, size);
    if (kind != OUTPUT) {
        cs_copy(x, state->block, size);
        permute(x, size, 1);
        cs_xor_into(state->h, x, size);
    }
    cs_wipe(x, size);
    unsigned carry = kind == MESSAGE;
    for (size_t i = 0; i < sizeof state->blocks; i++) {
        unsigned sum = state->blocks[i] + carry;
        state->blocks[i] = (uint8_t)sum;
        carry = sum >> 8;
    }
}

int cs_kupyna_init(cs_kupyna *ctx, size_t digest_size)
{
    if (digest_size < 1 || digest_size > 64)
        return -1;
    cs_wipe(ctx, sizeof *ctx);
    ctx->digest_size = digest_size;
    ctx->block_size = digest_size <= 32 ? NARROW : WIDE;
    ctx->state.h[0] = (uint8_t)ctx->block_size;
    return 0;
}

static void append(cs_kupyna *ctx, uint8_t byte, int kind)
{
    ctx->state.block[ctx->filled++] = byte;
    if (ctx->filled == ctx->block_size) {
        step(&ctx->state, ctx->block_size, kind);
        ctx->filled = 0;
    }
}

void cs_kupyna_update(cs_kupyna *ctx, const uint8_t *message, size_t size)
{
    for (size_t i = 0; i < size; i++)
        append(ctx, message[i], MESSAGE);
}

void cs_kupyna_final_bits(cs_kupyna *ctx, uint8_t *digest, size_t byte, size_t bits)
{
    size_t size = ctx->block_size, rest = 8 * ctx->filled + bits;
    append(ctx, (uint8_t)((byte & 0xff00u >> bits) | 0x80u >> bits), PADDING);
    while (ctx->filled != size - LENGTH_SIZE)
        append(ctx, 0, PADDING);
    /* The length in bits is the count of blocks above the nine or ten bits of `rest`. */
    append(ctx, (uint8_t)rest, PADDING);
    for (size_t i = 0; i < LENGTH_SIZE - 1; i++) {
        rest = rest >> 8 | (size_t)ctx->state.blocks[i] << (size == NARROW ? 1 : 2);
        append(ctx, (uint8_t)rest, PADDING);
    }
    for (size_t i = 0; i < size; i++)
        append(ctx, 0, OUTPUT);
    cs_copy(digest, ctx->state.h + size - ctx->digest_size, ctx->digest_size);
    cs_wipe(ctx, sizeof *ctx);
}

void cs_kupyna_final(cs_kupyna *ctx, uint8_t *digest)
{
    cs_kupyna_final_bits(ctx, digest, 0, 0);
}

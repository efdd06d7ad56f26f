#include "bs_kalyna.h"

#include "bs_call.h"
#include "bs_kalyna_networks.h"

/* Every block size has the same two layouts, in which the columns lie side by side in a lane
 * and the row shift is a rotation. Distances below are in eighths of a block. */
enum { ROWS = 8, MAX_COLUMNS = 8 };

const size_t cs_bs_kalyna_context_size = sizeof(cs_bs_kalyna);

static void (*const sboxes[2][4])(word *, const word *) = {
    {kalyna_s0, kalyna_s1, kalyna_s2, kalyna_s3},
    {kalyna_inv_s0, kalyna_inv_s1, kalyna_inv_s2, kalyna_inv_s3},
};

/* In eighths: 8 / columns, without the division that a small processor does slowly. */
static unsigned column_width(size_t columns)
{
    return columns == 2 ? 4 : columns == 4 ? 2 : 1;
}

/* What is added to a column on the way in (end 0) or out (end 1). */
static uint64_t addend(const cs_bs_kalyna *ctx, size_t end, size_t column, bool decrypt)
{
    return decrypt ? -ctx->outer_keys[1 - end][column] : ctx->outer_keys[end][column];
}

/* A lone block is eight planes. Plane i has bit i of every byte: a row to a byte, in which each
 * column is repeated to fill its width. */

static void transpose_planes(uint64_t x[8])
{
    TRANSPOSE(x, 8, 8, uint64_t)
}

static void to_planes(uint64_t planes[8], const uint64_t *block, size_t columns)
{
    for (size_t i = 0; i < 8; i++)
        planes[i] = block[i * columns / 8];
    transpose_planes(planes);
}

static void from_planes(uint64_t *block, uint64_t planes[8], size_t columns)
{
    transpose_planes(planes);
    for (size_t j = 0; j < columns; j++)
        block[j] = planes[j * column_width(columns)];
}

static void xor_planes(uint64_t planes[8], const uint64_t key[8])
{
    for (size_t i = 0; i < 8; i++)
        planes[i] ^= key[i];
}

/* S-box r serves rows r and r + 4. A 64-bit lane takes a whole plane; a 32-bit lane takes just those rows. */
static cs_lane pack_rows(uint64_t plane, unsigned row)
{
    if (LANE_BITS == 64)
        return (cs_lane)plane;
    return (cs_lane)((plane >> 8 * row & 0xff) | (plane >> (8 * row + 24) & 0xff00));
}

static uint64_t unpack_rows(uint64_t lane, unsigned row)
{
    if (LANE_BITS == 64)
        return lane & UINT64_C(0xff000000ff) << 8 * row;
    return ((lane & 0xff) | (lane & 0xff00) << 24) << 8 * row;
}

static void lone_substitute(uint64_t planes[8], bool decrypt)
{
    word in[8], out[4][8];
    for (unsigned row = 0; row < 4; row++) {
        if (row == 0 || LANE_BITS == 32)
            for (size_t i = 0; i < 8; i++)
                in[i] = broadcast(pack_rows(planes[i], row));
        sboxes[decrypt][row](out[row], in);
    }
    for (size_t i = 0; i < 8; i++) {
        uint64_t plane = 0;
#pragma GCC unroll 4
        for (unsigned row = 0; row < 4; row++)
            plane |= unpack_rows(first_lane(out[row][i]), row);
        planes[i] = plane;
    }
}

/* Row r moves by r eighths, rounded down to whole columns: one step for each bit of r. */
static void lone_shift(uint64_t planes[8], size_t columns, bool decrypt)
{
    for (unsigned step = column_width(columns); step < 8; step *= 2) {
        unsigned left = decrypt ? 8 - step : step;
        uint64_t moved = step == 1 ? ~lower_halves(8) : step == 2 ? ~lower_halves(16) : ~lower_halves(32);
        uint64_t wrapped = moved & UINT64_C(0x0101010101010101) * ((1u << left) - 1);
        for (size_t i = 0; i < 8; i++) {
            uint64_t rotated = (planes[i] << left & (moved ^ wrapped)) | (planes[i] >> (8 - left) & wrapped);
            planes[i] = (planes[i] & ~moved) | rotated;
        }
    }
}

/* The matrix is circulant, so its first row, given every rotation of the rows, yields them all. */
static void lone_mix(uint64_t planes[8], bool decrypt)
{
    uint64_t rotated[64];
#pragma GCC unroll 8
    for (unsigned row = 0; row < ROWS; row++)
        for (size_t i = 0; i < 8; i++)
            rotated[8 * row + i] = planes[i] >> 8 * row | planes[i] << (-8 * row & 63);
    (decrypt ? kalyna_inv_mds_row : kalyna_mds_row)(planes, rotated);
}

static void lone_round(uint64_t planes[8], size_t columns)
{
    lone_shift(planes, columns, false);
    lone_substitute(planes, false);
    lone_mix(planes, false);
}

static NOINLINE void lone(const void *context, uint8_t *out, const uint8_t *in, bool decrypt)
{
    const cs_bs_kalyna *ctx = context;
    size_t columns = ctx->columns;
    uint64_t block[MAX_COLUMNS] = {0}, planes[8];
    for (size_t j = 0; j < columns; j++)
        block[j] = load64(in + 8 * j) + addend(ctx, 0, j, decrypt);
    to_planes(planes, block, columns);
    for (size_t round = 0; round < ctx->rounds; round++) {
        if (decrypt) {
            lone_mix(planes, true);
            lone_substitute(planes, true);
            lone_shift(planes, columns, true);
            xor_planes(planes, ctx->lone_keys[ctx->rounds - 1 - round]);
        } else {
            xor_planes(planes, ctx->lone_keys[round]);
            lone_round(planes, columns);
        }
    }
    from_planes(block, planes, columns);
    for (size_t j = 0; j < columns; j++)
        store64(out + 8 * j, block[j] + addend(ctx, 1, j, decrypt));
}

/* A batch is one slab of columns, so word 8r + i has bit i of row r. Each lane has the first
 * columns of its blocks in its lowest bits, then the second ones, and so on. */

static inline word rotate_lanes(word x, unsigned left)
{
    return x << left | x >> (LANE_BITS - left);
}

/* Encryption adds the key and then shifts the row; decryption undoes that. */
static inline void add_key_and_shift(word x[8], const cs_lane key[8], unsigned eighths, bool decrypt)
{
    unsigned left = eighths * (LANE_BITS / 8);
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++) {
        if (left == 0)
            x[i] ^= key[i];
        else if (decrypt)
            x[i] = rotate_lanes(x[i], LANE_BITS - left) ^ key[i];
        else
            x[i] = rotate_lanes(x[i] ^ key[i], left);
    }
}

static NOINLINE void batch_rounds(const cs_bs_kalyna *ctx, word state[64], bool decrypt)
{
    word other[64];
    unsigned whole_columns = -column_width(ctx->columns);
    for (size_t round = 0; round < ctx->rounds; round++) {
        const cs_lane *key = ctx->batch_keys[decrypt ? ctx->rounds - 1 - round : round];
        if (decrypt) {
            kalyna_inv_mds(other, state);
            for (unsigned row = 0; row < ROWS; row++) {
                sboxes[1][row % 4](state + 8 * row, other + 8 * row);
                add_key_and_shift(state + 8 * row, key + 8 * row, row & whole_columns, true);
            }
        } else {
            for (unsigned row = 0; row < ROWS; row++)
                add_key_and_shift(state + 8 * row, key + 8 * row, row & whole_columns, false);
            for (unsigned row = 0; row < ROWS; row++)
                sboxes[0][row % 4](other + 8 * row, state + 8 * row);
            kalyna_mds(state, other);
        }
    }
}

/* `columns` is a constant in each copy of this. */
static INLINE void batch_of(size_t columns, const cs_bs_kalyna *ctx, word state[64], uint8_t *out,
                            const uint8_t *in, size_t bytes, bool decrypt)
{
    size_t capacity = CS_WORD_BITS / columns, blocks = bytes / (8 * columns);
    uint64_t addends[2][MAX_COLUMNS];
    for (size_t j = 0; j < columns; j++) {
        addends[0][j] = addend(ctx, 0, j, decrypt);
        addends[1][j] = addend(ctx, 1, j, decrypt);
    }
    load_columns((cs_lane *)state, capacity, in, columns, blocks, addends[0]);
    transpose(state);
    batch_rounds(ctx, state, decrypt);
    transpose(state);
    store_columns((cs_lane *)state, capacity, out, columns, blocks, addends[1]);
}

static NOINLINE void batch(const void *context, uint8_t *out, const uint8_t *in, size_t bytes, bool decrypt)
{
    const cs_bs_kalyna *ctx = context;
    word state[64];
    if (bytes < SLAB_BYTES)
        clear(state, 64);
    if (ctx->columns == 2)
        batch_of(2, ctx, state, out, in, bytes, decrypt);
    else if (ctx->columns == 4)
        batch_of(4, ctx, state, out, in, bytes, decrypt);
    else
        batch_of(8, ctx, state, out, in, bytes, decrypt);
}

/* The key schedule, on lone blocks. */

static void add_columns(uint64_t *block, const uint64_t *other, size_t columns)
{
    for (size_t j = 0; j < columns; j++)
        block[j] += other[j];
}

static void round_on_columns(uint64_t *block, size_t columns)
{
    uint64_t planes[8];
    to_planes(planes, block, columns);
    lone_round(planes, columns);
    from_planes(block, planes, columns);
}

/* R(R(block + outer) ^ inner) + outer: the shape of both halves of the key schedule. */
static void schedule_rounds(uint64_t *block, const uint64_t *outer, const uint64_t *inner, size_t columns)
{
    add_columns(block, outer, columns);
    round_on_columns(block, columns);
    for (size_t j = 0; j < columns; j++)
        block[j] ^= inner[j];
    round_on_columns(block, columns);
    add_columns(block, outer, columns);
}

static void slice_key(cs_bs_kalyna *ctx, size_t round, const uint64_t *key)
{
    to_planes(ctx->lone_keys[round], key, ctx->columns);
    /* One lane of a batch in which every block is the key. */
    cs_lane *lanes = ctx->batch_keys[round];
    for (size_t i = 0; i < 64; i++)
        lanes[i] = (cs_lane)(key[i % LANE_BITS * ctx->columns / LANE_BITS] >> (i & -LANE_BITS));
    TRANSPOSE(lanes, 64, LANE_BITS, cs_lane)
}

static WIPED void expand_key(cs_bs_kalyna *ctx, const uint8_t *key_bytes, size_t key_words)
{
    size_t columns = ctx->columns;
    uint64_t key[MAX_COLUMNS], kt[MAX_COLUMNS], q[MAX_COLUMNS], even[MAX_COLUMNS], odd[MAX_COLUMNS];
    for (size_t j = 0; j < MAX_COLUMNS; j++) {
        key[j] = j < key_words ? load64(key_bytes + 8 * j) : 0;
        kt[j] = 0;
    }
    slice_key(ctx, 0, kt); /* Still zero. */
    kt[0] = columns + key_words + 1;
    schedule_rounds(kt, key, key + key_words - columns, columns);
    round_on_columns(kt, columns);

    uint64_t constant = UINT64_C(0x0001000100010001);
    for (size_t round = 0; round <= ctx->rounds; round += 2, constant <<= 1) {
        size_t offset = key_words == columns ? round / 2 : round / 4 + (round % 4 == 2 ? columns : 0);
        for (size_t j = 0; j < columns; j++) {
            q[j] = kt[j] + constant;
            even[j] = key[(j + offset) & (key_words - 1)];
        }
        schedule_rounds(even, q, q, columns);
        if (round == 0 || round == ctx->rounds)
            for (size_t j = 0; j < columns; j++)
                ctx->outer_keys[round != 0][j] = even[j];
        else
            slice_key(ctx, round, even);
        if (round < ctx->rounds) {
            size_t skip = (2 * columns + 3) / 8, bits = (2 * columns + 3) % 8 * 8;
            for (size_t j = 0; j < columns; j++) {
                uint64_t low = even[(j + skip) & (columns - 1)], high = even[(j + skip + 1) & (columns - 1)];
                odd[j] = low >> bits | high << (64 - bits);
            }
            slice_key(ctx, round + 1, odd);
        }
    }
}

static const kernels kalyna = {
    .batch = batch,
    .lone = lone,
    .batch_bytes = SLAB_BYTES,
    .lone_blocks = 1,
    .batch_stack_words = 2 * 64 + SPILL_WORDS,
    .lone_stack_words = 5 * 8 + SPILL_WORDS,
};

int cs_bs_kalyna_init(cs_bs_kalyna *ctx, size_t block_size, const uint8_t *key, size_t key_size)
{
    if (block_size != 16 && block_size != 32 && block_size != 64)
        return -1;
    if (key_size != block_size && (key_size != 2 * block_size || key_size > 64))
        return -1;
    ctx->columns = block_size / 8;
    ctx->rounds = key_size == 16 ? 10 : key_size == 32 ? 14 : 18;
    CALL_AND_WIPE(expand_key(ctx, key, key_size / 8), kalyna.lone_stack_words);
    return 0;
}

void cs_bs_kalyna_encrypt(const cs_bs_kalyna *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    transform(&kalyna, ctx, 8 * ctx->columns, out, in, blocks, false);
}

void cs_bs_kalyna_decrypt(const cs_bs_kalyna *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    transform(&kalyna, ctx, 8 * ctx->columns, out, in, blocks, true);
}

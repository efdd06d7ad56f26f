#include "lu_column.h"

int cs_lu_kalyna_init(cs_lu_kalyna *ctx, size_t block_size, const uint8_t *key, size_t key_size)
{
    cs_kalyna schedule;
    if (block_size != 16 || cs_kalyna_init(&schedule, block_size, key, key_size))
        return -1;
    ctx->rounds = schedule.rounds;
    for (size_t i = 0; i <= ctx->rounds; i++)
        cs_copy((uint8_t *)ctx->keys[i], schedule.round_keys[i], 16);
    cs_wipe(&schedule, sizeof schedule);
    return 0;
}

void cs_lu_kalyna_encrypt(const cs_lu_kalyna *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    for (; blocks > 0; blocks--, in += 16, out += 16) {
        uint64_t x[2];
        move_words(x, in, 16);
        uint64_t a = x[0] + ctx->keys[0][0], b = x[1] + ctx->keys[0][1];
        for (size_t i = 1;; i++) {
            uint64_t first = column((uint32_t)a, (uint32_t)(b >> 32));
            b = column((uint32_t)b, (uint32_t)(a >> 32));
            a = first;
            if (i == ctx->rounds)
                break;
            a ^= ctx->keys[i][0], b ^= ctx->keys[i][1];
        }
        x[0] = a + ctx->keys[ctx->rounds][0], x[1] = b + ctx->keys[ctx->rounds][1];
        move_words(out, x, 16);
    }
}

#include "lu_column.h"
#include "strumok.h"

#ifdef CS_TABLES
#define SCALED(which, byte) alphas[which][byte]
#else
#define SCALED(which, byte) (alphas[which][(byte) & 15] ^ alphas[which][16 + ((byte) >> 4)])
#endif

int cs_lu_strumok_init(cs_lu_strumok *ctx, const uint8_t *key, size_t key_size, const uint8_t iv[32])
{
    cs_strumok start;
    if (cs_strumok_init(&start, key, key_size, iv))
        return -1;
    cs_copy((uint8_t *)ctx, (const uint8_t *)&start.state, sizeof start.state);
    ctx->used = sizeof ctx->keystream;
    cs_wipe(&start, sizeof start);
    return 0;
}

/* Sixteen steps bring the register back to its place, so nothing is shifted. */
static void steps(cs_lu_strumok *restrict ctx, any_word *out, const any_word *in)
{
    uint64_t *s = ctx->s, r1 = ctx->r1, r2 = ctx->r2;
    EACH_IF_LARGE(i, 16) {
        uint64_t first = s[i], eleventh = s[(i + 11) % 16], thirteenth = s[(i + 13) % 16];
        uint64_t word = (s[(i + 15) % 16] + r1) ^ r2 ^ first, mixed = column((uint32_t)r1, (uint32_t)(r1 >> 32));
        out[2 * i] = in[2 * i] ^ (uint32_t)word, out[2 * i + 1] = in[2 * i + 1] ^ (uint32_t)(word >> 32);
        s[i] = first << 8 ^ SCALED(0, first >> 56) ^ eleventh >> 8 ^ SCALED(1, eleventh & 255) ^ thirteenth;
        r1 = r2 + thirteenth, r2 = mixed;
    }
    ctx->r1 = r1, ctx->r2 = r2;
}

void cs_lu_strumok_xor(cs_lu_strumok *ctx, uint8_t *out, const uint8_t *in, size_t size)
{
    enum { RUN = sizeof ctx->keystream };
    while (size > 0) {
        size_t done = 1;
        if (ctx->used == RUN && size >= RUN && ((uintptr_t)in | (uintptr_t)out) % 4 == 0) {
            steps(ctx, (any_word *)out, (const any_word *)in);
            done = RUN;
        } else {
            if (ctx->used == RUN) {
                uint32_t fresh[RUN / 4] = {0};
                steps(ctx, fresh, fresh);
                cs_copy((uint8_t *)ctx->keystream, (const uint8_t *)fresh, RUN);
                ctx->used = 0;
            }
            *out = *in ^ ((const uint8_t *)ctx->keystream)[ctx->used++];
        }
        in += done, out += done, size -= done;
    }
}

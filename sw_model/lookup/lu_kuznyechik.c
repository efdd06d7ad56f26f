#include "kuznyechik.h"
#include "lu_words.h"

int cs_lu_kuznyechik_init(cs_lu_kuznyechik *ctx, size_t block_size, const uint8_t *key, size_t key_size)
{
    return cs_kuznyechik_init((cs_kuznyechik *)ctx, block_size, key, key_size);
}

#ifdef CS_TABLES
static INLINE void substitute_and_mix(uint32_t x[4])
{
    uint32_t sum[4] = {0};
    EACH(byte, 16) {
        const uint32_t *image = ls[256 * byte + (x[byte / 4] >> 8 * (byte % 4) & 255)];
        EACH(i, 4)
            sum[i] ^= image[i];
    }
    EACH(i, 4)
        x[i] = sum[i];
}
#else
/* The register slides down a buffer. Its feedback is a palindrome but for the last byte, whose factor is 1. */
static INLINE void substitute_and_mix(uint32_t x[4])
{
    uint32_t words[8];
    uint8_t *bytes = (uint8_t *)words;
    EACH(byte, 16)
        bytes[16 + byte] = cs_pi[x[byte / 4] >> 8 * (byte % 4) & 255];
    _Pragma("GCC unroll 1") for (uint8_t *now = bytes + 16; now > bytes; now--) {
        uint8_t sum = now[15] ^ now[6] ^ now[8] ^ products[7][now[7]];
        EACH(i, 6)
            sum ^= products[i][now[i] ^ now[14 - i]];
        now[-1] = sum;
    }
    EACH(i, 4)
        x[i] = words[i];
}
#endif

void cs_lu_kuznyechik_encrypt(const cs_lu_kuznyechik *ctx, uint8_t *out, const uint8_t *in, size_t blocks)
{
    for (; blocks > 0; blocks--, in += 16, out += 16) {
        uint32_t block[4], x[4];
        move_words(block, in, 16);
        EACH(i, 4)
            x[i] = block[i] ^ ctx->keys[0][i];
        _Pragma("GCC unroll 1") for (size_t round = 1; round < 10; round++) {
            substitute_and_mix(x);
            EACH(i, 4)
                x[i] ^= ctx->keys[round][i];
        }
        EACH(i, 4)
            block[i] = x[i];
        move_words(out, block, 16);
    }
}

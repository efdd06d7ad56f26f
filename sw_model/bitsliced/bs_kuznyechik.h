/* Kuznyechik in constant time, with the interface of the reference's kuznyechik.h. */
#ifndef CS_BS_KUZNYECHIK_H
#define CS_BS_KUZNYECHIK_H

#include "bs_lane.h"

typedef struct {
    /* The round keys, sliced both ways. */
    uint32_t lone_keys[10][4];
    cs_lane batch_keys[10][128];
} cs_bs_kuznyechik;

extern const size_t cs_bs_kuznyechik_context_size;

/* Returns 0, or -1 unless the block has 16 bytes and the key 32. */
int cs_bs_kuznyechik_init(cs_bs_kuznyechik *ctx, size_t block_size, const uint8_t *key, size_t key_size);

/* Each block on its own. `out` may be `in`. */
void cs_bs_kuznyechik_encrypt(const cs_bs_kuznyechik *ctx, uint8_t *out, const uint8_t *in, size_t blocks);
void cs_bs_kuznyechik_decrypt(const cs_bs_kuznyechik *ctx, uint8_t *out, const uint8_t *in, size_t blocks);

#endif

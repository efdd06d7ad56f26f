/* Kuznyechik, the 128-bit cipher of GOST R 34.12-2015. The reference: table look-ups, so not constant-time. */
#ifndef CS_KUZNYECHIK_H
#define CS_KUZNYECHIK_H

#include "bytes.h"

typedef struct {
    uint8_t round_keys[10][16];
} cs_kuznyechik;

extern const size_t cs_kuznyechik_context_size;

/* Returns 0, or -1 unless the block has 16 bytes and the key 32. */
int cs_kuznyechik_init(cs_kuznyechik *ctx, size_t block_size, const uint8_t *key, size_t key_size);

/* Each block on its own. `out` may be `in`. */
void cs_kuznyechik_encrypt(const cs_kuznyechik *ctx, uint8_t *out, const uint8_t *in, size_t blocks);
void cs_kuznyechik_decrypt(const cs_kuznyechik *ctx, uint8_t *out, const uint8_t *in, size_t blocks);

/* The substitution that Streebog shares. */
extern const uint8_t cs_pi[256];
extern const uint8_t cs_pi_inverse[256];

#endif

/* The table-driven forms, with the interfaces of the reference's headers. */
#ifndef CS_LOOKUP_H
#define CS_LOOKUP_H

#include "bytes.h"

typedef struct {
    uint64_t keys[15][2];
    size_t rounds;
} cs_lu_kalyna;

/* Only with a 16-byte block. */
int cs_lu_kalyna_init(cs_lu_kalyna *ctx, size_t block_size, const uint8_t *key, size_t key_size);
void cs_lu_kalyna_encrypt(const cs_lu_kalyna *ctx, uint8_t *out, const uint8_t *in, size_t blocks);

typedef struct {
    uint32_t keys[10][4];
} cs_lu_kuznyechik;

int cs_lu_kuznyechik_init(cs_lu_kuznyechik *ctx, size_t block_size, const uint8_t *key, size_t key_size);
void cs_lu_kuznyechik_encrypt(const cs_lu_kuznyechik *ctx, uint8_t *out, const uint8_t *in, size_t blocks);

typedef struct {
    uint64_t s[16], r1, r2, keystream[16];
    size_t used;
} cs_lu_strumok;

int cs_lu_strumok_init(cs_lu_strumok *ctx, const uint8_t *key, size_t key_size, const uint8_t iv[32]);
void cs_lu_strumok_xor(cs_lu_strumok *ctx, uint8_t *out, const uint8_t *in, size_t size);

typedef struct {
    uint64_t h[8], length[8], sum[8], block[8];
    size_t filled, digest_size;
} cs_lu_streebog;

int cs_lu_streebog_init(cs_lu_streebog *ctx, size_t digest_size);
void cs_lu_streebog_update(cs_lu_streebog *ctx, const uint8_t *message, size_t size);
void cs_lu_streebog_final(cs_lu_streebog *ctx, uint8_t *digest);

#endif

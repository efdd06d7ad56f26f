/* Streebog in constant time, with the interface of the reference's streebog.h. */
#ifndef CS_CT_STREEBOG_H
#define CS_CT_STREEBOG_H

#include "bytes.h"

typedef struct {
    /* Sliced: bit 8i + j of plane b is bit b of byte i of word j. */
    uint64_t h[8], constants[12][8];
    /* Little-endian numbers. */
    uint64_t length[8], sum[8];
    uint8_t block[64];
    size_t filled, digest_size;
} cs_ct_streebog;

extern const size_t cs_ct_streebog_context_size;

/* Returns 0, or -1 unless the digest has 32 or 64 bytes. */
int cs_ct_streebog_init(cs_ct_streebog *ctx, size_t digest_size);
void cs_ct_streebog_update(cs_ct_streebog *ctx, const uint8_t *message, size_t size);
/* Writes the digest and wipes the context. */
void cs_ct_streebog_final(cs_ct_streebog *ctx, uint8_t *digest);

#endif

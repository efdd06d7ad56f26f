/* Streebog, the hash of GOST R 34.11-2012. The reference: table look-ups, so not constant-time.
 * Messages and digests are in memory order, the reverse of how the standard prints them. */
#ifndef CS_STREEBOG_H
#define CS_STREEBOG_H

#include "bytes.h"

/* The standard's h, N, Sigma and m, as little-endian numbers, and how many bytes of m are message. */
typedef struct {
    uint8_t h[64], length[64], sum[64], block[64], size;
} cs_streebog_state;

typedef struct {
    cs_streebog_state state;
    size_t filled;
    size_t digest_size;
} cs_streebog;

extern const size_t cs_streebog_context_size;

/* Returns 0, or -1 unless the digest has 32 or 64 bytes. */
int cs_streebog_init(cs_streebog *ctx, size_t digest_size);
void cs_streebog_update(cs_streebog *ctx, const uint8_t *message, size_t size);
/* Writes the digest and wipes the context. */
void cs_streebog_final(cs_streebog *ctx, uint8_t *digest);

extern const uint64_t cs_streebog_matrix[64];
extern const uint8_t cs_streebog_constants[12][64];

#endif

/* Magma (GOST R 34.12-2015) and GOST 28147-89: one cipher, read big-endian with fixed S-boxes, or
 * little-endian with any. The reference: table look-ups, so not constant-time. */
#ifndef CS_MAGMA_H
#define CS_MAGMA_H

#include "bytes.h"

typedef struct {
    uint32_t key[8];
    uint8_t sbox[8][16];
    size_t big_endian;
} cs_magma;

typedef cs_magma cs_gost28147;

extern const size_t cs_magma_context_size, cs_gost28147_context_size;

/* Returns 0, or -1 unless the block has 8 bytes and the key 32. */
int cs_magma_init(cs_magma *ctx, size_t block_size, const uint8_t *key, size_t key_size);

/* Each block on its own. `out` may be `in`. */
void cs_magma_encrypt(const cs_magma *ctx, uint8_t *out, const uint8_t *in, size_t blocks);
void cs_magma_decrypt(const cs_magma *ctx, uint8_t *out, const uint8_t *in, size_t blocks);

/* `rows` is the S-box set as a packed key element: eight rows of 16 nibbles, the high one of each byte first.
 * Row 0 substitutes a word's lowest nibble. Returns 0, or -1 unless the key has 32 bytes. */
int cs_gost28147_init(cs_gost28147 *ctx, const uint8_t rows[64], const uint8_t *key, size_t key_size);
void cs_gost28147_encrypt(const cs_gost28147 *ctx, uint8_t *out, const uint8_t *in, size_t blocks);
void cs_gost28147_decrypt(const cs_gost28147 *ctx, uint8_t *out, const uint8_t *in, size_t blocks);

#endif

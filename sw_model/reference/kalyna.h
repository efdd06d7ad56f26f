/* Kalyna, the block cipher of DSTU 7624:2014. The reference: table look-ups, so not constant-time. */
#ifndef CS_KALYNA_H
#define CS_KALYNA_H

#include "bytes.h"

typedef struct {
    uint8_t round_keys[19][64];
    size_t block_size;
    size_t rounds;
} cs_kalyna;

extern const size_t cs_kalyna_context_size;

/* Sizes are in bytes: 16/16, 16/32, 32/32, 32/64 or 64/64. Returns 0, or -1 for any other pair. */
int cs_kalyna_init(cs_kalyna *ctx, size_t block_size, const uint8_t *key, size_t key_size);

/* Each block on its own. `out` may be `in`. */
void cs_kalyna_encrypt(const cs_kalyna *ctx, uint8_t *out, const uint8_t *in, size_t blocks);
void cs_kalyna_decrypt(const cs_kalyna *ctx, uint8_t *out, const uint8_t *in, size_t blocks);

/* The parts that Strumok and Kupyna share. */
extern const uint8_t cs_kalyna_sbox[4][256];
extern const uint8_t cs_kalyna_sbox_inverse[4][256];
void cs_kalyna_round(uint8_t *state, size_t size);

#endif

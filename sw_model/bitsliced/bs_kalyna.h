/* Kalyna in constant time, with the interface of the reference's kalyna.h. */
#ifndef CS_BS_KALYNA_H
#define CS_BS_KALYNA_H

#include "bs_lane.h"

typedef struct {
    /* The first and last round keys, which are added; then those that are XORed, sliced both ways.
     * Entry 0 of these is zero, so that all rounds are alike. */
    uint64_t outer_keys[2][8];
    uint64_t lone_keys[18][8];
    cs_lane batch_keys[18][64];
    size_t columns;
    size_t rounds;
} cs_bs_kalyna;

extern const size_t cs_bs_kalyna_context_size;

/* Sizes are in bytes: 16/16, 16/32, 32/32, 32/64 or 64/64. Returns 0, or -1 for any other pair. */
int cs_bs_kalyna_init(cs_bs_kalyna *ctx, size_t block_size, const uint8_t *key, size_t key_size);

/* Each block on its own. `out` may be `in`. */
void cs_bs_kalyna_encrypt(const cs_bs_kalyna *ctx, uint8_t *out, const uint8_t *in, size_t blocks);
void cs_bs_kalyna_decrypt(const cs_bs_kalyna *ctx, uint8_t *out, const uint8_t *in, size_t blocks);

#endif

/* Kupyna, the hash of DSTU 7564:2014. The reference: table look-ups, so not constant-time. */
#ifndef CS_KUPYNA_H
#define CS_KUPYNA_H

#include "bytes.h"

/* The chaining value, the block, and how many whole blocks of message came before it. */
typedef struct {
    uint8_t h[128], block[128], blocks[11];
} cs_kupyna_state;

typedef struct {
    cs_kupyna_state state;
    size_t filled, block_size, digest_size;
} cs_kupyna;

extern const size_t cs_kupyna_context_size;

/* Returns 0, or -1 unless the digest has 1 to 64 bytes. */
int cs_kupyna_init(cs_kupyna *ctx, size_t digest_size);
void cs_kupyna_update(cs_kupyna *ctx, const uint8_t *message, size_t size);
/* Writes the digest and wipes the context. */
void cs_kupyna_final(cs_kupyna *ctx, uint8_t *digest);
/* The same, for a message that ends with the highest `bits` bits of `byte`, from 0 to 7. */
void cs_kupyna_final_bits(cs_kupyna *ctx, uint8_t *digest, size_t byte, size_t bits);

#endif

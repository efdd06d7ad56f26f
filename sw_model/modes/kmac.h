/* The KMAC of DSTU 7564:2014, over any Kupyna. It is unrelated to NIST's. */
#ifndef CS_KMAC_H
#define CS_KMAC_H

#include "hmac.h"

typedef struct {
    cs_hash hash;
    uint8_t inverted_key[CS_MAX_DIGEST];
    uint64_t length;
} cs_kmac;

extern const size_t cs_kmac_context_size;

/* Returns 0, or -1 unless the key and the digest both have 32, 48 or 64 bytes. */
int cs_kmac_init(cs_kmac *ctx, const cs_hash *hash, const uint8_t *key, size_t key_size);
void cs_kmac_update(cs_kmac *ctx, const uint8_t *message, size_t size);
/* Writes a tag of the digest's size, and wipes the context. */
void cs_kmac_final(cs_kmac *ctx, uint8_t *tag);
/* The same, for a message that ends with the highest `bits` bits of `byte`, from 0 to 7. */
void cs_kmac_final_bits(cs_kmac *ctx, uint8_t *tag, size_t byte, size_t bits);

#endif

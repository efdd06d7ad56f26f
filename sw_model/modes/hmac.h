/* HMAC (RFC 2104) over any hash. With Streebog it is that of RFC 7836. */
#ifndef CS_HMAC_H
#define CS_HMAC_H

#include "bytes.h"

enum { CS_MAX_HASH_BLOCK = 168, CS_MAX_DIGEST = 64 };

typedef struct {
    void *context;
    size_t block_size, digest_size;
    int (*init)(void *context, size_t digest_size);
    void (*update)(void *context, const uint8_t *message, size_t size);
    void (*final)(void *context, uint8_t *digest);
} cs_hash;

typedef struct {
    cs_hash hash;
    uint8_t key[CS_MAX_HASH_BLOCK];
} cs_hmac;

extern const size_t cs_hmac_context_size;

/* The key may have any size. Returns 0, or -1 if the hash refuses its sizes or they exceed the limits. */
int cs_hmac_init(cs_hmac *ctx, const cs_hash *hash, const uint8_t *key, size_t key_size);
void cs_hmac_update(cs_hmac *ctx, const uint8_t *message, size_t size);
/* Writes a tag of the digest's size, and wipes the context. */
void cs_hmac_final(cs_hmac *ctx, uint8_t *tag);

#endif

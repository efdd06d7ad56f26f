#include "hmac.h"

enum { INNER = 0x36, OUTER = 0x5c };

const size_t cs_hmac_context_size = sizeof(cs_hmac);

static void start_with_key(cs_hmac *ctx, uint8_t change)
{
    const cs_hash *hash = &ctx->hash;
    for (size_t i = 0; i < sizeof ctx->key; i++)
        ctx->key[i] ^= change;
    hash->init(hash->context, hash->digest_size);
    hash->update(hash->context, ctx->key, hash->block_size);
}

int cs_hmac_init(cs_hmac *ctx, const cs_hash *hash, const uint8_t *key, size_t key_size)
{
    if (hash->block_size > CS_MAX_HASH_BLOCK || hash->digest_size > CS_MAX_DIGEST
        || hash->init(hash->context, hash->digest_size))
        return -1;
    ctx->hash = *hash;
    cs_wipe(ctx->key, sizeof ctx->key);
    if (key_size > hash->block_size) {
        hash->update(hash->context, key, key_size);
        hash->final(hash->context, ctx->key);
    } else {
        cs_copy(ctx->key, key, key_size);
    }
    start_with_key(ctx, INNER);
    return 0;
}

void cs_hmac_update(cs_hmac *ctx, const uint8_t *message, size_t size)
{
    ctx->hash.update(ctx->hash.context, message, size);
}

void cs_hmac_final(cs_hmac *ctx, uint8_t *tag)
{
    const cs_hash *hash = &ctx->hash;
    hash->final(hash->context, tag);
    start_with_key(ctx, INNER ^ OUTER);
    hash->update(hash->context, tag, hash->digest_size);
    hash->final(hash->context, tag);
    cs_wipe(ctx, sizeof *ctx);
}

#include "kmac.h"

enum { LENGTH_SIZE = 12 };

const size_t cs_kmac_context_size = sizeof(cs_kmac);

/* Kupyna's padding, for what has been given since the last and the highest `bits` bits of `byte`. */
static void pad(cs_kmac *ctx, size_t byte, size_t bits)
{
    uint8_t padding[CS_MAX_HASH_BLOCK + LENGTH_SIZE] = {(uint8_t)((byte & 0xff00u >> bits) | 0x80u >> bits)};
    size_t block = ctx->hash.block_size, size = 1 + (size_t)(-(ctx->length + 1 + LENGTH_SIZE) & (block - 1));
    cs_store64_le(padding + size, ctx->length << 3 | bits);
    padding[size + 8] = (uint8_t)(ctx->length >> 61);
    ctx->hash.update(ctx->hash.context, padding, size + LENGTH_SIZE);
    ctx->length = 0;
}

int cs_kmac_init(cs_kmac *ctx, const cs_hash *hash, const uint8_t *key, size_t key_size)
{
    if (key_size != hash->digest_size || (key_size != 32 && key_size != 48 && key_size != 64)
        || hash->block_size != (key_size == 32 ? 64u : 128u) || hash->init(hash->context, key_size))
        return -1;
    ctx->hash = *hash;
    ctx->length = 0;
    for (size_t i = 0; i < key_size; i++)
        ctx->inverted_key[i] = (uint8_t)~key[i];
    cs_kmac_update(ctx, key, key_size);
    pad(ctx, 0, 0);
    return 0;
}

void cs_kmac_update(cs_kmac *ctx, const uint8_t *message, size_t size)
{
    ctx->hash.update(ctx->hash.context, message, size);
    ctx->length += size;
}

void cs_kmac_final(cs_kmac *ctx, uint8_t *tag)
{
    cs_kmac_final_bits(ctx, tag, 0, 0);
}

void cs_kmac_final_bits(cs_kmac *ctx, uint8_t *tag, size_t byte, size_t bits)
{
    pad(ctx, byte, bits);
    ctx->hash.update(ctx->hash.context, ctx->inverted_key, ctx->hash.digest_size);
    ctx->hash.final(ctx->hash.context, tag);
    cs_wipe(ctx, sizeof *ctx);
}

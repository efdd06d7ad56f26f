/* MGM (RFC 9058). `pass.counter` is Y and `pass.factor` is Z. */
#include "parts.h"

/* Both lengths together, in bits, fit in half a block. */
static bool fits(const cs_mode *ctx, uint64_t aad_size, uint64_t text_size)
{
    return (aad_size | text_size | (aad_size + text_size)) >> (4 * ctx->cipher.block_size - 3) == 0;
}

static cs_status start(cs_mode *ctx)
{
    size_t block = ctx->cipher.block_size;
    if (block > 16)
        return CS_BAD_CIPHER;
    if (ctx->params.iv_size != block)
        return CS_BAD_IV_SIZE;
    if (ctx->iv[0] & 0x80)
        return CS_BAD_NONCE;
    if (ctx->params.tag_size < 4)
        return CS_BAD_TAG_SIZE;
    ctx->cipher.encrypt(ctx->cipher.context, ctx->pass.counter, ctx->iv, 1);
    cs_copy(ctx->pass.factor, ctx->iv, block);
    ctx->pass.factor[0] |= 0x80;
    cs_encrypt_block(ctx, ctx->pass.factor);
    return CS_OK;
}

static void hash(cs_mode *ctx, uint8_t *data, size_t size)
{
    size_t block = ctx->cipher.block_size;
    uint8_t *factors = ctx->pass.stream;
    size += cs_padding(data + size, size, block, 1);
    cs_count(factors, size / block, ctx->pass.factor, block, 0, CS_BIG);
    ctx->cipher.encrypt(ctx->cipher.context, factors, factors, size / block);
    for (size_t done = 0; done < size; done += block) {
        cs_multiply(factors + done, data + done, block, CS_BIG);
        cs_xor_into(ctx->pass.sum, factors + done, block);
    }
}

static void process(cs_mode *ctx, uint8_t *text, size_t size)
{
    if (ctx->params.decrypt)
        hash(ctx, text, size);
    if (!ctx->withholding)
        cs_counter_xor(ctx, text, size, CS_BIG);
    if (!ctx->params.decrypt)
        hash(ctx, text, size);
}

static cs_status finish(cs_mode *ctx, uint8_t *text, size_t size)
{
    size_t half = ctx->cipher.block_size / 2;
    uint8_t *lengths = ctx->pass.chain;
    process(ctx, text, size);
    cs_store(lengths, half, 8 * ctx->pass.aad_size, CS_BIG);
    cs_store(lengths + half, half, 8 * ctx->pass.text_size, CS_BIG);
    hash(ctx, lengths, 2 * half);
    cs_encrypt_block(ctx, ctx->pass.sum);
    return ctx->pass.aad_size || ctx->pass.text_size ? CS_OK : CS_TOO_SHORT;
}

const cs_mode_type cs_mgm = {
    .kind = CS_AEAD, .start = start, .fits = fits, .absorb = hash, .process = process, .finish = finish};

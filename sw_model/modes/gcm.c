/* Kalyna's GCM and GMAC. `pass.factor` is H. */
#include "parts.h"

/* Lengths are counted in 64 bits. */
static bool fits(const cs_mode *ctx, uint64_t aad_size, uint64_t text_size)
{
    (void)ctx;
    return (aad_size | text_size) >> 61 == 0;
}

static cs_status start_hash(cs_mode *ctx)
{
    if (ctx->cipher.block_size < 16)
        return CS_BAD_CIPHER;
    cs_encrypt_block(ctx, ctx->pass.factor);
    return ctx->params.tag_size < 8 ? CS_BAD_TAG_SIZE : CS_OK;
}

static void hash(cs_mode *ctx, uint8_t *data, size_t size)
{
    size_t block = ctx->cipher.block_size;
    size = cs_fill(data, size, block, 0);
    for (size_t done = 0; done < size; done += block) {
        cs_xor_into(ctx->pass.sum, data + done, block);
        cs_multiply(ctx->pass.sum, ctx->pass.factor, block, CS_LITTLE);
    }
}

static cs_status make_tag(cs_mode *ctx, uint64_t aad_bits, uint64_t text_bits)
{
    size_t half = ctx->cipher.block_size / 2;
    cs_store(ctx->pass.stream, half, aad_bits, CS_LITTLE);
    cs_store(ctx->pass.stream + half, half, text_bits, CS_LITTLE);
    cs_chain_blocks(ctx, ctx->pass.stream, 2 * half);
    return aad_bits || text_bits ? CS_OK : CS_TOO_SHORT;
}

static cs_status gcm_start(cs_mode *ctx)
{
    cs_status status = start_hash(ctx);
    return status ? status : cs_dstu_counter_start(ctx);
}

static void gcm_process(cs_mode *ctx, uint8_t *text, size_t size)
{
    if (ctx->params.decrypt)
        hash(ctx, text, size);
    if (!ctx->withholding)
        cs_counter_xor(ctx, text, size, CS_LITTLE);
    if (!ctx->params.decrypt)
        hash(ctx, text, size);
}

static cs_status gcm_finish(cs_mode *ctx, uint8_t *text, size_t size)
{
    gcm_process(ctx, text, size);
    return make_tag(ctx, 8 * ctx->pass.aad_size, 8 * ctx->pass.text_size);
}

const cs_mode_type cs_gcm = {
    .kind = CS_AEAD, .start = gcm_start, .fits = fits, .absorb = hash, .process = gcm_process, .finish = gcm_finish};

static cs_status gmac_start(cs_mode *ctx)
{
    return ctx->params.iv_size ? CS_BAD_IV_SIZE : start_hash(ctx);
}

static cs_status gmac_finish(cs_mode *ctx, uint8_t *last, size_t size)
{
    if (size == 0)
        return CS_TOO_SHORT;
    hash(ctx, last, cs_fill(last, size, ctx->cipher.block_size, ctx->params.spare_bits));
    return make_tag(ctx, 8 * ctx->pass.text_size - ctx->params.spare_bits, 0);
}

const cs_mode_type cs_gmac = {
    .kind = CS_MAC, .held_bytes = 1, .start = gmac_start, .fits = fits, .process = hash, .finish = gmac_finish};

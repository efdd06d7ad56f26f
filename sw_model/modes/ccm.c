/* Kalyna's CCM. */
#include "parts.h"

static cs_status start(cs_mode *ctx)
{
    const cs_params *params = &ctx->params;
    size_t block = ctx->cipher.block_size, nb = params->nb, tag = params->tag_size;
    if (tag != 8 && tag % 16)
        return CS_BAD_TAG_SIZE;
    if (nb < 1 || nb > 8)
        return CS_BAD_NB;
    if (params->text_size == 0)
        return CS_TOO_SHORT;
    if (nb < 8 && (params->aad_size | params->text_size) >> 8 * nb)
        return CS_TOO_LONG;
    cs_status status = cs_dstu_counter_start(ctx);
    if (status)
        return status;

    uint8_t *first = ctx->pass.sum;
    cs_copy(first, ctx->iv, block - nb - 1);
    cs_store(first + block - nb - 1, nb, params->text_size, CS_LITTLE);
    first[block - 1] = (uint8_t)((params->aad_size ? 0x80 : 0) + 16 * (2 + tag / 16) + nb - 1);
    cs_encrypt_block(ctx, first);

    /* The length and zeros come first, so that the associated data ends on a block's end. */
    if (params->aad_size) {
        cs_store(ctx->pass.work, nb, params->aad_size, CS_LITTLE);
        ctx->pass.held = nb + (size_t)(0 - params->aad_size - nb) % block;
    }
    return CS_OK;
}

static void chain(cs_mode *ctx, uint8_t *data, size_t size)
{
    cs_chain_blocks(ctx, data, cs_fill(data, size, ctx->cipher.block_size, 0));
}

static void process(cs_mode *ctx, uint8_t *text, size_t size)
{
    if (!ctx->params.decrypt)
        chain(ctx, text, size);
    cs_counter_xor(ctx, text, size, CS_LITTLE);
    if (ctx->params.decrypt)
        chain(ctx, text, size);
}

static cs_status finish(cs_mode *ctx, uint8_t *text, size_t size)
{
    if (ctx->pass.aad_size != ctx->params.aad_size || ctx->pass.text_size != ctx->params.text_size)
        return CS_WRONG_LENGTH;
    /* The tag's mask follows the text's keystream directly, even in mid-block. */
    uint8_t *keystream = ctx->pass.chain;
    cs_counter_xor(ctx, keystream, size + ctx->params.tag_size, CS_LITTLE);
    if (!ctx->params.decrypt)
        chain(ctx, text, size);
    cs_xor_into(text, keystream, size);
    if (ctx->params.decrypt)
        chain(ctx, text, size);
    cs_xor_into(ctx->pass.sum, keystream + size, ctx->params.tag_size);
    return CS_OK;
}

const cs_mode_type cs_ccm = {
    .kind = CS_AEAD, .start = start, .absorb = chain, .process = process, .finish = finish};

/* The CBC MACs: Kalyna's CMAC, and the MAC of GOST R 34.13. They differ in what masks the last block. */
#include "parts.h"

void cs_chain_blocks(cs_mode *ctx, uint8_t *data, size_t size)
{
    for (size_t done = 0; done < size; done += ctx->cipher.block_size) {
        cs_xor_into(ctx->pass.sum, data + done, ctx->cipher.block_size);
        cs_encrypt_block(ctx, ctx->pass.sum);
    }
}

static cs_status gost_start(cs_mode *ctx)
{
    return ctx->params.iv_size ? CS_BAD_IV_SIZE : CS_OK;
}

static cs_status dstu_start(cs_mode *ctx)
{
    return ctx->params.tag_size < 8 ? CS_BAD_TAG_SIZE : gost_start(ctx);
}

static cs_status mask_and_chain(cs_mode *ctx, uint8_t *last)
{
    cs_xor_into(last, ctx->pass.factor, ctx->cipher.block_size);
    cs_chain_blocks(ctx, last, ctx->cipher.block_size);
    return CS_OK;
}

static cs_status dstu_finish(cs_mode *ctx, uint8_t *last, size_t size)
{
    if (size == 0)
        return CS_TOO_SHORT;
    ctx->pass.factor[0] = size < ctx->cipher.block_size || ctx->params.spare_bits;
    cs_encrypt_block(ctx, ctx->pass.factor);
    cs_fill(last, size, ctx->cipher.block_size, ctx->params.spare_bits);
    return mask_and_chain(ctx, last);
}

static cs_status gost_finish(cs_mode *ctx, uint8_t *last, size_t size)
{
    size_t block = ctx->cipher.block_size;
    cs_encrypt_block(ctx, ctx->pass.factor);
    cs_double(ctx->pass.factor, block, CS_BIG);
    if (size < block) {
        cs_double(ctx->pass.factor, block, CS_BIG);
        cs_padding(last + size, size, block, 2);
    }
    return mask_and_chain(ctx, last);
}

const cs_mode_type cs_dstu_cmac = {
    .kind = CS_MAC, .held_bytes = 1, .start = dstu_start, .process = cs_chain_blocks, .finish = dstu_finish};
const cs_mode_type cs_gost_cmac = {
    .kind = CS_MAC, .held_bytes = 1, .start = gost_start, .process = cs_chain_blocks, .finish = gost_finish};

/* Kalyna's XTS. `pass.counter` is the tweak of the block before. */
#include "parts.h"

static cs_status start(cs_mode *ctx)
{
    if (ctx->cipher.block_size < 16 || (ctx->params.decrypt && !ctx->cipher.decrypt))
        return CS_BAD_CIPHER;
    if (ctx->params.iv_size != ctx->cipher.block_size)
        return CS_BAD_IV_SIZE;
    ctx->cipher.encrypt(ctx->cipher.context, ctx->pass.counter, ctx->iv, 1);
    return CS_OK;
}

static void make_tweaks(cs_mode *ctx, size_t size)
{
    size_t block = ctx->cipher.block_size;
    for (size_t done = 0; done < size; done += block) {
        cs_double(ctx->pass.counter, block, CS_LITTLE);
        cs_copy(ctx->pass.stream + done, ctx->pass.counter, block);
    }
}

static void tweaked(cs_mode *ctx, uint8_t *text, const uint8_t *tweaks, size_t size)
{
    cs_xor_into(text, tweaks, size);
    cs_cipher_blocks(ctx, text, size);
    cs_xor_into(text, tweaks, size);
}

static void process(cs_mode *ctx, uint8_t *text, size_t size)
{
    make_tweaks(ctx, size);
    tweaked(ctx, text, ctx->pass.stream, size);
}

/* Stealing is the same in both directions, but for the order of its two tweaks. */
static cs_status finish(cs_mode *ctx, uint8_t *text, size_t size)
{
    size_t block = ctx->cipher.block_size;
    if (size < block)
        return CS_TOO_SHORT;
    if (size == block) {
        process(ctx, text, size);
        return CS_OK;
    }
    make_tweaks(ctx, 2 * block);
    tweaked(ctx, text, ctx->pass.stream + block * ctx->params.decrypt, block);
    for (size_t i = 0; i < size - block; i++) {
        uint8_t stolen = text[i];
        text[i] = text[block + i];
        text[block + i] = stolen;
    }
    tweaked(ctx, text, ctx->pass.stream + block * !ctx->params.decrypt, block);
    return CS_OK;
}

const cs_mode_type cs_xts = {.held_blocks = 1, .start = start, .process = process, .finish = finish};

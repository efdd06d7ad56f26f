/* The calls that every mode has: their order, the buffering and the tag's check. */
#include "parts.h"

#if CS_BATCH < 64 || CS_BATCH % 64
#error "CS_BATCH must be a multiple of 64"
#endif

#ifdef CS_ONE_PASS
static const bool two_passes = false;
#else
static const bool two_passes = true;
#endif

const size_t cs_mode_context_size = sizeof(cs_mode);

static cs_status end_message(cs_mode *ctx, cs_status status)
{
    cs_wipe(ctx, sizeof *ctx);
    return status;
}

static cs_status start_pass(cs_mode *ctx)
{
    ctx->phase = ctx->type->kind == CS_AEAD ? CS_IN_AAD : CS_IN_TEXT;
    cs_status status = ctx->type->start(ctx);
    return status ? end_message(ctx, status) : CS_OK;
}

cs_status cs_mode_init(cs_mode *ctx, const cs_mode_type *type, const cs_cipher *cipher, const cs_params *params)
{
    size_t block = cipher->block_size;
    cs_wipe(ctx, sizeof *ctx);
    if (block < 8 || block > CS_MAX_BLOCK || block & (block - 1))
        return CS_BAD_CIPHER;
    if (params->iv_size > CS_MAX_IV)
        return CS_BAD_IV_SIZE;
    if (type->kind != CS_PLAIN && params->tag_size > block)
        return CS_BAD_TAG_SIZE;
    if (type->segmented && params->segment_size > block)
        return CS_BAD_SEGMENT;
    if (params->spare_bits > (type == &cs_gmac || type == &cs_dstu_cmac ? 7u : 0u))
        return CS_PARTIAL_BLOCK;

    ctx->type = type;
    ctx->cipher = *cipher;
    ctx->params = *params;
    ctx->params.iv = NULL;
    cs_copy(ctx->iv, params->iv, params->iv_size);
    if (!params->tag_size)
        ctx->params.tag_size = block;
    if (!params->segment_size || !type->segmented)
        ctx->params.segment_size = block;
    ctx->params.decrypt &= type->kind != CS_MAC;
    ctx->withholding = type->kind == CS_MAC || (type->kind == CS_AEAD && params->decrypt && two_passes);
    return start_pass(ctx);
}

/* Runs `step` on all the whole segments that the mode need not hold back, and keeps the rest.
 * While input is left the buffer keeps CS_MAX_HELD bytes, so output in place never overtakes it. */
static size_t feed(cs_mode *ctx, void (*step)(cs_mode *, uint8_t *, size_t), uint8_t *out, const uint8_t *in,
                   size_t size)
{
    size_t reserve = ctx->type->held_bytes + ctx->type->held_blocks * ctx->cipher.block_size, written = 0;
    uint8_t *work = ctx->pass.work;
    while (size > 0 || ctx->pass.held >= reserve + ctx->params.segment_size) {
        size_t taken = cs_min(size, sizeof ctx->pass.work - ctx->pass.held), held = ctx->pass.held + taken;
        if (taken > 0) {
            cs_copy(work + ctx->pass.held, in, taken);
            in += taken, size -= taken;
        }
        size_t ready = cs_min(held - cs_min(held, reserve), CS_BATCH);
        ready -= ready % ctx->params.segment_size;
        if (ready > 0)
            step(ctx, work, ready);
        if (out && !cs_failed(&ctx->cipher))
            cs_copy(out + written, work, ready), written += ready;
        ctx->pass.held = held - ready;
        cs_copy(work, work + ready, ctx->pass.held);
    }
    return written;
}

static bool grow(cs_mode *ctx, uint64_t *total, size_t size)
{
    *total += size;
    return *total >= size && (!ctx->type->fits || ctx->type->fits(ctx, ctx->pass.aad_size, ctx->pass.text_size));
}

cs_status cs_mode_aad(cs_mode *ctx, const uint8_t *aad, size_t size)
{
    if (ctx->phase != CS_IN_AAD)
        return end_message(ctx, CS_BAD_ORDER);
    if (!grow(ctx, &ctx->pass.aad_size, size))
        return end_message(ctx, CS_TOO_LONG);
    feed(ctx, ctx->type->absorb, NULL, aad, size);
    return CS_OK;
}

static bool enter_text(cs_mode *ctx)
{
    if (ctx->phase == CS_IN_AAD) {
        ctx->type->absorb(ctx, ctx->pass.work, ctx->pass.held);
        ctx->pass.held = 0;
        ctx->phase = CS_IN_TEXT;
    }
    return ctx->phase == CS_IN_TEXT;
}

cs_status cs_mode_update(cs_mode *ctx, uint8_t *out, size_t *written, const uint8_t *in, size_t size)
{
    *written = 0;
    if (!enter_text(ctx))
        return end_message(ctx, CS_BAD_ORDER);
    if (!grow(ctx, &ctx->pass.text_size, size))
        return end_message(ctx, CS_TOO_LONG);
    *written = feed(ctx, ctx->type->process, ctx->withholding ? NULL : out, in, size);
    return cs_failed(&ctx->cipher) ? end_message(ctx, CS_CIPHER_FAILED) : CS_OK;
}

static cs_status check_tag(const cs_mode *ctx, const uint8_t *tag)
{
    uint32_t differences = 0;
    for (size_t i = 0; i < ctx->params.tag_size; i++)
        differences |= (ctx->pass.sum[i] ^ tag[i]) | (ctx->releasing ? ctx->tag[i] ^ tag[i] : 0);
    uint32_t passed = cs_is_zero(differences);
    CS_DECLASSIFY(passed);
    return passed ? CS_OK : CS_BAD_TAG;
}

cs_status cs_mode_final(cs_mode *ctx, uint8_t *out, size_t *written, uint8_t *tag)
{
    *written = 0;
    if (!enter_text(ctx))
        return end_message(ctx, CS_BAD_ORDER);
    const cs_mode_type *type = ctx->type;
    cs_status status = CS_OK;
    if (type->finish)
        status = type->finish(ctx, ctx->pass.work, ctx->pass.held);
    else
        type->process(ctx, ctx->pass.work, ctx->pass.held);
    bool checks = type->kind == CS_AEAD && ctx->params.decrypt;
    if (cs_failed(&ctx->cipher))
        status = CS_CIPHER_FAILED;
    if (!status && checks)
        status = check_tag(ctx, tag);
    if (status)
        return end_message(ctx, status);

    if (checks && ctx->withholding) {
        cs_copy(ctx->tag, tag, ctx->params.tag_size);
        cs_wipe(&ctx->pass, sizeof ctx->pass);
        ctx->phase = CS_VERIFIED;
        return CS_OK;
    }
    if (type->kind != CS_PLAIN && !checks)
        cs_copy(tag, ctx->pass.sum, ctx->params.tag_size);
    if (!ctx->withholding)
        cs_copy(out, ctx->pass.work, *written = ctx->pass.held);
    return end_message(ctx, CS_OK);
}

cs_status cs_mode_second_pass(cs_mode *ctx)
{
    if (ctx->phase != CS_VERIFIED)
        return end_message(ctx, CS_UNVERIFIED);
    ctx->withholding = false;
    ctx->releasing = true;
    return start_pass(ctx);
}

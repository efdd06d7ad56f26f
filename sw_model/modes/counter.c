/* CTR of both standards, and CTR-ACPKM. */
#include "parts.h"

void cs_counter_xor(cs_mode *ctx, uint8_t *text, size_t size, cs_order order)
{
    size_t block = ctx->cipher.block_size, segment = ctx->params.segment_size;
    uint8_t *stream = ctx->pass.stream;
    while (size > 0) {
        size_t count = cs_min((size + segment - 1) / segment, CS_BATCH / block);
        cs_count(stream, count, ctx->pass.counter, block, order == CS_BIG ? block / 2 : 0, order);
        ctx->cipher.encrypt(ctx->cipher.context, stream, stream, count);
        size_t run = segment == block ? count * block : segment;
        for (size_t used = 0; used < count * block; used += run > block ? run : block) {
            size_t taken = cs_min(size, run);
            cs_xor_into(text, stream + used, taken);
            text += taken, size -= taken;
        }
    }
}

cs_status cs_dstu_counter_start(cs_mode *ctx)
{
    size_t block = ctx->cipher.block_size;
    if (block < 16)
        return CS_BAD_CIPHER;
    if (ctx->params.iv_size != block)
        return CS_BAD_IV_SIZE;
    ctx->cipher.encrypt(ctx->cipher.context, ctx->pass.counter, ctx->iv, 1);
    cs_count(ctx->pass.stream, 1, ctx->pass.counter, block, 0, CS_LITTLE);
    return CS_OK;
}

static void dstu_process(cs_mode *ctx, uint8_t *text, size_t size)
{
    cs_counter_xor(ctx, text, size, CS_LITTLE);
}

/* The counter has at least 64 bits, and a message has fewer bytes than that counts. */
const cs_mode_type cs_dstu_ctr = {.start = cs_dstu_counter_start, .process = dstu_process};

/* The counter stays in its half, so that no IV runs into another's keystream. ACPKM allows half as much. */
static bool gost_fits(const cs_mode *ctx, uint64_t aad_size, uint64_t text_size)
{
    (void)aad_size;
    size_t segment = ctx->params.segment_size;
    uint64_t last = UINT64_MAX >> (64 - 4 * ctx->cipher.block_size + (ctx->type == &cs_ctr_acpkm));
    uint64_t first = ctx->params.first_block;
    return first <= last && (text_size == 0 || (text_size - 1) / segment <= last - first);
}

static cs_status gost_start(cs_mode *ctx)
{
    size_t half = ctx->cipher.block_size / 2;
    if (half > 8)
        return CS_BAD_CIPHER;
    if (ctx->params.iv_size != half)
        return CS_BAD_IV_SIZE;
    cs_copy(ctx->pass.counter, ctx->iv, half);
    cs_store(ctx->pass.counter + half, half, ctx->params.first_block, CS_BIG);
    return gost_fits(ctx, 0, 0) ? CS_OK : CS_TOO_LONG;
}

static void gost_process(cs_mode *ctx, uint8_t *text, size_t size)
{
    cs_counter_xor(ctx, text, size, CS_BIG);
}

const cs_mode_type cs_gost_ctr = {
    .segmented = true, .start = gost_start, .fits = gost_fits, .process = gost_process};

static void next_key(cs_mode *ctx)
{
    const cs_cipher *cipher = &ctx->cipher;
    uint8_t *key = ctx->pass.stream;
    for (size_t i = 0; i < CS_ACPKM_KEY; i++)
        key[i] = (uint8_t)(0x80 + i);
    cipher->encrypt(cipher->context, key, key, CS_ACPKM_KEY / cipher->block_size);
    cipher->init(cipher->context, cipher->block_size, key, CS_ACPKM_KEY);
}

static cs_status acpkm_start(cs_mode *ctx)
{
    size_t block = ctx->cipher.block_size;
    uint64_t section = ctx->params.section_size, first = ctx->params.first_block;
    if (!ctx->cipher.init)
        return CS_BAD_CIPHER;
    if (section == 0 || section % block)
        return CS_BAD_SECTION;
    cs_status status = gost_start(ctx);
    for (uint64_t n = 0; !status && n < first / (section / block); n++)
        next_key(ctx);
    ctx->pass.section_left = section - first % (section / block) * block;
    return status;
}

static void acpkm_process(cs_mode *ctx, uint8_t *text, size_t size)
{
    while (size > 0) {
        if (ctx->pass.section_left == 0) {
            next_key(ctx);
            ctx->pass.section_left = ctx->params.section_size;
        }
        size_t taken = size < ctx->pass.section_left ? size : (size_t)ctx->pass.section_left;
        cs_counter_xor(ctx, text, taken, CS_BIG);
        text += taken, size -= taken, ctx->pass.section_left -= taken;
    }
}

const cs_mode_type cs_ctr_acpkm = {.start = acpkm_start, .fits = gost_fits, .process = acpkm_process};

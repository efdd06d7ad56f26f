/* ECB, CBC, OFB and CFB. `pass.chain` is GOST's register, as long as the IV; Kalyna's is one block. */
#include "parts.h"

static cs_status ecb_start(cs_mode *ctx)
{
    if (ctx->params.decrypt && !ctx->cipher.decrypt)
        return CS_BAD_CIPHER;
    return ctx->params.iv_size ? CS_BAD_IV_SIZE : CS_OK;
}

static void ecb_process(cs_mode *ctx, uint8_t *text, size_t size)
{
    cs_cipher_blocks(ctx, text, size);
}

static cs_status whole_blocks_only(cs_mode *ctx, uint8_t *text, size_t size)
{
    (void)ctx, (void)text;
    return size ? CS_PARTIAL_BLOCK : CS_OK;
}

const cs_mode_type cs_ecb = {.start = ecb_start, .process = ecb_process, .finish = whole_blocks_only};

static cs_status load_register(cs_mode *ctx)
{
    cs_copy(ctx->pass.chain, ctx->iv, ctx->params.iv_size);
    return ctx->params.iv_size < ctx->cipher.block_size ? CS_BAD_IV_SIZE : CS_OK;
}

static cs_status load_blocks(cs_mode *ctx)
{
    return ctx->params.iv_size % ctx->cipher.block_size ? CS_BAD_IV_SIZE : load_register(ctx);
}

static void shift_in(cs_mode *ctx, const uint8_t *data, size_t size)
{
    size_t length = ctx->params.iv_size, fresh = cs_min(size, length);
    cs_copy(ctx->pass.chain, ctx->pass.chain + fresh, length - fresh);
    cs_copy(ctx->pass.chain + length - fresh, data + size - fresh, fresh);
}

/* When decrypting, every register value is known at once: copies them for whole blocks of ciphertext. */
static void delayed_ciphertext(cs_mode *ctx, const uint8_t *text, size_t size)
{
    size_t older = cs_min(size, ctx->params.iv_size);
    cs_copy(ctx->pass.stream, ctx->pass.chain, older);
    cs_copy(ctx->pass.stream + older, text, size - older);
    shift_in(ctx, text, size);
}

static cs_status cbc_start(cs_mode *ctx)
{
    return ctx->params.decrypt && !ctx->cipher.decrypt ? CS_BAD_CIPHER : load_blocks(ctx);
}

static void cbc_process(cs_mode *ctx, uint8_t *text, size_t size)
{
    if (ctx->params.decrypt) {
        delayed_ciphertext(ctx, text, size);
        cs_cipher_blocks(ctx, text, size);
        cs_xor_into(text, ctx->pass.stream, size);
        return;
    }
    for (size_t taken; size > 0; text += taken, size -= taken) {
        taken = cs_min(size, ctx->params.iv_size);
        cs_xor_into(text, ctx->pass.chain, taken);
        cs_cipher_blocks(ctx, text, taken);
        shift_in(ctx, text, taken);
    }
}

const cs_mode_type cs_cbc = {.start = cbc_start, .process = cbc_process, .finish = whole_blocks_only};

static void ofb_process(cs_mode *ctx, uint8_t *text, size_t size)
{
    for (size_t taken; size > 0; text += taken, size -= taken) {
        taken = cs_min(size, ctx->params.segment_size);
        ctx->cipher.encrypt(ctx->cipher.context, ctx->pass.stream, ctx->pass.chain, 1);
        shift_in(ctx, ctx->pass.stream, ctx->cipher.block_size);
        cs_xor_into(text, ctx->pass.stream, taken);
    }
}

const cs_mode_type cs_ofb = {.segmented = true, .start = load_blocks, .process = ofb_process};

/* With segments of a block the two CFBs agree, and decrypt in parallel. Returns how much was done. */
static size_t cfb_decrypt_blocks(cs_mode *ctx, uint8_t *text, size_t size)
{
    size_t block = ctx->cipher.block_size;
    if (!ctx->params.decrypt || ctx->params.segment_size != block || size < block)
        return 0;
    delayed_ciphertext(ctx, text, size);
    ctx->cipher.encrypt(ctx->cipher.context, ctx->pass.stream, ctx->pass.stream, size / block);
    cs_xor_into(text, ctx->pass.stream, size);
    return size;
}

/* Kalyna uses the last bytes of the keystream, and keeps the others in its register. */
static void cfb_process(cs_mode *ctx, uint8_t *text, size_t size)
{
    size_t block = ctx->cipher.block_size;
    uint8_t *stream = ctx->pass.stream;
    for (size_t done = cfb_decrypt_blocks(ctx, text, size), taken; done < size; done += taken) {
        taken = cs_min(size - done, ctx->params.segment_size);
        size_t skipped = ctx->type == &cs_dstu_cfb ? block - taken : 0;
        ctx->cipher.encrypt(ctx->cipher.context, stream, ctx->pass.chain, 1);
        for (size_t i = 0; i < taken; i++) {
            uint8_t in = text[done + i], out = in ^ stream[skipped + i];
            text[done + i] = out;
            stream[skipped + i] = ctx->params.decrypt ? in : out;
        }
        shift_in(ctx, stream, skipped + taken);
    }
}

static cs_status dstu_cfb_start(cs_mode *ctx)
{
    size_t segment = ctx->params.segment_size;
    if (segment != 1 && (segment < 8 || segment & (segment - 1)))
        return CS_BAD_SEGMENT;
    return ctx->params.iv_size == ctx->cipher.block_size ? load_register(ctx) : CS_BAD_IV_SIZE;
}

const cs_mode_type cs_dstu_cfb = {.segmented = true, .start = dstu_cfb_start, .process = cfb_process};
const cs_mode_type cs_gost_cfb = {.segmented = true, .start = load_register, .process = cfb_process};

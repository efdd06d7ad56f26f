/* One algorithm on the processor, for benchmarks. FORM is its context's type, and starts its functions' names. */
#include "units.h"

#include FORM_HEADER

#define JOINED(a, b) a##b
#define JOIN(a, b) JOINED(a, b)
#define CALL(name, ...) JOIN(FORM, name)(&context, __VA_ARGS__)

static FORM context;

const size_t unit_context_size = sizeof context;

bool units_zeroize(void)
{
    cs_wipe(&context, sizeof context);
    return true;
}

cs_status unit_prepare(const unit *it, span key, span iv)
{
    (void)it, (void)key, (void)iv;
#if defined(IS_BLOCK_FIRST)
    return CALL(_init, it->block_size, key.bytes, key.size) ? CS_BAD_CIPHER : CS_OK;
#elif defined(IS_STREAM_FIRST)
    return iv.size != 32 || CALL(_init, key.bytes, key.size, iv.bytes) ? CS_BAD_CIPHER : CS_OK;
#else
    return CS_OK;
#endif
}

static void encrypt(const void *unused, uint8_t *out, const uint8_t *in, size_t blocks)
{
    (void)unused, (void)out, (void)in, (void)blocks;
#ifdef IS_BLOCK_FIRST
    CALL(_encrypt, out, in, blocks);
#endif
}

cs_cipher unit_cipher(const unit *it)
{
    return (cs_cipher){.block_size = it->block_size, .encrypt = encrypt};
}

cs_status unit_mode_update(cs_mode *mode, uint8_t *out, size_t *written, const uint8_t *in, size_t size)
{
    return cs_mode_update(mode, out, written, in, size);
}

cs_status unit_start(const unit *it, span iv, bool more)
{
    (void)it, (void)iv;
#ifdef IS_HASH_FIRST
    CALL(_init, it->digest_size);
#endif
    return more ? CS_BAD_CIPHER : CS_OK;
}

cs_status unit_update(const unit *it, uint8_t *out, size_t *written, const uint8_t *in, size_t size)
{
    (void)out, (void)in;
#if defined(IS_HASH_FIRST)
    CALL(_update, in, size);
#elif defined(IS_STREAM_FIRST)
    CALL(_xor, out, in, size);
#endif
    *written = it->kind == CS_KIND_STREAM ? size : 0;
    return CS_OK;
}

cs_status unit_final(const unit *it, uint8_t *out, size_t *written)
{
    (void)out;
#ifdef IS_HASH_FIRST
    CALL(_final, out);
#endif
    *written = it->digest_size;
    return CS_OK;
}

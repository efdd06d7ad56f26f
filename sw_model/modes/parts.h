/* What the modes share. */
#ifndef CS_PARTS_H
#define CS_PARTS_H

#include "mode.h"

/* Marks a verdict, which is about to be public. Constant-time checkers define it. */
#ifndef CS_DECLASSIFY
#define CS_DECLASSIFY(variable) (void)(variable)
#endif

/* mode.c gathers input into whole segments, and each mode works on them in place. */
struct cs_mode_type {
    enum { CS_PLAIN, CS_MAC, CS_AEAD } kind;
    bool segmented;
    /* `finish` gets less than a segment, beyond so many bytes and blocks that wait for it. */
    size_t held_bytes, held_blocks;
    cs_status (*start)(cs_mode *ctx);
    /* Null if there is no limit. */
    bool (*fits)(const cs_mode *ctx, uint64_t aad_size, uint64_t text_size);
    /* Only the last call can have a partial block, and there is room to fill it. */
    void (*absorb)(cs_mode *ctx, uint8_t *aad, size_t size);
    void (*process)(cs_mode *ctx, uint8_t *text, size_t size);
    /* Leaves any tag in `pass.sum`. Null is `process`. */
    cs_status (*finish)(cs_mode *ctx, uint8_t *text, size_t size);
};

static inline size_t cs_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline bool cs_failed(const cs_cipher *cipher)
{
    return cipher->failed && *cipher->failed;
}

static inline void cs_encrypt_block(const cs_mode *ctx, uint8_t *block)
{
    ctx->cipher.encrypt(ctx->cipher.context, block, block, 1);
}

/* Blocks in place, in the message's direction. */
static inline void cs_cipher_blocks(const cs_mode *ctx, uint8_t *data, size_t size)
{
    const cs_cipher *cipher = &ctx->cipher;
    (ctx->params.decrypt ? cipher->decrypt : cipher->encrypt)(cipher->context, data, data, size / cipher->block_size);
}

/* How a standard reads bytes as a number. */
typedef enum { CS_LITTLE, CS_BIG } cs_order;

/* numbers.c */
void cs_store(uint8_t *out, size_t size, uint64_t value, cs_order order);
/* Writes `count` successive values of a block whose half at `offset` counts, and leaves the next in it. */
void cs_count(uint8_t *out, size_t count, uint8_t *block, size_t block_size, size_t offset, cs_order order);
void cs_double(uint8_t *block, size_t size, cs_order order);
/* a = a * b in the field of their size. */
void cs_multiply(uint8_t *a, const uint8_t *b, size_t size, cs_order order);
/* 1 if `value`, which is below 2^31, is zero, and otherwise 0. */
uint32_t cs_is_zero(uint32_t value);

/* padding.c: completes a partial block with a 1 bit and zeros, and returns the new size. */
size_t cs_fill(uint8_t *data, size_t size, size_t block_size, size_t spare_bits);

/* counter.c: XORs in the keystream of `pass.counter`, whose lower half counts. */
void cs_counter_xor(cs_mode *ctx, uint8_t *text, size_t size, cs_order order);
cs_status cs_dstu_counter_start(cs_mode *ctx);

/* cmac.c: takes whole blocks into the CBC chain in `pass.sum`. */
void cs_chain_blocks(cs_mode *ctx, uint8_t *data, size_t size);

#endif

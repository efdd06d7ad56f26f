/* What every public call does around its cipher: splitting the blocks, and leaving no secret behind. */
#ifndef CS_BS_CALL_H
#define CS_BS_CALL_H

#include <stdbool.h>

#include "bs_word.h"

#if defined(__x86_64__) && __has_attribute(zero_call_used_regs)
#define WIPES_REGISTERS __attribute__((zero_call_used_regs("all")))
#else
#define WIPES_REGISTERS
#endif

/* The compiler spills secrets where C cannot name them, so this zeroes the stack that a finished call used.
 * That call must be NOINLINE, and have kept to `words` words and a margin for scalars and the compiler's own spills. */
static NOINLINE WIPES_REGISTERS void wipe_stack(size_t words)
{
    enum { MARGIN_BYTES = 2048, MARGIN_WORDS = 32 };
    words += MARGIN_BYTES / sizeof(word) + MARGIN_WORDS;
    word used[words];
    volatile word *cursor = used;
#pragma GCC unroll 8
    for (size_t i = 0; i < words; i++)
        cursor[i] = (word){0};
}

typedef struct {
    /* Up to `batch_bytes`, sliced across the blocks; the time is nearly the same however few they are. */
    void (*batch)(const void *ctx, uint8_t *out, const uint8_t *in, size_t bytes, bool decrypt);
    /* One block, sliced across its own bytes. */
    void (*lone)(const void *ctx, uint8_t *out, const uint8_t *in, bool decrypt);
    size_t batch_bytes;
    size_t lone_blocks; /* So many lone blocks are still quicker than a batch. */
    size_t batch_stack_words, lone_stack_words;
} kernels;

static inline void transform(const kernels *cipher, const void *ctx, size_t block_size, uint8_t *out,
                             const uint8_t *in, size_t blocks, bool decrypt)
{
    size_t done = 0, total = blocks * block_size;
    while (total - done > cipher->lone_blocks * block_size) {
        size_t bytes = total - done < cipher->batch_bytes ? total - done : cipher->batch_bytes;
        cipher->batch(ctx, out + done, in + done, bytes, decrypt);
        done += bytes;
    }
    size_t stack_words = done ? cipher->batch_stack_words : cipher->lone_stack_words;
    for (; done < total; done += block_size)
        cipher->lone(ctx, out + done, in + done, decrypt);
    wipe_stack(stack_words);
}

#endif

/* What every public call does around its cipher: splitting the blocks, and leaving no secret behind. */
#ifndef CS_BS_CALL_H
#define CS_BS_CALL_H

#include <stdbool.h>

#include "bs_word.h"

/* For a function that CALL_AND_WIPE calls. Where the compiler can, it also zeroes the registers on return. */
#if defined(__x86_64__) && __has_attribute(zero_call_used_regs)
#define WIPED NOINLINE __attribute__((zero_call_used_regs("all")))
#else
#define WIPED NOINLINE
#endif

static NOINLINE void wipe_stack(size_t words)
{
    word used[words];
    clear(used, words);
}

enum { GAP_WORDS = 256 / sizeof(word), MARGIN_WORDS = 2048 / sizeof(word) + 32 };
/* A word that is wider than the processor's vectors is lowered through copies on the stack. */
enum { COPIES = sizeof(word) > __BIGGEST_ALIGNMENT__ ? 2 : 1 };

/* The compiler leaves secrets where C cannot name them, so this zeroes the stack that `call` has used:
 * its `words`, and a margin for scalars and the compiler's own spills.
 * The call runs below a gap, because wipe_stack cannot reach the padding at the top of its own frame. */
#define CALL_AND_WIPE(call, words)                               \
    do {                                                         \
        {                                                        \
            size_t gap_words = GAP_WORDS;                        \
            __asm__("" : "+r"(gap_words));                       \
            word gap[gap_words];                                 \
            call;                                                \
            __asm__ volatile("" : : "r"(gap) : "memory");        \
        }                                                        \
        wipe_stack(GAP_WORDS + COPIES * (words) + MARGIN_WORDS); \
    } while (0)

typedef struct {
    /* Up to `batch_bytes`, sliced across the blocks; the time is nearly the same however few they are. */
    void (*batch)(const void *ctx, uint8_t *out, const uint8_t *in, size_t bytes, bool decrypt);
    /* One block, sliced across its own bytes. */
    void (*lone)(const void *ctx, uint8_t *out, const uint8_t *in, bool decrypt);
    size_t batch_bytes;
    size_t lone_blocks; /* So many lone blocks are still quicker than a batch. */
    size_t batch_stack_words, lone_stack_words;
} kernels;

static WIPED void split(const kernels *cipher, const void *ctx, size_t block_size, uint8_t *out,
                        const uint8_t *in, size_t total, bool decrypt)
{
    size_t done = 0;
    while (total - done > cipher->lone_blocks * block_size) {
        size_t bytes = total - done < cipher->batch_bytes ? total - done : cipher->batch_bytes;
        cipher->batch(ctx, out + done, in + done, bytes, decrypt);
        done += bytes;
    }
    for (; done < total; done += block_size)
        cipher->lone(ctx, out + done, in + done, decrypt);
}

static inline void transform(const kernels *cipher, const void *ctx, size_t block_size, uint8_t *out,
                             const uint8_t *in, size_t blocks, bool decrypt)
{
    CALL_AND_WIPE(split(cipher, ctx, block_size, out, in, blocks * block_size, decrypt),
                  blocks > cipher->lone_blocks ? cipher->batch_stack_words : cipher->lone_stack_words);
}

#endif

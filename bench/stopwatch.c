/* Timing with no Python between the clock and the work. Every function returns seconds. */
#define _POSIX_C_SOURCE 199309L
#include <stddef.h>
#include <stdint.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* One core cycle, as the time of one addition that waits for the one before. */
double cs_time_cycle(void)
{
    enum { STEPS = 40000, UNROLLED = 16 };
    size_t sum = 0, step = 1;
    /* Hiding both values stops the compiler, and the processor, from folding the additions. */
    __asm__ volatile("" : "+r"(step));
    double start = now();
    for (size_t i = 0; i < STEPS; i++) {
#pragma GCC unroll 16
        for (size_t j = 0; j < UNROLLED; j++) {
            sum += step;
            __asm__ volatile("" : "+r"(sum));
        }
    }
    return (now() - start) / (STEPS * UNROLLED);
}

typedef void transform(const void *ctx, uint8_t *out, const uint8_t *in, size_t blocks);

/* One call, as the mean of `calls`. It works in place, so each call waits for the one before. */
double cs_time_transform(transform *function, const void *ctx, uint8_t *data, size_t blocks, size_t calls)
{
    double start = now();
    for (size_t i = 0; i < calls; i++)
        function(ctx, data, data, blocks);
    return (now() - start) / (double)calls;
}

typedef int init(void *ctx, size_t block_size, const uint8_t *key, size_t key_size);

double cs_time_init(init *function, void *ctx, size_t block_size, const uint8_t *key, size_t key_size)
{
    enum { CALLS = 4 };
    double start = now();
    for (size_t i = 0; i < CALLS; i++)
        function(ctx, block_size, key, key_size);
    return (now() - start) / CALLS;
}

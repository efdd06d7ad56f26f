/* Drives one cipher from C: driver CHECK BLOCK_SIZE KEY_SIZE BLOCKS...
 * NAME is the stem of the names under test, such as cs_bs_kalyna; REFERENCE is that of the reference.
 * The test puts these definitions, and both headers, in front of this file. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef VALGRIND
#include <valgrind/memcheck.h>
#endif

#define PASTE(stem, verb) stem##_##verb
#define CALL(stem, verb) PASTE(stem, verb)

static size_t block_size, key_size, blocks;
static NAME *ctx;
static uint8_t *key, *in, *out;

static void fill(uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(rand() >> 8);
}

static void fail(const char *cause)
{
    printf("error: %s, on %zu blocks\n", cause, blocks);
    exit(1);
}

static void init(void)
{
    if (CALL(NAME, init)(ctx, block_size, key, key_size))
        fail("the sizes were refused");
}

static void encrypt_blocks(void)
{
    CALL(NAME, encrypt)(ctx, out, in, blocks);
}

static void decrypt_in_place(void)
{
    CALL(NAME, decrypt)(ctx, out, out, blocks);
}

static void check_results(void)
{
    REFERENCE reference;
    CALL(REFERENCE, init)(&reference, block_size, key, key_size);
    init();
    encrypt_blocks();
    for (size_t i = 0; i < blocks; i++) {
        uint8_t expected[64];
        CALL(REFERENCE, encrypt)(&reference, expected, in + i * block_size, 1);
        if (memcmp(expected, out + i * block_size, block_size))
            fail("encryption differs from the reference");
    }
    decrypt_in_place();
    if (memcmp(in, out, blocks * block_size))
        fail("decryption in place does not restore the input");
}

/* Valgrind reports every branch and address that depends on memory that is marked undefined. */
static void check_secrets(void)
{
#ifdef VALGRIND
    VALGRIND_MAKE_MEM_UNDEFINED(key, key_size);
    VALGRIND_MAKE_MEM_UNDEFINED(in, blocks * block_size);
    init();
    encrypt_blocks();
    decrypt_in_place();
#else
    fail("built without valgrind");
#endif
}

enum { STACK_BYTES = 1 << 18 };
static uint8_t stack[STACK_BYTES] __attribute__((aligned(4096))), residues[2][STACK_BYTES];
static void (*step)(void);

/* Runs on `stack`, and copies what lies below its own frame before anything else can run there. */
static void *keep_residue(void *residue)
{
    volatile uint8_t *below = stack;
    size_t size = (size_t)((uint8_t *)__builtin_frame_address(0) - stack);
    step();
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)residue)[i] = below[i];
    return NULL;
}

/* If two runs with different secrets leave the same stack, they left no secret on it. */
static void check_stack(void)
{
    void (*const steps[])(void) = {init, encrypt_blocks, decrypt_in_place};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, sizeof stack);
    for (size_t i = 0; i < 3; i++) {
        for (size_t run = 0; run < 2; run++) {
            fill(key, key_size);
            fill(in, blocks * block_size);
            init();
            encrypt_blocks();
            memset(stack, 0xa5, sizeof stack);
            pthread_t thread;
            step = steps[i];
            if (pthread_create(&thread, &attributes, keep_residue, residues[0]) || pthread_join(thread, NULL))
                fail("no thread");
            if (run == 0)
                memcpy(residues[1], residues[0], STACK_BYTES);
        }
        if (memcmp(residues[0], residues[1], STACK_BYTES))
            fail("a secret was left on the stack");
    }
}

int main(int argc, char **argv)
{
    void (*check)(void) = !strcmp(argv[1], "results") ? check_results
                          : !strcmp(argv[1], "stack") ? check_stack
                                                      : check_secrets;
    block_size = strtoul(argv[2], NULL, 10);
    key_size = strtoul(argv[3], NULL, 10);
    for (int i = 4; i < argc; i++) {
        blocks = strtoul(argv[i], NULL, 10);
        /* Each buffer starts at an odd address and ends where its allocation does. */
        ctx = malloc(sizeof *ctx);
        key = (uint8_t *)malloc(key_size + 1) + 1;
        in = (uint8_t *)malloc(blocks * block_size + 1) + 1;
        out = (uint8_t *)malloc(blocks * block_size + 1) + 1;
        fill(key, key_size);
        fill(in, blocks * block_size);
        check();
        free(ctx), free(key - 1), free(in - 1), free(out - 1);
    }
    printf("%d passed\n", argc - 4);
    return 0;
}

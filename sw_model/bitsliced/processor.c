/* The widest word, in bits, that this processor and its operating system support. */
int cs_bs_widest_word(void)
{
#if defined(__x86_64__) || defined(__i386__)
    if (__builtin_cpu_supports("avx512f"))
        return 512;
    if (__builtin_cpu_supports("avx2"))
        return 256;
#endif
#if defined(__SSE2__) || defined(__ARM_NEON)
    return 128;
#else
    return sizeof(void *) < 8 ? 32 : 64;
#endif
}

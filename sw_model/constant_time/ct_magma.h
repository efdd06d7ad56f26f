/* Magma's substitution in constant time, for magma.c. The compiler makes vectors of the lanes. */
enum { LANES = 8 };

/* Each bit of the input halves a table that has all eight S-boxes side by side, so every entry is read. */
static inline void substitute(const cs_magma *ctx, uint32_t words[LANES])
{
    uint32_t entries[16];
    for (size_t x = 0; x < 16; x++) {
        entries[x] = 0;
        for (size_t j = 0; j < 8; j++)
            entries[x] |= (uint32_t)ctx->sbox[j][x] << 4 * j;
    }
    for (size_t n = 0; n < LANES; n++) {
        uint32_t masks[4];
        for (unsigned bit = 0; bit < 4; bit++) {
            uint32_t ones = words[n] >> bit & 0x11111111;
            ones |= ones << 1;
            masks[bit] = ones | ones << 2;
        }
#define CHOOSE(bit, clear, set) ((clear) ^ (((clear) ^ (set)) & masks[bit]))
#define BY_BIT_0(i) CHOOSE(0, entries[i], entries[(i) + 1])
#define BY_BIT_1(i) CHOOSE(1, BY_BIT_0(i), BY_BIT_0((i) + 2))
#define BY_BIT_2(i) CHOOSE(2, BY_BIT_1(i), BY_BIT_1((i) + 4))
        words[n] = CHOOSE(3, BY_BIT_2(0), BY_BIT_2(8));
    }
}

/* When can a LUT over three wires and a new helper make a target?
 *
 * The three wires cut the inputs into eight cells. In each cell where the target is not constant, the
 * helper must be the target or its complement. So the unknowns are eight polarities, and two inputs that
 * the helper cannot tell apart tie two of them together. */
#ifndef POLARITY_H
#define POLARITY_H

#include "rewire.h"

/* A set of choices for the eight polarities is a truth table; this one is "cell c is complemented". */
static const truth COMPLEMENTED[8] = {
#define EVERY_WORD(word) {word, word, word, word}
    EVERY_WORD(0xaaaaaaaaaaaaaaaau), EVERY_WORD(0xccccccccccccccccu), EVERY_WORD(0xf0f0f0f0f0f0f0f0u),
    EVERY_WORD(0xff00ff00ff00ff00u), EVERY_WORD(0xffff0000ffff0000u), EVERY_WORD(0xffffffff00000000u),
#undef EVERY_WORD
    {0, UINT64_MAX, 0, UINT64_MAX},  {0, 0, UINT64_MAX, UINT64_MAX},
};

/* The choices that give the same helper value in cell a and in cell b, where the target `differs` or not. */
static inline truth agreeing(int a, int b, bool differs)
{
    return COMPLEMENTED[a] ^ COMPLEMENTED[b] ^ ((uint64_t)differs - 1);
}

static inline bool has_choice(truth choices, int choice) { return choices[choice / 64] >> choice % 64 & 1; }

/* One member of a set that is not empty. */
static inline int random_choice(uint64_t *random, truth choices)
{
    int choice = random_below(random, 256);
    while (!has_choice(choices, choice))
        choice = (choice + 1) % 256;
    return choice;
}

#endif

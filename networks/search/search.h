/* What the search exports to native.py, and what all of its parts share. */
#ifndef SEARCH_H
#define SEARCH_H

#include <stdbool.h>
#include <stdint.h>

enum op { OP_AND, OP_OR, OP_XOR, OP_NOT, OP_LUT, OP_MUX };
enum { MAX_WIRES = 16384, MAX_OUTPUTS = 128 };

typedef struct {
    int32_t op, table, count, args[4];
} node;

/* Wires are numbered as in network.py; nodes[w] drives wire w, so the first `inputs` are unused. */
typedef struct {
    int32_t inputs, wires, outputs;
    int32_t output[MAX_OUTPUTS];
    node nodes[MAX_WIRES];
} network;

typedef struct {
    uint64_t seed;
    int32_t moves, depth_limit;
    int32_t arity; /* The most wires that one node of a linear layer can XOR. */
    float temperature;
} schedule;

/* Each walks `state` on, and leaves in `best` the best network on the way. False if it does not fit. */
bool anneal_gates(network *state, network *best, const schedule *plan);
bool anneal_luts(network *state, network *best, const schedule *plan);
bool anneal_xors(network *state, network *best, const schedule *plan);
bool anneal_sums(network *state, network *best, const schedule *plan);

/* Leaves in `best` the layer with the sums shared that are worth it, and every sum as shallow as can be. */
bool share_xors(network *state, network *best, const schedule *plan);

/* A function of up to 8 inputs: bit n is its value on input n. */
typedef struct {
    uint64_t words[4];
} bits256;

/* The wires that a fit may use, oldest first. */
typedef struct {
    int32_t count;
    const bits256 *values;
    const int32_t *levels;
} pool;

/* A wanted wire: equal to `target` wherever `care` is set, and at most at level `depth`. */
typedef struct {
    bits256 target, care;
    int32_t depth;
    int32_t tried;  /* Every choice among the first `tried` wires is known to fail. */
    int32_t weight; /* Its share in a vote. */
} leaf;

/* The inputs of a LUT that is yet to be filled in. */
typedef struct {
    bits256 inputs[4];
} shape;

/* A chain of exactly `gates` gates for a leaf of up to 32 points: ops[i] joins wires[i] to the rest of
 * the chain, which ends in wires[gates]. Gives up after `effort` partial chains. */
bool fit_gates(const pool *from, const leaf *wanted, int gates, int effort, uint64_t seed, int32_t *ops,
               int32_t *wires);

/* Up to four wires that determine a leaf of up to 32 points. Some may repeat. */
bool fit_lut(const pool *from, const leaf *wanted, int32_t wires[4]);

/* A helper is a new LUT that, with three wires of the pool, determines a leaf. This finds the one that serves
 * the greatest weight of leaves, and returns the index of its shape, or -1. */
int elect_helper(const pool *from, const leaf *leaves, int leaf_count, const shape *shapes, int shape_count,
                 uint64_t seed, uint32_t *table);

/* SplitMix64 (Steele, Lea and Flood). */
static inline uint64_t random_word(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return z ^ z >> 31;
}

static inline int random_below(uint64_t *state, int bound)
{
    return (int)((random_word(state) >> 32) * (uint64_t)bound >> 32);
}

/* Strictly between 0 and 1. */
static inline float random_fraction(uint64_t *state)
{
    return ((float)(random_word(state) >> 41) + 0.5f) / (1 << 23);
}

static inline void shuffle(uint64_t *state, int32_t *items, int count)
{
    for (int i = count - 1; i > 0; i--) {
        int j = random_below(state, i + 1), item = items[i];
        items[i] = items[j];
        items[j] = item;
    }
}

static inline int max_int(int a, int b) { return a > b ? a : b; }
static inline int min_int(int a, int b) { return a < b ? a : b; }

/* The bits of `value` at the points of `care`, of which there are at most 32, packed together. */
static inline uint32_t gather(const bits256 *value, const bits256 *care)
{
    uint32_t packed = 0;
    int at = 0;
    for (int word = 0; word < 4; word++)
        for (uint64_t left = care->words[word]; left; left &= left - 1)
            packed |= (uint32_t)(value->words[word] >> __builtin_ctzll(left) & 1) << at++;
    return packed;
}

#endif

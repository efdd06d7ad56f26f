/* Annealing a table's network by resubstitution, whatever the basis.
 *
 * A move takes one node out, works out on which inputs its value matters, and lets the basis offer
 * other ways to make that value from the remaining wires. One offer wins, by a Boltzmann draw. */
#ifndef REWIRE_H
#define REWIRE_H

#include "search.h"

#ifdef __AVX__
#include <immintrin.h>
#endif

/* A bits256 in a vector register. */
typedef uint64_t truth __attribute__((vector_size(32)));

static inline bool disjoint(truth a, truth b)
{
#ifdef __AVX__
    return _mm256_testz_si256((__m256i)a, (__m256i)b);
#else
    truth both = a & b;
    return !(both[0] | both[1] | both[2] | both[3]);
#endif
}

static inline bool is_zero(truth a) { return disjoint(a, a); }

/* As an argument of a rewrite's top node: its helper. */
enum { HELPER = -1 };

/* What replaces a node: the wire top.args[0], the node `top`, or `top` over a new `helper`. */
typedef struct {
    int nodes;
    node top, helper;
} rewrite;

typedef struct {
    truth value[MAX_WIRES], flipped[MAX_WIRES];
    network net;
    int32_t level[MAX_WIRES], latest[MAX_WIRES], users[MAX_WIRES];
    bool downstream[MAX_WIRES];
    bool captive[MAX_WIRES]; /* Feeds a wide multiplexer, and so may feed nothing else. */
    int size, depth;
    schedule plan;
    float pin_cost;

    /* The move under way. */
    int wire, level_limit, divisor_count, offers;
    int32_t divisors[MAX_WIRES];
    truth care;
    rewrite winner;
    float winning_energy;

    node moved_nodes[MAX_WIRES];
    int32_t moved_to[MAX_WIRES];
} graph;

truth evaluate(const node *n, const truth *value);
void offer(graph *g, const rewrite *candidate);

/* `propose` calls offer(). A `pin_cost` above zero favours nodes with fewer arguments. */
bool anneal(network *state, network *best, const schedule *plan, void (*propose)(graph *), float pin_cost);

#endif

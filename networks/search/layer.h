/* A linear layer as a set of sums, each of any number of terms.
 *
 * Only outputs and sums with several users are kept; the tree that adds up a sum is left until the layer is
 * stored, so that the search need not walk through regroupings that change nothing. */
#ifndef LAYER_H
#define LAYER_H

#include "search.h"

enum { MAX_SUMS = 4096, MAX_LIST = 191, MAX_EDITS = 1 << 14 };

typedef struct {
    int16_t count, items[MAX_LIST];
} list;

typedef struct {
    int16_t sum, term;
} edit;

/* Sums are numbered like wires, the inputs first. An input or a free slot has no terms. */
typedef struct {
    list terms[MAX_SUMS], users[MAX_SUMS];
    int8_t level[MAX_SUMS];
    bool pinned[MAX_SUMS]; /* An input or an output. */
    int16_t free_slots[MAX_SUMS];
    int32_t output[MAX_OUTPUTS];
    int inputs, outputs, slots, free_count, arity, depth_limit;
    int size, pins; /* Nodes; and terms, less one for each sum. */

    /* The change under way. It is `broken` if it overflowed something, and must then be undone. */
    edit edits[MAX_EDITS];
    int edit_count;
    bool broken;
} layer;

static inline int nodes_for(const layer *l, int terms)
{
    return l->arity == 2 ? terms - !!terms : (terms + 1) / 3;
}

/* Terms fit under a level if their weights add up to no more than its own: Kraft's inequality. */
static inline uint64_t weight(const layer *l, int level) { return (uint64_t)1 << level * (l->arity / 2); }

static inline uint64_t total_weight(const layer *l, const list *terms)
{
    uint64_t total = 0;
    for (int i = 0; i < terms->count; i++)
        total += weight(l, l->level[terms->items[i]]);
    return total;
}

static inline int level_of(const layer *l, const list *terms)
{
    /* A lone term counts as two, so that levels rise along every path. */
    uint64_t total = total_weight(l, terms) + (terms->count == 1);
    return total < 2 ? 0 : (63 - __builtin_clzll(total - 1)) / (l->arity / 2) + 1;
}

static inline bool holds(const list *of, int item)
{
    for (int i = 0; i < of->count; i++)
        if (of->items[i] == item)
            return true;
    return false;
}

/* NULL if the network is too large or too deep, or memory is short. The caller frees it. */
layer *load_layer(const network *net, int arity, int depth_limit);
void store_layer(const layer *l, network *net);

/* These make up a change. Adding an identity (`other` and all of its terms) keeps the value of `sum`. */
void add_identity(layer *l, int sum, int other);
int new_sum(layer *l, const list *terms);
/* Write out, in their users, the sums that the change has left with nothing to share. */
void tidy(layer *l);

/* Either ends a change. If it is broken, too deep or a cycle, commit() undoes it and returns false. */
bool commit(layer *l);
void undo(layer *l);

#endif

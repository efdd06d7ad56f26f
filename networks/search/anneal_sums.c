/* Annealing a linear layer whose nodes are XORs of up to `arity` wires.
 *
 * A move writes out a term or two of one sum, and then gathers the terms up again in some other way: by
 * taking in another sum, even one whose parts partly cancel, or by sharing with it what both hold. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "layer.h"

enum { MAX_OPENED = 2, MAX_GATHERED = 4 };

/* The share of the energy that counts pins, not nodes: it rewards a step towards emptying a LUT. */
static const float PIN_SHARE = 0.3f;
/* A way to gather terms is taken if its change of energy, less up to NOISE, is under WORTHWHILE. */
static const float NOISE = 0.5f, WORTHWHILE = -0.3f;

typedef struct {
    layer *layer;
    schedule plan;
    float cost[2 * MAX_LIST + 2]; /* Of a sum, by the number of its terms. */
    int sum, opened_count, opened[MAX_OPENED];
} walk;

static float energy(const layer *l, int nodes, int pins)
{
    return (1 - PIN_SHARE) * nodes + PIN_SHARE * pins / (l->arity - 1);
}

static bool was_opened(const walk *w, int sum)
{
    for (int i = 0; i < w->opened_count; i++)
        if (w->opened[i] == sum)
            return true;
    return false;
}

static void share_with(layer *l, int sum, int other)
{
    list common;
    common.count = 0;
    for (int i = 0; i < l->terms[other].count; i++)
        if (holds(&l->terms[sum], l->terms[other].items[i]))
            common.items[common.count++] = l->terms[other].items[i];
    int shared = new_sum(l, &common);
    add_identity(l, sum, shared);
    add_identity(l, other, shared);
}

/* Take the best way, under noise, to shorten the sum by way of another. False if none is worth it. */
static bool gather_terms(walk *w)
{
    layer *l = w->layer;
    const list *terms = &l->terms[w->sum];
    uint8_t overlap[MAX_SUMS];
    int16_t rivals[MAX_SUMS + 1];
    int rival_count = 0;
    memset(overlap, 0, l->slots);
    for (int i = 0; i < terms->count; i++) {
        const list *users = &l->users[terms->items[i]];
        for (int u = 0; u < users->count; u++) {
            rivals[rival_count] = users->items[u];
            rival_count += ++overlap[users->items[u]] == 2;
        }
    }
    const float *cost = w->cost;
    float least = WORTHWHILE;
    int best = -1, mine = terms->count;
    bool best_shares = false;
    for (int i = 0; i < rival_count; i++) {
        int other = rivals[i], common = overlap[other], theirs = l->terms[other].count;
        float taking = cost[mine + theirs - 2 * common + 1] - cost[mine];
        float sharing =
            cost[mine - common + 1] - cost[mine] + cost[theirs - common + 1] - cost[theirs] + cost[common];
        bool shares = common < theirs && sharing < taking;
        float change = shares ? sharing : taking;
        if (change - NOISE >= least || other == w->sum || was_opened(w, other))
            continue;
        change -= NOISE * random_fraction(&w->plan.seed);
        if (change < least) {
            least = change;
            best = other;
            best_shares = shares;
        }
    }
    if (best < 0)
        return false;
    if (best_shares)
        share_with(l, w->sum, best);
    else
        add_identity(l, w->sum, best);
    return true;
}

static void move(walk *w)
{
    layer *l = w->layer;
    uint64_t *random = &w->plan.seed;
    const list *terms = &l->terms[w->sum];
    int size = l->size, pins = l->pins;
    w->opened_count = 0;
    for (int openings = 1 + random_below(random, MAX_OPENED); openings && terms->count; openings--) {
        int term = terms->items[random_below(random, terms->count)];
        if (term < l->inputs || !random_below(random, 8))
            term = l->users[term].items[random_below(random, l->users[term].count)];
        if (term != w->sum && !holds(&l->terms[term], w->sum))
            add_identity(l, w->sum, w->opened[w->opened_count++] = term);
    }
    for (int i = 0; i < MAX_GATHERED && gather_terms(w); i++)
        ;
    tidy(l);
    float change = energy(l, l->size - size, l->pins - pins);
    if (change > 1e-3f && change > -w->plan.temperature * logf(random_fraction(random)))
        undo(l);
    else
        commit(l);
}

bool anneal_sums(network *state, network *best, const schedule *plan)
{
    layer *l = load_layer(state, plan->arity, plan->depth_limit);
    if (!l)
        return false;
    walk w = {.layer = l, .plan = *plan};
    for (int count = 1; count < 2 * MAX_LIST + 2; count++)
        w.cost[count] = energy(l, nodes_for(l, count), count - 1);
    int least = l->size;
    store_layer(l, best);
    for (int i = 0; i < plan->moves; i++) {
        /* By way of a term's users, so that long sums get more moves. */
        const list *users = &l->users[random_below(&w.plan.seed, l->slots)];
        if (!users->count)
            continue;
        w.sum = users->items[random_below(&w.plan.seed, users->count)];
        move(&w);
        if (l->size < least) {
            least = l->size;
            store_layer(l, best);
        }
    }
    store_layer(l, state);
    free(l);
    return true;
}

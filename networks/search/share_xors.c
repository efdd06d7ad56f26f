/* Paar's greedy method for a linear layer, widened from pairs to groups and held to a depth limit: time
 * and again, name the group of terms that saves the most over all the outputs that hold it. */
#include <stdlib.h>

#include "layer.h"

enum { MAX_GROUP = 4 };

__extension__ typedef unsigned __int128 row_set;

typedef struct {
    layer *layer;
    row_set rows[MAX_SUMS];     /* For each term, the outputs that hold it. */
    uint64_t room[MAX_OUTPUTS]; /* The weight that each output can still take. */
    uint64_t random;

    list group, best;
    row_set best_rows;
    int best_saving, best_spoiled, ties;
} sharing;

static inline int count_rows(row_set rows)
{
    return __builtin_popcountll((uint64_t)rows) + __builtin_popcountll((uint64_t)(rows >> 64));
}

/* In terms: each row loses all but one of the group's, and each new node takes in arity - 1. */
static inline int saving(const sharing *s, int size, int rows)
{
    return (size - 1) * rows - max_int(size - 1, s->layer->arity - 1);
}

static void consider(sharing *s, row_set rows)
{
    uint64_t added = weight(s->layer, level_of(s->layer, &s->group)) - total_weight(s->layer, &s->group);
    for (int row = 0; added && row < MAX_OUTPUTS; row++)
        if (s->room[row] < added)
            rows &= ~((row_set)1 << row);
    /* Among equal groups, the best has terms that other rows have least use for. */
    int saved = saving(s, s->group.count, count_rows(rows)), spoiled = 0;
    for (int i = 0; i < s->group.count; i++)
        spoiled += count_rows(s->rows[s->group.items[i]] & ~rows);
    int lead = saved != s->best_saving ? saved - s->best_saving : s->best_spoiled - spoiled;
    s->ties = lead > 0 ? 0 : s->ties;
    if (lead < 0 || random_below(&s->random, ++s->ties))
        return;
    s->best = s->group;
    s->best_rows = rows;
    s->best_saving = saved;
    s->best_spoiled = spoiled;
}

/* Try each of `candidates` as the next term of the group, whose first `size` terms share `rows`. */
static void extend(sharing *s, int size, row_set rows, const int16_t *candidates, int count)
{
    int16_t kept[MAX_SUMS];
    int kept_count = 0;
    for (int i = 0; i < count; i++) {
        row_set shared = rows & s->rows[candidates[i]];
        int holders = count_rows(shared);
        if (saving(s, MAX_GROUP, holders) < s->best_saving)
            continue;
        s->group.items[size] = candidates[i];
        s->group.count = size + 1;
        if (saving(s, size + 1, holders) >= s->best_saving)
            consider(s, shared);
        if (size + 1 < MAX_GROUP)
            extend(s, size + 1, shared, kept, kept_count);
        kept[kept_count++] = candidates[i];
    }
}

static bool share_best_group(layer *l, uint64_t seed)
{
    sharing s = {.layer = l, .random = seed, .best_saving = 1, .best_spoiled = INT32_MAX};
    int16_t all[MAX_SUMS];
    for (int term = 0; term < l->slots; term++)
        all[term] = term;
    for (int row = 0; row < l->outputs; row++) {
        const list *terms = &l->terms[l->output[row]];
        s.room[row] = weight(l, l->depth_limit) - total_weight(l, terms);
        for (int i = 0; i < terms->count; i++)
            s.rows[terms->items[i]] |= (row_set)1 << row;
    }
    extend(&s, 0, ~(row_set)0, all, l->slots);
    if (!s.best_rows)
        return false;
    int shared = new_sum(l, &s.best);
    for (int row = 0; row < l->outputs; row++)
        if (s.best_rows >> row & 1)
            add_identity(l, l->output[row], shared);
    return commit(l);
}

bool share_xors(network *state, network *best, const schedule *plan)
{
    layer *l = load_layer(state, plan->arity, plan->depth_limit);
    if (!l)
        return false;
    for (uint64_t seed = plan->seed; share_best_group(l, random_word(&seed));)
        ;
    store_layer(l, best);
    free(l);
    return true;
}

/* Annealing a linear layer of two-input XORs.
 *
 * A move opens a node's sum into more terms, swaps any group of them for a wire that already has that
 * value, and gathers what is too many for one node into a new one. Each wire carries a 64-bit fingerprint
 * of its linear form, so a group is found by one look-up; the caller checks the result exactly.
 *
 * Each wire also has a time, later than those of its arguments and no later than the depth limit. That
 * keeps the graph acyclic and shallow with no walk over it. Times are drawn afresh after each sweep. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "search.h"

enum { MAX_OPENED = 8, BUCKET_BITS = 16, NONE = -1 };

typedef struct {
    uint64_t form;
    int32_t count, args[2];
    int32_t users, time, next_in_bucket;
    int32_t some_user; /* As of the last sweep; it may be out of date. */
} sum;

typedef struct {
    sum sums[MAX_WIRES]; /* Free slots have no users. */
    int32_t bucket[1 << BUCKET_BITS], free_slots[MAX_WIRES], order[MAX_WIRES], level[MAX_WIRES];
    int32_t output[MAX_OUTPUTS];
    int inputs, outputs, slots, free_count, size;
    schedule plan;
} layer;

typedef struct {
    int count;
    int32_t wires[MAX_OPENED];
} terms;

static inline int32_t *bucket_of(layer *l, uint64_t form) { return &l->bucket[form >> (64 - BUCKET_BITS)]; }

static inline int find(layer *l, uint64_t form, int before)
{
    int w = *bucket_of(l, form);
    while (w != NONE && (l->sums[w].form != form || l->sums[w].time >= before))
        w = l->sums[w].next_in_bucket;
    return w;
}

static void enter(layer *l, int wire)
{
    int32_t *bucket = bucket_of(l, l->sums[wire].form);
    l->sums[wire].next_in_bucket = *bucket;
    *bucket = wire;
}

/* Count one user more or less; returns the gates that revive or die. */
static int use(layer *l, const int32_t *wires, int count, int change)
{
    int gates = 0;
    for (int i = 0; i < count; i++) {
        sum *s = &l->sums[wires[i]];
        s->users += change;
        if (s->users == (change > 0))
            gates += (s->count > 1) + use(l, s->args, s->count, change);
    }
    return gates;
}

/* Free those of `wires` that have just lost their last user, and likewise under them. */
static void collect(layer *l, const int32_t *wires, int count)
{
    for (int i = 0; i < count; i++) {
        sum *s = &l->sums[wires[i]];
        if (s->users || !s->count)
            continue;
        int32_t *link = bucket_of(l, s->form);
        while (*link != wires[i])
            link = &l->sums[*link].next_in_bucket;
        *link = s->next_in_bucket;
        l->free_slots[l->free_count++] = wires[i];
        l->size -= s->count > 1;
        int args = s->count;
        s->count = 0;
        collect(l, s->args, args);
    }
}

static void toggle(terms *t, int wire)
{
    for (int i = 0; i < t->count; i++)
        if (t->wires[i] == wire) {
            t->wires[i] = t->wires[--t->count];
            return;
        }
    t->wires[t->count++] = wire;
}

/* Add zero to the terms, in the form of a node and its arguments. */
static void add_identity(layer *l, terms *t, int wire)
{
    const sum *s = &l->sums[wire];
    toggle(t, wire);
    for (int i = 0; i < s->count; i++)
        toggle(t, s->args[i]);
}

static void open_term(layer *l, terms *t, int before)
{
    int wire = t->wires[random_below(&l->plan.seed, t->count)];
    /* Opening a term upwards, through a user, is what brings in sums whose parts cancel. */
    if (!random_below(&l->plan.seed, 4))
        wire = l->sums[wire].some_user;
    if (l->sums[wire].count && l->sums[wire].time < before)
        add_identity(l, t, wire);
}

/* Swap one group of the terms for a wire, preferring large groups. */
static bool close_group(layer *l, terms *t, const sum *top)
{
    uint64_t form = 0;
    int best = NONE, best_group = 0, best_score = 0;
    for (int step = 1; step < 1 << t->count; step++) {
        int group = step ^ step >> 1;
        form ^= l->sums[t->wires[__builtin_ctz(step)]].form;
        int wire = group & (group - 1) ? find(l, form, top->time) : NONE;
        if (wire == NONE)
            continue;
        bool is_present = false;
        for (int i = 0; i < top->count; i++)
            is_present |= top->args[i] == wire;
        int score = 16 * __builtin_popcount(group) + random_below(&l->plan.seed, 32);
        if (!is_present && score > best_score) {
            best = wire;
            best_group = group;
            best_score = score;
        }
    }
    if (best == NONE)
        return false;
    int kept = 0;
    for (int i = 0; i < t->count; i++)
        if (!(best_group >> i & 1))
            t->wires[kept++] = t->wires[i];
    t->count = kept;
    toggle(t, best);
    return true;
}

static int add_sum(layer *l, const int32_t *args, int count, int time)
{
    int wire = l->free_count ? l->free_slots[--l->free_count] : l->slots++;
    sum *s = &l->sums[wire];
    *s = (sum){.count = count, .users = 1, .time = time, .some_user = wire};
    for (int i = 0; i < count; i++) {
        s->args[i] = args[i];
        s->form ^= l->sums[args[i]].form;
    }
    enter(l, wire);
    l->size += count > 1;
    return wire;
}

/* Move up to `wanted` terms that are early enough to sit under a helper to the end; returns how many. */
static int set_aside(layer *l, terms *t, int wanted, int before)
{
    int count = 0;
    shuffle(&l->plan.seed, t->wires, t->count);
    for (int i = t->count - 1; i >= 0 && count < wanted; i--) {
        int wire = t->wires[i];
        if (l->sums[wire].time < before) {
            t->wires[i] = t->wires[t->count - ++count];
            t->wires[t->count - count] = wire;
        }
    }
    return count;
}

static void move(layer *l, int wire)
{
    uint64_t *random = &l->plan.seed;
    sum *top = &l->sums[wire];
    terms t = {0};
    for (int i = 0; i < top->count; i++)
        toggle(&t, top->args[i]);
    for (int openings = 1 + random_below(random, 2); openings && t.count; openings--)
        open_term(l, &t, top->time);
    if (close_group(l, &t, top) && t.count > 2)
        close_group(l, &t, top);

    int helped = 0, helper_time = 0;
    if (t.count > 2) {
        if (t.count > 3 || (l->slots == MAX_WIRES && !l->free_count))
            return;
        helped = set_aside(l, &t, 2, top->time - 1);
        if (helped < 2)
            return;
        for (int i = t.count - helped; i < t.count; i++)
            helper_time = max_int(helper_time, l->sums[t.wires[i]].time);
        helper_time += max_int(1, (top->time - helper_time) / 2);
    }
    if (!t.count)
        return;
    int direct = t.count - helped, count = direct + (helped > 0);
    int change = t.count - top->count + use(l, t.wires, t.count, +1);
    change -= use(l, top->args, top->count, -1);
    if (change > 0 && change > -l->plan.temperature * logf(random_fraction(random))) {
        use(l, top->args, top->count, +1);
        use(l, t.wires, t.count, -1);
        return;
    }
    sum old = *top;
    if (helped)
        t.wires[direct] = add_sum(l, t.wires + direct, helped, helper_time);
    l->size += (count > 1) - (top->count > 1);
    top->count = count;
    memcpy(top->args, t.wires, count * sizeof *t.wires);
    collect(l, old.args, old.count);
}

/* A node with one argument is only another name for it. */
static int resolve(const layer *l, int wire)
{
    while (l->sums[wire].count == 1)
        wire = l->sums[wire].args[0];
    return wire;
}

static void bypass_alias(layer *l, int32_t *wire)
{
    int32_t alias = *wire;
    *wire = resolve(l, alias);
    if (*wire != alias) {
        use(l, wire, 1, +1);
        use(l, &alias, 1, -1);
        collect(l, &alias, 1);
    }
}

static int sort_under(layer *l, int wire, int count)
{
    if (l->level[wire] != NONE)
        return count;
    sum *s = &l->sums[wire];
    int level = 0;
    for (int i = 0; i < s->count; i++) {
        bypass_alias(l, &s->args[i]);
        count = sort_under(l, s->args[i], count);
        level = max_int(level, l->level[s->args[i]]);
    }
    l->level[wire] = level + 1;
    l->order[count] = wire;
    return count + 1;
}

/* Fill in `order` and `level`; returns the depth. */
static int sort(layer *l)
{
    int count = 0, depth = 0;
    for (int w = 0; w < l->slots; w++)
        l->level[w] = w < l->inputs ? 0 : NONE;
    for (int o = 0; o < l->outputs; o++) {
        bypass_alias(l, &l->output[o]);
        count = sort_under(l, l->output[o], count);
        depth = max_int(depth, l->level[l->output[o]]);
    }
    return depth;
}

/* From the outputs down, each node takes a random share of the slack on its path. */
static void draw_times(layer *l)
{
    for (int i = 0; i < l->size; i++)
        l->sums[l->order[i]].time = l->plan.depth_limit;
    for (int i = l->size - 1; i >= 0; i--) {
        int wire = l->order[i];
        sum *s = &l->sums[wire];
        int slack = s->time - l->level[wire];
        float share = random_fraction(&l->plan.seed) * 2 / (l->level[wire] + 1);
        s->time -= min_int(slack, (int)(slack * share + random_fraction(&l->plan.seed)));
        for (int arg = 0; arg < s->count; arg++) {
            sum *under = &l->sums[s->args[arg]];
            under->time = min_int(under->time, s->time - 1);
            if (!random_below(&l->plan.seed, under->users))
                under->some_user = wire;
        }
    }
}

/* Overwrites `level`, which must come from sort(). */
static void store(layer *l, network *net)
{
    int32_t *number = l->level;
    net->inputs = l->inputs;
    net->outputs = l->outputs;
    net->wires = l->inputs + l->size;
    for (int w = 0; w < l->inputs; w++)
        number[w] = w;
    for (int i = 0; i < l->size; i++) {
        const sum *s = &l->sums[l->order[i]];
        node *n = &net->nodes[number[l->order[i]] = l->inputs + i];
        *n = (node){.op = OP_XOR, .count = s->count};
        for (int arg = 0; arg < s->count; arg++)
            n->args[arg] = number[s->args[arg]];
    }
    for (int o = 0; o < l->outputs; o++)
        net->output[o] = number[l->output[o]];
}

static void load(layer *l, const network *net)
{
    memset(l->bucket, NONE, sizeof l->bucket);
    l->inputs = l->slots = net->inputs;
    l->outputs = net->outputs;
    for (int w = 0; w < net->inputs; w++) {
        l->sums[w] = (sum){.form = random_word(&l->plan.seed), .users = 1, .some_user = w};
        enter(l, w);
    }
    for (int w = net->inputs; w < net->wires; w++)
        l->sums[add_sum(l, net->nodes[w].args, net->nodes[w].count, 0)].users = 0;
    memcpy(l->output, net->output, sizeof l->output);
    use(l, l->output, l->outputs, +1);
}

bool anneal_xors(network *state, network *best, const schedule *plan)
{
    layer *l = calloc(1, sizeof *l);
    if (!l)
        return false;
    l->plan = *plan;
    load(l, state);
    int64_t best_rank = INT64_MAX;
    for (int moves = plan->moves;;) {
        int depth = sort(l);
        draw_times(l);
        int64_t rank = (int64_t)l->size << 20 | depth;
        if (rank < best_rank) {
            best_rank = rank;
            store(l, best);
        }
        if (moves <= 0)
            break;
        for (int sweep = 3 * l->slots; sweep; sweep--, moves--) {
            int wire = random_below(&l->plan.seed, l->slots);
            if (l->sums[wire].count)
                move(l, wire);
        }
    }
    store(l, state);
    free(l);
    return true;
}

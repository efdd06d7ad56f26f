/* The moves for LUT4: keep some arguments and search for the rest, or cut a node and its cone in two. */
#include "polarity.h"

enum { MAX_OFFERS = 12, MAX_NEARBY = 20, SPLIT_TRIES = 6 };

/* A spare pin lets a node take over part of another's work later. */
static const float PIN_COST = 0.12f;

/* The cared-for inputs, cut up by some wires. Only cells with both values of the target are kept. */
typedef struct {
    int count;
    truth cells[16];
} conflicts;

static inline bool is_mixed(truth cell, truth target)
{
    return !disjoint(cell, target) && !disjoint(cell, ~target);
}

static inline void cut(conflicts *to, const conflicts *from, truth wire, truth target)
{
    int count = 0;
    for (int i = 0; i < from->count; i++)
        for (int side = 0; side < 2; side++) {
            truth cell = from->cells[i] & (side ? wire : ~wire);
            to->cells[count] = cell;
            count += is_mixed(cell, target);
        }
    to->count = count;
}

static void conflicts_of(conflicts *left, const graph *g, const int32_t *wires, int count, truth target,
                         truth care)
{
    conflicts spare, *from = count % 2 ? &spare : left, *to = count % 2 ? left : &spare;
    from->count = is_mixed(care, target);
    from->cells[0] = care;
    for (int i = 0; i < count; i++) {
        cut(to, from, g->value[wires[i]], target);
        conflicts *done = to;
        to = from;
        from = done;
    }
}

static inline bool settles(const conflicts *left, truth wire, truth target)
{
    for (int i = 0; i < left->count; i++)
        if (is_mixed(left->cells[i], wire ^ target))
            return false;
    return true;
}

static void rows_of(truth rows[16], const graph *g, const node *n, truth care)
{
    rows[0] = care;
    for (int i = 0; i < n->count; i++)
        for (int row = 0; row < 1 << i; row++) {
            rows[row | 1 << i] = rows[row] & g->value[n->args[i]];
            rows[row] &= ~g->value[n->args[i]];
        }
}

/* Drop the arguments that the target does not need, and fill in the table; free rows are random. */
static void complete_lut(graph *g, node *n, truth target, truth care)
{
    for (int i = n->count - 1; i >= 0 && n->count > 1; i--) {
        node fewer = *n;
        conflicts left;
        fewer.args[i] = fewer.args[--fewer.count];
        conflicts_of(&left, g, fewer.args, fewer.count, target, care);
        if (!left.count)
            *n = fewer;
    }
    truth rows[16];
    rows_of(rows, g, n, care);
    uint64_t noise = random_word(&g->plan.seed);
    n->table = 0;
    for (int row = 0; row < 1 << n->count; row++)
        n->table |= (is_zero(rows[row]) ? (int)(noise >> row & 1) : !disjoint(rows[row], target)) << row;
}

static void offer_lut(graph *g, node n)
{
    shuffle(&g->plan.seed, n.args, n.count);
    complete_lut(g, &n, g->value[g->wire], g->care);
    bool is_wire = n.count == 1 && n.table == 2 && !g->captive[g->wire];
    offer(g, &(rewrite){.nodes = !is_wire, .top = n});
}

static int lowest_point(truth points)
{
    int word = 0;
    while (!points[word])
        word++;
    return 64 * word + __builtin_ctzll(points[word]);
}

/* Offer the ways to add arguments to `n` until no conflict is left. */
static void extend(graph *g, node n, const conflicts *left)
{
    if (!left->count) {
        offer_lut(g, n);
        return;
    }
    truth target = g->value[g->wire];
    /* Some argument must tell these two inputs apart, so it may as well be the next. */
    int one = lowest_point(left->cells[0] & target), zero = lowest_point(left->cells[0] & ~target);
    int slot = n.count++;
    for (int i = 0; i < g->divisor_count && g->offers < MAX_OFFERS; i++) {
        n.args[slot] = g->divisors[i];
        truth wire = g->value[n.args[slot]];
        if (n.count == 4) {
            if (settles(left, wire, target))
                offer_lut(g, n);
        } else if (has_choice(wire, one) != has_choice(wire, zero)) {
            conflicts fewer;
            cut(&fewer, left, wire, target);
            extend(g, n, &fewer);
        }
    }
}

/* The present arguments, with some of them replaced by their own. */
static int random_cut(graph *g, int32_t wires[MAX_NEARBY], int openings)
{
    int count = 1;
    wires[0] = g->wire;
    for (int i = 0; i <= openings; i++) {
        int at = random_below(&g->plan.seed, count);
        const node *n = &g->net.nodes[wires[at]];
        if (wires[at] < g->net.inputs || n->op == OP_MUX)
            continue;
        wires[at] = wires[--count];
        for (int arg = 0; arg < n->count; arg++) {
            int known = 0;
            while (known < count && wires[known] != n->args[arg])
                known++;
            wires[known] = n->args[arg];
            count += known == count;
        }
    }
    shuffle(&g->plan.seed, wires, count);
    return count;
}

static void offer_one_lut(graph *g)
{
    uint64_t *random = &g->plan.seed;
    int32_t wires[MAX_NEARBY];
    int count = random_cut(g, wires, random_below(random, 3) / 2);
    int kept = random_below(random, 2) ? 3 : random_below(random, g->divisor_count) ? 2 : 1;
    node n = {.op = OP_LUT, .count = min_int(count, kept)};
    for (int i = 0; i < n.count; i++)
        n.args[i] = wires[i];
    conflicts left;
    conflicts_of(&left, g, n.args, n.count, g->value[g->wire], g->care);
    extend(g, n, &left);
}

/* The polarities, one for each conflict, under which the target is a function of `helper`'s arguments. */
static truth possible_polarities(const graph *g, const node *helper, const conflicts *left)
{
    truth rows[16], target = g->value[g->wire], choices = ~(truth){0};
    rows_of(rows, g, helper, g->care);
    for (int row = 0; row < 1 << helper->count && !is_zero(choices); row++) {
        int first = -1;
        bool first_value = false;
        for (int i = 0; i < left->count; i++) {
            truth points = rows[row] & left->cells[i];
            bool one = !disjoint(points, target), zero = !disjoint(points, ~target);
            if (one && zero)
                return (truth){0};
            if (!one && !zero)
                continue;
            if (first < 0) {
                first = i;
                first_value = one;
            }
            choices &= agreeing(first, i, one != first_value);
        }
    }
    return choices;
}

static void offer_two_luts(graph *g)
{
    uint64_t *random = &g->plan.seed;
    int32_t wires[MAX_NEARBY];
    int count = random_cut(g, wires, random_below(random, 3));
    node top = {.op = OP_LUT, .count = min_int(count, 2 + !!random_below(random, 4))};
    node helper = {.op = OP_LUT, .count = 4};
    for (int i = 0; i < top.count; i++)
        top.args[i] = wires[i];
    for (int i = 0; i < 4; i++)
        helper.args[i] = wires[max_int(0, count - 1 - i)];
    if (random_below(random, 2)) {
        int32_t *stranger = random_below(random, 2) ? &top.args[top.count - 1] : &helper.args[3];
        *stranger = g->divisors[random_below(random, g->divisor_count)];
    }

    truth target = g->value[g->wire], helper_target = target, helper_care = {0};
    conflicts left;
    conflicts_of(&left, g, top.args, top.count, target, g->care);
    truth choices = possible_polarities(g, &helper, &left);
    if (!left.count || is_zero(choices))
        return;
    int choice = random_choice(random, choices);
    for (int i = 0; i < left.count; i++) {
        helper_care |= left.cells[i];
        if (choice >> i & 1)
            helper_target ^= left.cells[i];
    }
    complete_lut(g, &helper, helper_target, helper_care);

    /* The helper borrows the first unused wire while the top's table is worked out. */
    int spare = g->net.wires;
    g->value[spare] = evaluate(&helper, g->value);
    top.args[top.count++] = spare;
    complete_lut(g, &top, target, g->care);
    bool helped = false;
    for (int i = 0; i < top.count; i++)
        if (top.args[i] == spare) {
            top.args[i] = HELPER;
            helped = true;
        }
    offer(g, &(rewrite){1 + helped, top, helper});
}

static void propose(graph *g)
{
    shuffle(&g->plan.seed, g->divisors, g->divisor_count);
    offer_one_lut(g);
    for (int i = 0; i < SPLIT_TRIES && g->net.wires < MAX_WIRES; i++)
        offer_two_luts(g);
}

bool anneal_luts(network *state, network *best, const schedule *plan)
{
    return anneal(state, best, plan, propose, PIN_COST);
}

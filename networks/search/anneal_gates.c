/* The moves for AND, OR, XOR and NOT: every way with one gate, and some with two. */
#include <string.h>

#include "rewire.h"

enum {
    MAX_OFFERS = 40, /* A wire that hardly matters has thousands of rewrites. */
    MAX_BOUNDS = 48,
    BUCKET_BITS = 12,
    TWO_GATE_TRIES = 3,
};

/* Divisors that can be an argument of an AND (they cover the ones) or of an OR (they miss the zeros). */
typedef struct {
    int count[2];
    int32_t wires[2][MAX_BOUNDS + 1];
} bounds;

/* With `outer`, the gate becomes the helper under it. */
static void offer_gate(graph *g, const node *outer, int op, int a, int b)
{
    node gate = {.op = op, .count = op == OP_NOT ? 1 : 2, .args = {a, b}};
    offer(g, outer ? &(rewrite){2, *outer, gate} : &(rewrite){.nodes = 1, .top = gate});
}

static void offer_and_or(graph *g, const node *outer, truth target, truth care, bounds *found)
{
    truth ones = target & care, zeros = ~target & care;
    int ands = 0, ors = 0, start = random_below(&g->plan.seed, g->divisor_count);
    for (int i = 0; i < g->divisor_count; i++) {
        int d = g->divisors[i + start - (i + start >= g->divisor_count ? g->divisor_count : 0)];
        if (disjoint(ones, ~g->value[d]) && ands < MAX_BOUNDS)
            found->wires[OP_AND][ands++] = d;
        if (disjoint(zeros, g->value[d]) && ors < MAX_BOUNDS)
            found->wires[OP_OR][ors++] = d;
    }
    found->count[OP_AND] = ands;
    found->count[OP_OR] = ors;
    for (int op = OP_AND; op <= OP_OR; op++) {
        const int32_t *wires = found->wires[op];
        for (int i = 0; i < found->count[op]; i++) {
            truth wrong = (g->value[wires[i]] ^ target) & care;
            if (is_zero(wrong)) {
                if (!outer && op == OP_AND)
                    offer(g, &(rewrite){.top = {.count = 1, .args = {wires[i]}}});
                continue;
            }
            for (int j = 0; j < i && g->offers < MAX_OFFERS; j++)
                if (disjoint(wrong, g->value[wires[j]] ^ target))
                    offer_gate(g, outer, op, wires[i], wires[j]);
        }
    }
}

/* Linear, so that the digest of an XOR is the XOR of the digests. */
static inline uint64_t digest(truth value)
{
    return value[0] ^ (value[1] << 13 | value[1] >> 51) ^ (value[2] << 29 | value[2] >> 35) ^
           (value[3] << 43 | value[3] >> 21);
}

static inline unsigned bucket(uint64_t key) { return key * 0x9e3779b97f4a7c15u >> (64 - BUCKET_BITS); }

static void offer_xor_not(graph *g, const node *outer, truth target, truth care)
{
    /* A collision only hides an offer, and the salt hides another one next time. */
    int16_t seen[1 << BUCKET_BITS];
    memset(seen, -1, sizeof seen);
    uint64_t salt = random_word(&g->plan.seed);
    uint64_t wanted = digest(target & care), inverse = digest(~target & care) ^ salt;
    for (int i = 0; i < g->divisor_count && g->offers < MAX_OFFERS; i++) {
        int d = g->divisors[i];
        uint64_t key = digest(g->value[d] & care) ^ salt;
        int partner = seen[bucket(key ^ wanted)];
        if (partner >= 0 && disjoint(g->value[d] ^ g->value[partner] ^ target, care))
            offer_gate(g, outer, OP_XOR, d, partner);
        if (key == inverse && disjoint(~g->value[d] ^ target, care))
            offer_gate(g, outer, OP_NOT, d, 0);
        seen[bucket(key)] = d;
    }
}

/* A wire a few levels under the present node, where regrouping is likely to work. */
static int nearby_wire(graph *g)
{
    int wire = g->wire;
    for (int steps = 1 + random_below(&g->plan.seed, 3); steps && wire >= g->net.inputs; steps--) {
        const node *n = &g->net.nodes[wire];
        wire = n->args[random_below(&g->plan.seed, n->count)];
    }
    return wire;
}

static void offer_two_gates(graph *g, const bounds *direct)
{
    uint64_t *random = &g->plan.seed;
    truth target = g->value[g->wire], care = g->care;
    node outer = {.op = random_below(random, 3), .count = 2, .args = {HELPER}};
    if (!random_below(random, 12)) {
        outer = (node){.op = OP_NOT, .count = 1, .args = {HELPER}};
        target = ~target;
    } else if (outer.op != OP_XOR && direct->count[outer.op]) {
        outer.args[1] = direct->wires[outer.op][random_below(random, direct->count[outer.op])];
        care &= outer.op == OP_AND ? g->value[outer.args[1]] : ~g->value[outer.args[1]];
    } else {
        outer.op = OP_XOR;
        outer.args[1] =
            random_below(random, 4) ? nearby_wire(g) : g->divisors[random_below(random, g->divisor_count)];
        target ^= g->value[outer.args[1]];
    }
    bounds unused;
    offer_and_or(g, &outer, target, care, &unused);
    offer_xor_not(g, &outer, target, care);
}

static void propose(graph *g)
{
    bounds direct;
    offer_and_or(g, NULL, g->value[g->wire], g->care, &direct);
    offer_xor_not(g, NULL, g->value[g->wire], g->care);
    for (int i = 0; i < TWO_GATE_TRIES; i++)
        offer_two_gates(g, &direct);
}

bool anneal_gates(network *state, network *best, const schedule *plan)
{
    return anneal(state, best, plan, propose, 0);
}

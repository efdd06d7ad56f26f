#include "rewire.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* What a level above the depth limit costs, in nodes. */
static const float LATENESS_COST = 0.7f;

static inline truth spread(int bit)
{
    uint64_t word = -(uint64_t)(bit & 1);
    return (truth){word, word, word, word};
}

static inline truth choose(truth select, truth low, truth high) { return low ^ (select & (low ^ high)); }

static truth evaluate_lut(const node *n, const truth *value)
{
    if (n->op == OP_MUX)
        return choose(value[n->args[0]], value[n->args[1]], value[n->args[2]]);
    truth rows[8] = {{0}};
    for (int row = 0; row < 8; row++)
        rows[row] = choose(value[n->args[0]], spread(n->table >> 2 * row), spread(n->table >> (2 * row + 1)));
    for (int arg = 1; arg < n->count; arg++)
        for (int row = 0; row < 8 >> arg; row++)
            rows[row] = choose(value[n->args[arg]], rows[2 * row], rows[2 * row + 1]);
    return rows[0];
}

inline truth evaluate(const node *n, const truth *value)
{
    if (n->op >= OP_LUT)
        return evaluate_lut(n, value);
    /* No branch on the gate's kind, which a processor could not predict. */
    truth a = value[n->args[0]], b = value[n->args[n->count - 1]];
    return (a & b & spread(n->op != OP_XOR)) ^ ((a ^ b) & spread(n->op != OP_AND)) ^ spread(n->op == OP_NOT);
}

static inline int cost_of(const node *n) { return n->op != OP_MUX; }

/* Levels, fan-outs, size and depth. */
static void survey(graph *g)
{
    const network *net = &g->net;
    int size = 0;
    memset(g->users, 0, net->wires * sizeof *g->users);
    memset(g->captive, 0, net->wires * sizeof *g->captive);
    for (int w = net->inputs; w < net->wires; w++) {
        const node *n = &net->nodes[w];
        int level = 0;
        for (int i = 0; i < n->count; i++) {
            level = max_int(level, g->level[n->args[i]]);
            g->users[n->args[i]]++;
        }
        if (n->op == OP_MUX)
            g->captive[n->args[1]] = g->captive[n->args[2]] = true;
        g->level[w] = level + cost_of(n);
        size += cost_of(n);
    }
    g->size = size;
    g->depth = 0;
    for (int o = 0; o < net->outputs; o++) {
        g->users[net->output[o]]++;
        g->depth = max_int(g->depth, g->level[net->output[o]]);
    }
    for (int w = 0; w < net->wires; w++)
        g->latest[w] = g->plan.depth_limit;
    if (g->plan.depth_limit >= MAX_WIRES)
        return;
    for (int w = net->wires - 1; w >= net->inputs; w--) {
        const node *n = &net->nodes[w];
        for (int i = 0; i < n->count; i++)
            g->latest[n->args[i]] = min_int(g->latest[n->args[i]], g->latest[w] - cost_of(n));
    }
}

/* Count a node as a user of its arguments (+1) or no longer (-1); returns the nodes that revive or die. */
static int use_args(graph *g, const node *n, int change)
{
    int affected = 0;
    for (int i = 0; i < n->count; i++) {
        int arg = n->args[i];
        if (arg < g->net.inputs)
            continue;
        g->users[arg] += change;
        if (g->users[arg] == (change > 0))
            affected += cost_of(&g->net.nodes[arg]) + use_args(g, &g->net.nodes[arg], change);
    }
    return affected;
}

static int use_rewrite(graph *g, const rewrite *r, int change)
{
    return use_args(g, &r->top, change) + (r->nodes == 2 ? use_args(g, &r->helper, change) : 0);
}

static int highest_arg(const graph *g, const node *n, int helper_level)
{
    int level = 0;
    for (int i = 0; i < n->count; i++)
        level = max_int(level, n->args[i] == HELPER ? helper_level : g->level[n->args[i]]);
    return level;
}

void offer(graph *g, const rewrite *r)
{
    int helper_level = r->nodes == 2 ? highest_arg(g, &r->helper, 0) + 1 : 0;
    int level = highest_arg(g, &r->top, helper_level) + (r->nodes > 0);
    g->offers++;
    if (level > g->level_limit || (!r->nodes && g->captive[g->wire]))
        return;
    float energy = r->nodes + use_rewrite(g, r, +1);
    use_rewrite(g, r, -1);
    energy += g->pin_cost * (r->top.count + (r->nodes == 2 ? r->helper.count : 0));
    energy += LATENESS_COST * max_int(0, level - g->latest[g->wire]);
    /* The least energy under Gumbel noise is a Boltzmann draw. */
    energy += g->plan.temperature * logf(-logf(random_fraction(&g->plan.seed)));
    if (energy < g->winning_energy) {
        g->winning_energy = energy;
        g->winner = *r;
    }
}

/* Flip the wire to see where it matters, and list the wires that do not depend on it. */
static void open_move(graph *g, int wire)
{
    const network *net = &g->net;
    g->wire = wire;
    g->level_limit = max_int(g->level[wire], g->latest[wire]);
    memcpy(g->flipped, g->value, wire * sizeof(truth));
    memset(g->downstream, 0, wire * sizeof(bool));
    g->flipped[wire] = ~g->value[wire];
    g->downstream[wire] = true;
    for (int w = wire + 1; w < net->wires; w++) {
        const node *n = &net->nodes[w];
        bool downstream = g->downstream[n->args[0]] | g->downstream[n->args[n->count - 1]];
        for (int i = 1; i < n->count - 1; i++)
            downstream |= g->downstream[n->args[i]];
        g->downstream[w] = downstream;
        g->flipped[w] = n->op < OP_LUT || downstream ? evaluate(n, g->flipped) : g->value[w];
    }
    g->care = (truth){0};
    for (int o = 0; o < net->outputs; o++)
        g->care |= g->value[net->output[o]] ^ g->flipped[net->output[o]];
    int count = 0;
    for (int w = 0; w < net->wires; w++) {
        g->divisors[count] = w;
        count += !g->downstream[w] & !g->captive[w] & (g->level[w] <= g->level_limit);
    }
    g->divisor_count = count;
}

static int append(graph *g, node n, int helper)
{
    for (int i = 0; i < n.count; i++)
        n.args[i] = n.args[i] == HELPER ? helper : g->moved_to[n.args[i]];
    int wire = g->net.wires++;
    g->net.nodes[wire] = n;
    g->value[wire] = evaluate(&n, g->value);
    return wire;
}

/* Put the winner in place. What depends on it goes last, which keeps the wires in order. */
static void apply_winner(graph *g)
{
    network *net = &g->net;
    const rewrite *r = &g->winner;
    int wires = net->wires, first = net->inputs;
    use_rewrite(g, r, +1);
    for (; first < g->wire && g->users[first]; first++)
        g->moved_to[first] = first;
    memcpy(g->moved_nodes + first, net->nodes + first, (wires - first) * sizeof(node));
    net->wires = first;
    for (int w = first; w < wires; w++)
        if (g->users[w] && !g->downstream[w])
            g->moved_to[w] = append(g, g->moved_nodes[w], 0);
    int helper = r->nodes == 2 ? append(g, r->helper, 0) : 0;
    g->moved_to[g->wire] = r->nodes ? append(g, r->top, helper) : g->moved_to[r->top.args[0]];
    for (int w = g->wire + 1; w < wires; w++)
        if (g->downstream[w])
            g->moved_to[w] = append(g, g->moved_nodes[w], 0);
    for (int o = 0; o < net->outputs; o++)
        net->output[o] = g->moved_to[net->output[o]];
    survey(g);
}

static bool same_node(const node *a, const node *b)
{
    if (a->op != b->op || a->table != b->table || a->count != b->count)
        return false;
    bool swapped = a->op < OP_NOT && a->args[0] == b->args[1] && a->args[1] == b->args[0];
    return swapped || !memcmp(a->args, b->args, a->count * sizeof *a->args);
}

static void move(graph *g, int wire, void (*propose)(graph *))
{
    const rewrite present = {.nodes = 1, .top = g->net.nodes[wire]};
    open_move(g, wire);
    use_rewrite(g, &present, -1);
    g->winning_energy = INFINITY;
    g->offers = 0;
    offer(g, &present);
    propose(g);
    bool unchanged = g->winner.nodes == 1 && same_node(&g->winner.top, &present.top);
    if (unchanged || g->net.wires == MAX_WIRES)
        use_rewrite(g, &present, +1);
    else
        apply_winner(g);
}

/* Lower is better: within the depth limit first, then small, then shallow. */
static int64_t rank(const graph *g)
{
    return (int64_t)max_int(0, g->depth - g->plan.depth_limit) << 40 | (int64_t)g->size << 20 | g->depth;
}

static void copy_network(network *to, const network *from)
{
    memcpy(to, from, offsetof(network, nodes) + from->wires * sizeof(node));
}

bool anneal(network *state, network *best, const schedule *plan, void (*propose)(graph *), float pin_cost)
{
    graph *g = aligned_alloc(_Alignof(graph), sizeof(graph));
    if (!g)
        return false;
    network *net = &g->net;
    copy_network(net, state);
    g->plan = *plan;
    g->pin_cost = pin_cost;
    for (int w = 0; w < net->inputs; w++) {
        g->level[w] = 0;
        g->moved_to[w] = w;
        g->value[w] = (truth){0};
        for (int point = 0; point < 256; point++)
            g->value[w][point / 64] |= (uint64_t)(point >> w & 1) << point % 64;
    }
    for (int w = net->inputs; w < net->wires; w++)
        g->value[w] = evaluate(&net->nodes[w], g->value);
    survey(g);
    int64_t best_rank = rank(g);
    copy_network(best, net);
    for (int i = 0; i < plan->moves && net->wires > net->inputs; i++) {
        int wire = net->inputs + random_below(&g->plan.seed, net->wires - net->inputs);
        if (net->nodes[wire].op != OP_MUX)
            move(g, wire, propose);
        if (rank(g) < best_rank) {
            best_rank = rank(g);
            copy_network(best, net);
        }
    }
    copy_network(state, net);
    free(g);
    return true;
}

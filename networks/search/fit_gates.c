/* The search for a short chain of gates that matches a leaf. */
#include "search.h"

enum { MAX_SIGNALS = 2048, MAX_LEVEL = 255 };

typedef struct {
    /* The pool's distinct values on the leaf, by rising level; the first within[n] are at level n or less. */
    uint32_t value[MAX_SIGNALS];
    int32_t wire[MAX_SIGNALS], within[MAX_LEVEL + 1];
    int effort;
    int32_t *ops, *wires;
} chain_search;

static void list_signals(chain_search *s, const pool *from, const leaf *wanted, uint64_t seed)
{
    int32_t order[MAX_WIRES];
    int count = 0, highest = 0;
    for (int w = 0; w < from->count; w++) {
        order[w] = w;
        highest = max_int(highest, from->levels[w]);
    }
    shuffle(&seed, order, from->count);
    /* With no depth limit in sight, levels do not matter, and the whole order is random. */
    int ceiling = wanted->depth > MAX_LEVEL ? 0 : min_int(highest, MAX_LEVEL);
    for (int level = 0; level <= MAX_LEVEL; level++) {
        for (int at = 0; level <= ceiling && at < from->count && count < MAX_SIGNALS; at++) {
            if (min_int(from->levels[order[at]], ceiling) != level)
                continue;
            uint32_t value = gather(&from->values[order[at]], &wanted->care);
            int repeats = 0;
            for (int i = 0; i < count; i++)
                repeats += s->value[i] == value;
            s->value[count] = value;
            s->wire[count] = order[at];
            count += !repeats;
        }
        s->within[level] = count;
    }
}

static inline int usable(const chain_search *s, int depth)
{
    return depth < 0 ? 0 : s->within[min_int(depth, MAX_LEVEL)];
}

static bool end_chain(chain_search *s, int at, uint32_t target, uint32_t care, int count)
{
    /* Counting first lets the compiler vectorise the scan, which nearly always finds nothing. */
    int matches = 0;
    for (int i = 0; i < count; i++)
        matches += !((s->value[i] ^ target) & care);
    for (int i = 0; matches; i++)
        if (!((s->value[i] ^ target) & care)) {
            s->wires[at] = s->wire[i];
            return true;
        }
    return false;
}

static bool record(chain_search *s, int at, int op, int signal)
{
    s->ops[at] = op;
    s->wires[at] = s->wire[signal];
    return true;
}

/* A run of the same gate takes its signals in falling order: `last_op` may only use those below `last`. */
static bool extend(chain_search *s, int at, int gates, uint32_t target, uint32_t care, int depth,
                   int last_op, int last)
{
    if (s->effort-- <= 0)
        return false;
    if (!gates)
        return end_chain(s, at, target, care, min_int(usable(s, depth), last_op < OP_NOT ? last : MAX_SIGNALS));
    int count = usable(s, depth - 1), bounding = 0;
    uint32_t ones = target & care, zeros = ~target & care;
    for (int i = 0; i < count; i++)
        bounding += !(ones & ~s->value[i]) | !(zeros & s->value[i]);
    for (int i = 0; bounding; i++) {
        bool covers = !(ones & ~s->value[i]), misses = !(zeros & s->value[i]);
        if (!covers && !misses)
            continue;
        bounding--;
        int op = covers ? OP_AND : OP_OR;
        uint32_t rest = care & (covers ? s->value[i] : ~s->value[i]);
        /* The two arguments of a last gate are found in either order, so no order is asked of them. */
        if (rest != care && (op != last_op || i < last) &&
            extend(s, at + 1, gates - 1, target, rest, depth - 1, op, gates == 1 ? MAX_SIGNALS : i))
            return record(s, at, op, i);
    }
    if (last_op != OP_NOT && count && extend(s, at + 1, gates - 1, ~target, care, depth - 1, OP_NOT, 0))
        return record(s, at, OP_NOT, 0);
    /* A chain that ends in two XORs is the dearest kind to search for, and a small share of all chains. */
    if (last_op == OP_NOT || (last_op == OP_XOR && gates == 1))
        return false;
    for (int i = 0; i < (last_op == OP_XOR ? min_int(last, count) : count); i++)
        if (extend(s, at + 1, gates - 1, target ^ s->value[i], care, depth - 1, OP_XOR, i))
            return record(s, at, OP_XOR, i);
    return false;
}

bool fit_gates(const pool *from, const leaf *wanted, int gates, int effort, uint64_t seed, int32_t *ops,
               int32_t *wires)
{
    chain_search s = {.effort = effort, .ops = ops, .wires = wires};
    list_signals(&s, from, wanted, seed);
    uint32_t target = gather(&wanted->target, &wanted->care);
    uint32_t care = gather(&wanted->care, &wanted->care);
    return extend(&s, 0, gates, target, care, wanted->depth, OP_LUT, 0);
}

/* Annealing the order of a network's gates, so that each wire is used again soon after its last use.
 * It makes a fixed number of moves from a fixed seed, in integers, so every build finds the same order. */
#include <stdint.h>

enum { LONGEST_RUN = 12, SWEEPS = 600 };

typedef struct {
    int inputs, gates;
    const int *args;       /* Two for each wire; those of an input are not read. */
    const int *first_user; /* The users of wire w are those from first_user[w] up to first_user[w + 1]. */
    const int *users;
    int *order;            /* The wire of each gate in turn. */
    int *time;             /* The inverse of `order`. */
    int reach;             /* Holding a wire for this many gates costs as much as a store or a fetch. */
} problem;

/* The `length` gates from `from` on go so that the first of them is at `to`. */
typedef struct {
    int from, length, to;
} move;

static int random_below(uint64_t *state, int limit)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (int)((*state >> 32) * (uint64_t)limit >> 32);
}

static int min(int a, int b)
{
    return a < b ? a : b;
}

static int time_after(move m, int time)
{
    int without_run = time - (time >= m.from) * m.length;
    int in_run = (unsigned)(time - m.from) < (unsigned)m.length;
    return in_run ? time - m.from + m.to : without_run + (without_run >= m.to) * m.length;
}

/* A wire is held all its life, or else stored once and fetched again after each long wait. */
static int wire_cost(const problem *p, move m, int wire)
{
    const int *users = p->users + p->first_user[wire];
    int count = p->first_user[wire + 1] - p->first_user[wire], uses[count + 1];
    for (int i = 0; i < count; i++) {
        int time = time_after(m, p->time[users[i]]), j = i;
        for (; j > 0 && uses[j - 1] > time; j--)
            uses[j] = uses[j - 1];
        uses[j] = time;
    }
    int born = wire < p->inputs ? -p->reach : time_after(m, p->time[wire]);
    int last = born, stored = wire < p->inputs ? 0 : p->reach;
    for (int i = 0; i < count; last = uses[i++])
        stored += min(uses[i] - last, p->reach);
    return min(last - born, stored);
}

/* The change for the wires that the moved gates make or use. The others only slide along. */
static int cost_of(const problem *p, move m)
{
    int touched[3 * LONGEST_RUN], count = 0, cost = 0;
    move stay = {m.from, m.length, m.from};
    for (int i = 0; i < 3 * m.length; i++) {
        int gate = p->order[m.from + i / 3], wire = i % 3 == 2 ? gate : p->args[2 * gate + i % 3], seen = 0;
        for (int j = 0; j < count; j++)
            seen |= touched[j] == wire;
        if (!seen) {
            touched[count++] = wire;
            cost += wire_cost(p, m, wire) - wire_cost(p, stay, wire);
        }
    }
    return cost;
}

/* A random run of gates, and a place for it after its arguments and before its users. */
static move propose(const problem *p, uint64_t *random)
{
    move m = {.from = random_below(random, p->gates)};
    m.length = min(1 + random_below(random, 1 + random_below(random, LONGEST_RUN)), p->gates - m.from);
    int end = m.from + m.length, earliest = 0, latest = p->gates - m.length;
    for (int i = m.from; i < end; i++) {
        int gate = p->order[i];
        for (int k = 0; k < 2; k++) {
            int arg = p->args[2 * gate + k];
            if (arg >= p->inputs && p->time[arg] < m.from && p->time[arg] >= earliest)
                earliest = p->time[arg] + 1;
        }
        for (int k = p->first_user[gate]; k < p->first_user[gate + 1]; k++)
            if (p->time[p->users[k]] >= end)
                latest = min(latest, p->time[p->users[k]] - m.length);
    }
    int kind = random_below(random, 4);
    m.to = kind == 0 ? earliest : kind == 1 ? latest : earliest + random_below(random, latest - earliest + 1);
    return m;
}

static void apply(const problem *p, move m)
{
    int first = min(m.from, m.to), end = m.from + m.to - first + m.length, wires[end - first];
    for (int time = first; time < end; time++)
        wires[time - first] = p->order[time];
    for (int time = first; time < end; time++) {
        int wire = wires[time - first];
        p->order[p->time[wire] = time_after(m, time)] = wire;
    }
}

/* Improves `order`, which must be legal, in place. */
void cs_anneal_order(int inputs, int wires, int gates, const int *args, const int *first_user,
                     const int *users, int *order, int reach)
{
    int time[wires];
    const problem p = {inputs, gates, args, first_user, users, order, time, reach};
    for (int i = 0; i < gates; i++)
        time[order[i]] = i;
    uint64_t random = 1;
    for (int sweep = SWEEPS; sweep > 0; sweep--) {
        int heat = 1 + reach * sweep / SWEEPS;
        for (int i = 0; i < gates; i++) {
            move m = propose(&p, &random);
            if (m.to != m.from && cost_of(&p, m) <= random_below(&random, 1 + random_below(&random, heat)))
                apply(&p, m);
        }
    }
}

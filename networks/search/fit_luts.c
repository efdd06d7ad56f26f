/* The search for one LUT that matches a leaf, and for the new wire that would allow one. */
#include <stdlib.h>
#include <string.h>

#include "polarity.h"

enum { MAX_SIGNALS = 160, MAX_SHAPES = 32, MAX_FREE_ROWS = 4 };

/* A leaf and the pool, on the leaf's points alone. No two signals are equal or complementary. */
typedef struct {
    uint32_t target, care, value[MAX_SIGNALS];
    int32_t wire[MAX_SIGNALS];
    int count, tried;
} view;

static void make_view(view *v, const pool *from, const leaf *wanted)
{
    v->target = gather(&wanted->target, &wanted->care);
    v->care = gather(&wanted->care, &wanted->care);
    v->count = v->tried = 0;
    for (int w = 0; w < from->count && v->count < MAX_SIGNALS; w++) {
        if (from->levels[w] >= wanted->depth)
            continue;
        uint32_t value = gather(&from->values[w], &wanted->care);
        value ^= value & 1 ? v->care : 0;
        bool is_new = value != 0;
        for (int i = 0; i < v->count; i++)
            is_new &= v->value[i] != value;
        v->value[v->count] = value;
        v->wire[v->count] = w;
        v->count += is_new;
        v->tried += is_new && w < wanted->tried;
    }
}

static inline bool is_mixed(uint32_t cell, uint32_t target) { return (cell & target) && (cell & ~target); }

/* The cells that three signals leave with both values of the target; the largest comes first. */
static int conflicts_of(const view *v, int a, int b, int c, uint32_t cells[8])
{
    int count = 0;
    for (int row = 0; row < 8; row++) {
        uint32_t cell = v->care & (v->value[a] ^ -(uint32_t)(row & 1)) &
                        (v->value[b] ^ -(uint32_t)(row >> 1 & 1)) & (v->value[c] ^ -(uint32_t)(row >> 2));
        if (!is_mixed(cell, v->target))
            continue;
        cells[count] = cell;
        if (__builtin_popcount(cell) > __builtin_popcount(cells[0])) {
            cells[count] = cells[0];
            cells[0] = cell;
        }
        count++;
    }
    return count;
}

bool fit_lut(const pool *from, const leaf *wanted, int32_t wires[4])
{
    view v;
    make_view(&v, from, wanted);
    /* Repeats stand for LUTs of fewer inputs. */
    for (int a = v.tried; a < v.count; a++)
        for (int b = 0; b <= a; b++)
            for (int c = 0; c <= b; c++) {
                uint32_t cells[8];
                int count = conflicts_of(&v, a, b, c, cells);
                for (int d = 0; d <= c; d++) {
                    int settled = 0;
                    while (settled < count && !is_mixed(cells[settled], v.value[d] ^ v.target))
                        settled++;
                    if (settled < count)
                        continue;
                    int32_t found[4] = {v.wire[a], v.wire[b], v.wire[c], v.wire[count ? d : c]};
                    memcpy(wires, found, sizeof found);
                    return true;
                }
            }
    return false;
}

/* A shape on a leaf's points: the row of each, and a chain of links through the points of each row. */
typedef struct {
    uint8_t row[32], links[32][2];
    int link_count;
} rows;

static void make_rows(rows *r, const shape *inputs, const leaf *wanted, int points)
{
    uint32_t value[4];
    int8_t last[16];
    for (int i = 0; i < 4; i++)
        value[i] = gather(&inputs->inputs[i], &wanted->care);
    memset(last, -1, sizeof last);
    r->link_count = 0;
    for (int point = 0; point < points; point++) {
        int row = 0;
        for (int i = 0; i < 4; i++)
            row |= (value[i] >> point & 1) << i;
        r->row[point] = row;
        if (last[row] >= 0) {
            r->links[r->link_count][0] = last[row];
            r->links[r->link_count++][1] = point;
        }
        last[row] = point;
    }
}

typedef struct {
    uint16_t votes, last_voter;
} tally;

typedef struct {
    tally (*tallies)[1 << 15]; /* By shape and table; a table and its complement count as one. */
    rows shapes[MAX_SHAPES];
    int shape_count, voter, weight, most, ties, leading_shape;
    uint32_t leading_table;
    uint64_t random;
} election;

/* One vote for each table that agrees with `table` on the rows that are `known`. */
static void vote(election *e, int shape_index, uint32_t table, uint32_t known)
{
    uint32_t free_rows = ~known & 0xffff, filling = 0;
    while (__builtin_popcount(free_rows) > MAX_FREE_ROWS)
        free_rows &= free_rows - 1;
    do {
        uint32_t full = (table | filling) ^ ((table | filling) >> 15 ? 0xffff : 0);
        tally *t = &e->tallies[shape_index][full];
        if (t->last_voter != e->voter) {
            t->last_voter = e->voter;
            t->votes += e->weight;
            e->ties = t->votes > e->most ? 0 : e->ties;
            e->most = max_int(e->most, t->votes);
            if (t->votes == e->most && !random_below(&e->random, ++e->ties)) {
                e->leading_shape = shape_index;
                e->leading_table = full;
            }
        }
        filling = (filling - free_rows) & free_rows;
    } while (filling);
}

/* Vote for the table that one choice of polarities asks for, unless a row would need both values. */
static void vote_for_choice(election *e, const view *v, int shape_index, const uint32_t *cells, int count,
                            int choice)
{
    uint32_t wanted[2] = {0, 0};
    for (int i = 0; i < count; i++)
        for (uint32_t left = cells[i]; left; left &= left - 1) {
            int point = __builtin_ctz(left);
            wanted[(v->target >> point ^ choice >> i) & 1] |= 1u << e->shapes[shape_index].row[point];
        }
    if (!(wanted[0] & wanted[1]))
        vote(e, shape_index, wanted[1], wanted[0] | wanted[1]);
}

/* Vote for every helper that settles the conflicts that three signals leave. */
static void vote_for_conflicts(election *e, const view *v, const uint32_t *cells, int count)
{
    /* For each point, the choices under which the helper must be 1, and those under which it must be 0. */
    truth one[32], zero[32], all = ~COMPLEMENTED[0];
    uint32_t bound = 0;
    for (int i = 0; i < count; i++) {
        bound |= cells[i];
        for (uint32_t left = cells[i]; left; left &= left - 1) {
            int point = __builtin_ctz(left);
            one[point] = COMPLEMENTED[i] ^ -(uint64_t)(v->target >> point & 1);
            zero[point] = ~one[point];
        }
    }
    for (uint32_t left = ~bound; left; left &= left - 1)
        one[__builtin_ctz(left)] = zero[__builtin_ctz(left)] = (truth){0};
    for (int i = count; i < 8; i++)
        all &= ~COMPLEMENTED[i];
    for (int s = 0; s < e->shape_count; s++) {
        const rows *r = &e->shapes[s];
        truth choices = all;
        for (int i = 0; i < r->link_count; i++) {
            int p = r->links[i][0], q = r->links[i][1];
            choices &= ~((one[p] & zero[q]) | (zero[p] & one[q]));
        }
        for (int word = 0; word < 4 && !is_zero(choices); word++)
            for (uint64_t left = choices[word]; left; left &= left - 1)
                vote_for_choice(e, v, s, cells, count, 64 * word + __builtin_ctzll(left));
    }
}

int elect_helper(const pool *from, const leaf *leaves, int leaf_count, const shape *shapes, int shape_count,
                 uint64_t seed, uint32_t *table)
{
    election e = {.shape_count = min_int(shape_count, MAX_SHAPES), .leading_shape = -1, .random = seed};
    e.tallies = calloc(e.shape_count, sizeof *e.tallies);
    for (int i = 0; i < leaf_count && e.tallies; i++) {
        view v;
        make_view(&v, from, &leaves[i]);
        e.voter = i + 1;
        e.weight = leaves[i].weight;
        for (int s = 0; s < e.shape_count; s++)
            make_rows(&e.shapes[s], &shapes[s], &leaves[i], __builtin_popcount(v.care));
        for (int a = 0; a < v.count; a++)
            for (int b = 0; b < a; b++)
                for (int c = 0; c < b; c++) {
                    uint32_t cells[8];
                    vote_for_conflicts(&e, &v, cells, conflicts_of(&v, a, b, c, cells));
                }
    }
    free(e.tallies);
    *table = e.leading_table;
    return e.leading_shape;
}

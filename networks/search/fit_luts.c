/* The search for one LUT that matches a leaf, and for the new wire that would allow one. */
#include <stdlib.h>
#include <string.h>

#include "polarity.h"

enum { MAX_SIGNALS = 160, MAX_SHAPES = 160, MAX_FREE_ROWS = 4 };

/* A leaf and the pool, on the leaf's points alone. No two signals are equal or complementary. */
typedef struct {
    uint64_t target, care, value[MAX_SIGNALS];
    int32_t wire[MAX_SIGNALS];
    int count, tried, points;
} view;

static void make_view(view *v, const pool *from, const leaf *wanted)
{
    v->target = gather(&wanted->target, &wanted->care);
    v->care = gather(&wanted->care, &wanted->care);
    v->points = __builtin_popcountll(v->care);
    v->count = v->tried = 0;
    for (int w = 0; w < from->count && v->count < MAX_SIGNALS; w++) {
        if (from->levels[w] >= wanted->depth)
            continue;
        uint64_t value = gather(&from->values[w], &wanted->care);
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

static inline bool is_mixed(uint64_t cell, uint64_t target) { return (cell & target) && (cell & ~target); }

/* The cells that three signals leave with both values of the target; the largest comes first. */
static int conflicts_of(const view *v, int a, int b, int c, uint64_t cells[8])
{
    int count = 0;
    for (int row = 0; row < 8; row++) {
        uint64_t cell = v->care & (v->value[a] ^ -(uint64_t)(row & 1)) & (v->value[b] ^ -(uint64_t)(row >> 1 & 1)) &
                        (v->value[c] ^ -(uint64_t)(row >> 2));
        if (!is_mixed(cell, v->target))
            continue;
        cells[count] = cell;
        if (__builtin_popcountll(cell) > __builtin_popcountll(cells[0])) {
            cells[count] = cells[0];
            cells[0] = cell;
        }
        count++;
    }
    return count;
}

int fit_lut(const pool *from, const leaf *wanted, int32_t wires[4])
{
    view v;
    make_view(&v, from, wanted);
    /* Repeats stand for LUTs of fewer inputs. */
    for (int a = v.tried; a < v.count; a++)
        for (int b = 0; b <= a; b++)
            for (int c = 0; c <= b; c++) {
                uint64_t cells[8];
                int count = conflicts_of(&v, a, b, c, cells);
                for (int d = 0; d <= c; d++) {
                    int settled = 0;
                    while (settled < count && !is_mixed(cells[settled], v.value[d] ^ v.target))
                        settled++;
                    if (settled < count)
                        continue;
                    memcpy(wires, (int32_t[]){v.wire[a], v.wire[b], v.wire[c], v.wire[count ? d : c]}, 4 * sizeof *wires);
                    return 4;
                }
            }
    return 0;
}

/* A shape on a leaf's points: the row of each, and a chain of links through the points of each row. */
typedef struct {
    uint8_t row[64], links[64][2];
    int link_count;
} rows;

static void make_rows(rows *r, const shape *inputs, const leaf *wanted, int points)
{
    uint64_t value[5];
    int8_t last[32];
    for (int i = 0; i < 5; i++)
        value[i] = gather(&inputs->inputs[i], &wanted->care);
    memset(last, -1, sizeof last);
    r->link_count = 0;
    for (int point = 0; point < points; point++) {
        int row = 0;
        for (int i = 0; i < 5; i++)
            row |= (int)(value[i] >> point & 1) << i;
        r->row[point] = row;
        if (last[row] >= 0) {
            r->links[r->link_count][0] = last[row];
            r->links[r->link_count++][1] = point;
        }
        last[row] = point;
    }
}

/* A helper that works: its value on the rows of `known`. Returns true to stop the search. */
typedef bool visitor(void *context, int shape_index, uint32_t table, uint32_t known);

/* The table under one choice of polarities; false if a row would need both values. */
static bool helper_table(const view *v, const rows *r, const uint64_t *cells, int count, int choice, uint32_t *table,
                         uint32_t *known)
{
    uint32_t wanted[2] = {0, 0};
    for (int i = 0; i < count; i++)
        for (uint64_t left = cells[i]; left; left &= left - 1) {
            int point = __builtin_ctzll(left);
            wanted[(v->target >> point ^ choice >> i) & 1] |= 1u << r->row[point];
        }
    *table = wanted[1];
    *known = wanted[0] | wanted[1];
    return !(wanted[0] & wanted[1]);
}

static bool visit_triple(const view *v, const rows *shapes, int shape_count, const uint64_t *cells, int count,
                         visitor *visit, void *context)
{
    /* For each point, the choices under which the helper must be 1, and those under which it must be 0. */
    truth one[64], zero[64], all = ~COMPLEMENTED[0];
    memset(one, 0, v->points * sizeof(truth));
    memset(zero, 0, v->points * sizeof(truth));
    for (int i = 0; i < count; i++)
        for (uint64_t left = cells[i]; left; left &= left - 1) {
            int point = __builtin_ctzll(left);
            one[point] = COMPLEMENTED[i] ^ -(v->target >> point & 1);
            zero[point] = ~one[point];
        }
    for (int i = count; i < 8; i++)
        all &= ~COMPLEMENTED[i];
    for (int s = 0; s < shape_count; s++) {
        const rows *r = &shapes[s];
        truth choices = all;
        for (int i = 0; i < r->link_count && (i % 8 || !is_zero(choices)); i++) {
            int p = r->links[i][0], q = r->links[i][1];
            choices &= ~((one[p] & zero[q]) | (zero[p] & one[q]));
        }
        for (int word = 0; word < 4 && !is_zero(choices); word++)
            for (uint64_t left = choices[word]; left; left &= left - 1) {
                uint32_t table, known;
                if (helper_table(v, r, cells, count, 64 * word + __builtin_ctzll(left), &table, &known) &&
                    visit(context, s, table, known))
                    return true;
            }
    }
    return false;
}

static void visit_helpers(const pool *from, const leaf *wanted, const shape *shapes, int shape_count, visitor *visit,
                          void *context)
{
    view v;
    rows shape_rows[MAX_SHAPES];
    make_view(&v, from, wanted);
    shape_count = min_int(shape_count, MAX_SHAPES);
    for (int s = 0; s < shape_count; s++)
        make_rows(&shape_rows[s], &shapes[s], wanted, v.points);
    for (int a = v.tried; a < v.count; a++)
        for (int b = 0; b < a; b++)
            for (int c = 0; c < b; c++) {
                uint64_t cells[8];
                int count = conflicts_of(&v, a, b, c, cells);
                if (visit_triple(&v, shape_rows, shape_count, cells, count, visit, context))
                    return;
            }
}

typedef struct {
    int shape_index;
    uint32_t table;
    uint64_t random;
} pick;

static bool take_first(void *context, int shape_index, uint32_t table, uint32_t known)
{
    pick *first = context;
    first->shape_index = shape_index;
    first->table = table | ((uint32_t)random_word(&first->random) & ~known);
    return true;
}

int find_helper(const pool *from, const leaf *wanted, const shape *shapes, int shape_count, uint64_t seed,
                uint32_t *table)
{
    pick first = {.shape_index = -1, .random = seed};
    visit_helpers(from, wanted, shapes, shape_count, take_first, &first);
    *table = first.table;
    return first.shape_index;
}

typedef struct {
    uint16_t votes, last_voter;
} tally;

typedef struct {
    tally (*tallies)[1 << 15]; /* By shape and table; a table and its complement count as one. */
    int voter, weight, most, ties;
    pick leader;
} election;

static bool vote(void *context, int shape_index, uint32_t table, uint32_t known)
{
    election *e = context;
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
            if (t->votes == e->most && !random_below(&e->leader.random, ++e->ties)) {
                e->leader.shape_index = shape_index;
                e->leader.table = full;
            }
        }
        filling = (filling - free_rows) & free_rows;
    } while (filling);
    return false;
}

int elect_helper(const pool *from, const leaf *leaves, int leaf_count, const shape *shapes, int shape_count,
                 uint64_t seed, uint32_t *table)
{
    election e = {.tallies = calloc(shape_count, sizeof *e.tallies), .leader = {.shape_index = -1, .random = seed}};
    for (int i = 0; i < leaf_count && e.tallies; i++) {
        leaf voter = leaves[i];
        voter.tried = 0;
        e.voter = i + 1;
        e.weight = voter.weight;
        visit_helpers(from, &voter, shapes, shape_count, vote, &e);
    }
    free(e.tallies);
    *table = e.leader.table;
    return e.leader.shape_index;
}

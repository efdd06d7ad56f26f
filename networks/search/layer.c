#include "layer.h"

#include <stdlib.h>
#include <string.h>

/* Keeps the total weight of a sum within 64 bits. */
enum { WEIGHT_BITS = 56 };

static inline void toggle_item(list *in, int item)
{
    for (int i = 0; i < in->count; i++)
        if (in->items[i] == item) {
            in->items[i] = in->items[--in->count];
            return;
        }
    in->items[in->count++] = item;
}

static inline void flip(layer *l, int sum, int term)
{
    list *terms = &l->terms[sum];
    int before = terms->count;
    toggle_item(terms, term);
    toggle_item(&l->users[term], sum);
    l->size += nodes_for(l, terms->count) - nodes_for(l, before);
    l->pins += terms->count - before - (!!terms->count - !!before);
    if (!terms->count && !l->pinned[sum])
        l->free_slots[l->free_count++] = sum;
    if (!before && !l->pinned[sum]) {
        int at = --l->free_count;
        while (l->free_slots[at] != sum)
            at--;
        l->free_slots[at] = l->free_slots[l->free_count];
    }
}

static void toggle(layer *l, int sum, int term)
{
    l->broken |= l->edit_count == MAX_EDITS;
    l->broken |= l->terms[sum].count == MAX_LIST || l->users[term].count == MAX_LIST;
    if (l->broken)
        return;
    l->edits[l->edit_count++] = (edit){sum, term};
    flip(l, sum, term);
}

void add_identity(layer *l, int sum, int other)
{
    toggle(l, sum, other);
    for (int i = 0; i < l->terms[other].count; i++)
        toggle(l, sum, l->terms[other].items[i]);
}

int new_sum(layer *l, const list *terms)
{
    if (!l->free_count && l->slots < MAX_SUMS)
        l->free_slots[l->free_count++] = l->slots++;
    l->broken |= !l->free_count;
    int sum = l->broken ? 0 : l->free_slots[l->free_count - 1];
    for (int i = 0; i < terms->count; i++)
        toggle(l, sum, terms->items[i]);
    return sum;
}

static inline void dissolve_if_idle(layer *l, int sum)
{
    const list *terms = &l->terms[sum], *users = &l->users[sum];
    if (l->pinned[sum] || (users->count > 1 && terms->count > 1))
        return;
    while (users->count && !l->broken)
        add_identity(l, users->items[0], sum);
    while (terms->count && !l->broken)
        toggle(l, sum, terms->items[0]);
}

void tidy(layer *l)
{
    for (int i = 0; i < l->edit_count; i++) {
        dissolve_if_idle(l, l->edits[i].term);
        dissolve_if_idle(l, l->edits[i].sum);
    }
}

/* Bring levels up to date from the edited sums upwards. A cycle climbs until it passes the limit. */
static bool settle(layer *l)
{
    int16_t queue[MAX_SUMS], touched[MAX_SUMS];
    int8_t old_level[MAX_SUMS];
    enum { UNSEEN, QUEUED, SEEN };
    uint8_t state[MAX_SUMS];
    memset(state, UNSEEN, l->slots);
    unsigned head = 0, tail = 0;
    int touched_count = 0;
    list edited = {0};
    for (int next_edit = 0; next_edit < l->edit_count || head != tail;) {
        const list *stale = &edited;
        if (next_edit < l->edit_count) {
            edited.count = 1;
            edited.items[0] = l->edits[next_edit++].sum;
        } else {
            int sum = queue[head++ % MAX_SUMS], level = level_of(l, &l->terms[sum]);
            state[sum] = SEEN;
            if (level > l->depth_limit) {
                while (touched_count--)
                    l->level[touched[touched_count]] = old_level[touched_count];
                return false;
            }
            if (level == l->level[sum])
                continue;
            l->level[sum] = level;
            stale = &l->users[sum];
        }
        for (int i = 0; i < stale->count; i++) {
            int sum = stale->items[i];
            if (state[sum] == UNSEEN) {
                old_level[touched_count] = l->level[sum];
                touched[touched_count++] = sum;
            }
            if (state[sum] != QUEUED)
                queue[tail++ % MAX_SUMS] = sum;
            state[sum] = QUEUED;
        }
    }
    return true;
}

void undo(layer *l)
{
    while (l->edit_count) {
        edit last = l->edits[--l->edit_count];
        flip(l, last.sum, last.term);
    }
    l->broken = false;
}

bool commit(layer *l)
{
    bool legal = !l->broken && settle(l);
    if (!legal)
        undo(l);
    l->edit_count = 0;
    return legal;
}

layer *load_layer(const network *net, int arity, int depth_limit)
{
    int32_t users[MAX_WIRES] = {0}, sum_of[MAX_WIRES], stack[3 * MAX_WIRES + 4];
    layer *l = calloc(1, sizeof *l);
    if (!l)
        return NULL;
    l->inputs = l->slots = net->inputs;
    l->outputs = net->outputs;
    l->arity = arity;
    l->depth_limit = min_int(depth_limit, WEIGHT_BITS / (arity / 2));
    bool is_output[MAX_WIRES] = {0};
    for (int o = 0; o < net->outputs; o++)
        is_output[net->output[o]] = true;
    for (int w = net->inputs; w < net->wires; w++)
        for (int i = 0; i < net->nodes[w].count; i++)
            users[net->nodes[w].args[i]]++;
    for (int w = 0; w < net->wires; w++) {
        bool is_kept = w < net->inputs || is_output[w] || users[w] > 1;
        sum_of[w] = w < net->inputs ? w : is_kept ? l->slots++ : -1;
        if (!is_kept)
            continue;
        if (l->slots > MAX_SUMS) {
            free(l);
            return NULL;
        }
        l->pinned[sum_of[w]] = w < net->inputs || is_output[w];
        if (!l->pinned[sum_of[w]])
            l->free_slots[l->free_count++] = sum_of[w];
        int height = 0;
        for (stack[height++] = w; w >= net->inputs && height;) {
            int wire = stack[--height];
            if (wire != w && sum_of[wire] >= 0)
                toggle(l, sum_of[w], sum_of[wire]);
            else
                for (int i = 0; i < net->nodes[wire].count; i++)
                    stack[height++] = net->nodes[wire].args[i];
        }
        if (!commit(l)) {
            free(l);
            return NULL;
        }
    }
    for (int o = 0; o < net->outputs; o++)
        l->output[o] = sum_of[net->output[o]];
    return l;
}

typedef struct {
    const layer *layer;
    network *net;
    int32_t wire_of[MAX_SUMS], level[MAX_WIRES];
} storing;

/* Huffman's order gives the fewest nodes and levels. */
static int store_sum(storing *s, int sum)
{
    if (s->wire_of[sum] >= 0)
        return s->wire_of[sum];
    const list *terms = &s->layer->terms[sum];
    /* An empty sum is an input twice. */
    int wires[MAX_LIST] = {0, 0}, count = terms->count ? terms->count : 2, arity = s->layer->arity;
    for (int i = 0; i < terms->count; i++)
        wires[i] = store_sum(s, terms->items[i]);
    while (count > 1) {
        int wire = s->net->wires++, taken = 2 + (count - 2) % (arity - 1);
        node *n = &s->net->nodes[wire];
        *n = (node){.op = OP_XOR, .count = taken};
        if (arity > 2)
            *n = (node){.op = OP_LUT, .table = 0x6996 & ((1 << (1 << taken)) - 1), .count = taken};
        for (int arg = 0; arg < taken; arg++) {
            int lowest = 0;
            for (int i = 1; i < count; i++)
                lowest = s->level[wires[i]] < s->level[wires[lowest]] ? i : lowest;
            n->args[arg] = wires[lowest];
            wires[lowest] = wires[--count];
        }
        s->level[wire] = s->level[n->args[taken - 1]] + 1;
        wires[count++] = wire;
    }
    return s->wire_of[sum] = wires[0];
}

void store_layer(const layer *l, network *net)
{
    storing s = {.layer = l, .net = net};
    net->inputs = net->wires = l->inputs;
    net->outputs = l->outputs;
    for (int sum = 0; sum < l->slots; sum++)
        s.wire_of[sum] = sum < l->inputs ? sum : -1;
    for (int o = 0; o < l->outputs; o++)
        net->output[o] = store_sum(&s, l->output[o]);
}

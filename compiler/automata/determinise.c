/* The subset construction. A state's key is the sorted nodes that the last byte led to. */
#include "compiler/automata/dfa.h"

#include <stdlib.h>

enum { WORK_PER_VISIT = 24 };

struct move {
    uint32_t next;
    const struct pattern *atom;
};

/* A node is visited once before any `$` and once after one, where nothing more can be read. */
struct visit {
    uint32_t node;
    bool ended;
};

struct subsets {
    struct dfa_builder builder;
    const struct nfa *nfa;
    uint32_t *visited; /* by node and `ended`: the last state to visit it, plus one */
    struct visit *stack;
    size_t depth;
    struct move *moves;
    size_t move_count;
    uint32_t *key;
};

static void push(struct subsets *subsets, uint32_t node, bool ended)
{
    uint32_t stamp = (uint32_t)subsets->builder.dfa.states.count + 1;
    uint32_t *visited = &subsets->visited[2 * (size_t)node + ended];
    if (*visited == stamp)
        return;
    *visited = stamp;
    subsets->stack[subsets->depth++] = (struct visit){node, ended};
    subsets->builder.workspace->work_left -= WORK_PER_VISIT;
}

/* Fills `moves` with all that can be read from the key's nodes; returns whether they accept. */
static bool gather_moves(struct subsets *subsets, const uint32_t *key, size_t length)
{
    bool accepting = false, at_start = subsets->builder.dfa.states.count == 0;
    subsets->move_count = 0;
    for (size_t i = 0; i < length; i++)
        push(subsets, key[i], false);
    while (subsets->depth) {
        struct visit visit = subsets->stack[--subsets->depth];
        const struct nfa_node *node = &subsets->nfa->nodes[visit.node];
        accepting |= node->kind == NFA_ACCEPT;
        if (node->kind == NFA_READ && !visit.ended)
            subsets->moves[subsets->move_count++] = (struct move){node->next, node->atom};
        if (node->kind == NFA_FORK)
            push(subsets, node->other, visit.ended);
        if (node->kind == NFA_FORK || (node->kind == NFA_AT_START && at_start))
            push(subsets, node->next, visit.ended);
        if (node->kind == NFA_AT_END)
            push(subsets, node->next, true);
    }
    return accepting;
}

static int compare_moves(const void *left, const void *right)
{
    uint32_t first = ((const struct move *)left)->next, second = ((const struct move *)right)->next;
    return (first > second) - (first < second);
}

/* Fills `key` with where a byte leads; returns its length. */
static size_t follow(struct subsets *subsets, uint8_t byte)
{
    size_t length = 0;
    for (size_t i = 0; i < subsets->move_count; i++) {
        struct move move = subsets->moves[i];
        bool reads = move.atom->kind == PATTERN_BYTE ? move.atom->byte == byte
                                                     : byte_set_has(move.atom->set, byte);
        if (reads && (!length || subsets->key[length - 1] != move.next))
            subsets->key[length++] = move.next;
    }
    return length;
}

static void add_edges(struct subsets *subsets)
{
    struct dfa_builder *builder = &subsets->builder;
    struct workspace *workspace = builder->workspace;
    if (subsets->move_count > 1)
        qsort(subsets->moves, subsets->move_count, sizeof *subsets->moves, compare_moves);
    for (uint32_t label = 0; label < workspace->alphabet.count && workspace->work_left >= 0;
         label++) {
        size_t length = follow(subsets, workspace->alphabet.first_byte[label]);
        workspace->work_left -= (int64_t)subsets->move_count;
        if (length)
            dfa_add_edge(workspace->arena, &builder->dfa, label,
                         dfa_state_of(builder, subsets->key, length));
    }
}

bool determinise(struct workspace *workspace, const struct nfa *nfa, struct dfa *dfa)
{
    struct arena *arena = workspace->arena;
    size_t count = nfa->count, length = 0;
    struct subsets subsets = {.builder = {.workspace = workspace},
                              .nfa = nfa,
                              .visited = ARENA_NEW(arena, uint32_t, 2 * count),
                              .stack = arena_take(arena, 2 * count, sizeof(struct visit)),
                              .moves = arena_take(arena, count, sizeof(struct move)),
                              .key = arena_take(arena, count, sizeof(uint32_t))};
    workspace->work_left -= (int64_t)count * WORK_PER_VISIT;
    dfa_state_of(&subsets.builder, &nfa->start, 1);
    for (const uint32_t *key; (key = dfa_next_key(&subsets.builder, &length));) {
        dfa_open_state(arena, &subsets.builder.dfa, gather_moves(&subsets, key, length));
        add_edges(&subsets);
    }
    *dfa = subsets.builder.dfa;
    return workspace->work_left >= 0;
}

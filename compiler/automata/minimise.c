/* Hopcroft's algorithm, on the edges that exist: O(edges * log states). */
#include "compiler/automata/dfa.h"

#include <string.h>

#define NO_EDGE UINT32_MAX

/* A range of `members`; its first `marked` are about to be split from the rest. */
struct block {
    uint32_t first, end, marked;
};

/* States that cannot reach an accepting one are in no block. */
struct partition {
    const struct dfa *dfa;
    uint32_t *members, *position_of, *block_of;
    struct block *blocks;
    uint32_t block_count;
    uint32_t *touched; /* the blocks that have marks */
    uint32_t touched_count;
    uint32_t *first_into, *next_into; /* for each state, a chain of the edges that end there */
    uint32_t *next_with_label;
    uint32_t first_with_label[BYTE_COUNT];
};

/* Returns `count` times NO_STATE, which is also NO_EDGE. */
static uint32_t *new_blanks(struct arena *arena, size_t count)
{
    return memset(arena_take(arena, count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

static void put_member(struct partition *partition, uint32_t state, uint32_t position)
{
    partition->members[position] = state;
    partition->position_of[state] = position;
}

static void mark(struct partition *partition, uint32_t state)
{
    struct block *block = &partition->blocks[partition->block_of[state]];
    if (!block->marked)
        partition->touched[partition->touched_count++] = partition->block_of[state];
    uint32_t position = block->first + block->marked++;
    put_member(partition, partition->members[position], partition->position_of[state]);
    put_member(partition, state, position);
}

/* The smaller part gets the new number, and so is the one that is used again to split others. */
static void split_marked(struct partition *partition)
{
    while (partition->touched_count) {
        struct block *block = &partition->blocks[partition->touched[--partition->touched_count]];
        struct block marked = {block->first, block->first + block->marked, 0};
        struct block rest = {marked.end, block->end, 0};
        bool marked_is_smaller = block->marked < rest.end - rest.first;
        struct block smaller = marked_is_smaller ? marked : rest;
        *block = marked_is_smaller ? rest : marked;
        if (smaller.first == smaller.end)
            continue;
        for (uint32_t i = smaller.first; i < smaller.end; i++)
            partition->block_of[partition->members[i]] = partition->block_count;
        partition->blocks[partition->block_count++] = smaller;
    }
}

static void add_live_state(struct partition *partition, uint32_t state)
{
    if (partition->block_of[state] != NO_STATE)
        return;
    partition->block_of[state] = 0;
    put_member(partition, state, partition->blocks[0].end++);
}

/* Makes a block of the accepting states and one of those that lead to them. */
static void make_first_blocks(struct partition *partition)
{
    const struct dfa *dfa = partition->dfa;
    struct block *live = &partition->blocks[partition->block_count++];
    *live = (struct block){0};
    for (uint32_t state = 0; state < dfa->states.count; state++)
        if (dfa->states.items[state].accepting)
            add_live_state(partition, state);
    live->marked = live->end;
    for (uint32_t i = 0; i < live->end; i++)
        for (uint32_t edge = partition->first_into[partition->members[i]]; edge != NO_EDGE;
             edge = partition->next_into[edge])
            add_live_state(partition, dfa->edges.items[edge].from);
    partition->touched[partition->touched_count++] = 0;
    split_marked(partition);
}

/* For each label, separates the states that it takes into `splitter` from those it does not. */
static void split_by(struct partition *partition, struct block splitter)
{
    const struct dfa_edge *edges = partition->dfa->edges.items;
    uint32_t labels[BYTE_COUNT], label_count = 0;
    for (uint32_t i = splitter.first; i < splitter.end; i++) {
        for (uint32_t edge = partition->first_into[partition->members[i]]; edge != NO_EDGE;
             edge = partition->next_into[edge]) {
            uint32_t *first = &partition->first_with_label[edges[edge].label];
            if (*first == NO_EDGE)
                labels[label_count++] = edges[edge].label;
            partition->next_with_label[edge] = *first;
            *first = edge;
        }
    }
    while (label_count) {
        uint32_t *first = &partition->first_with_label[labels[--label_count]];
        for (; *first != NO_EDGE; *first = partition->next_with_label[*first])
            mark(partition, edges[*first].from);
        split_marked(partition);
    }
}

/* Returns the automaton that has one state for each block. */
static struct dfa merge_blocks(struct arena *arena, const struct partition *partition)
{
    const struct dfa *dfa = partition->dfa;
    struct dfa merged = {0};
    uint32_t *number_of = new_blanks(arena, partition->block_count);
    uint32_t *queue = ARENA_NEW(arena, uint32_t, partition->block_count);
    if (partition->block_of[0] != NO_STATE)
        number_of[partition->block_of[0]] = 0;
    for (uint32_t done = 0, count = 1; done < count; done++) {
        struct dfa_state state = dfa->states.items[queue[done]];
        dfa_open_state(arena, &merged, state.accepting);
        for (uint32_t i = state.first_edge; i < state.end_edge; i++) {
            struct dfa_edge edge = dfa->edges.items[i];
            uint32_t block = partition->block_of[edge.to];
            if (block == NO_STATE)
                continue;
            if (number_of[block] == NO_STATE) {
                number_of[block] = count;
                queue[count++] = edge.to;
            }
            dfa_add_edge(arena, &merged, edge.label, number_of[block]);
        }
    }
    return merged;
}

struct dfa minimise(struct arena *arena, const struct dfa *dfa)
{
    size_t states = dfa->states.count, edges = dfa->edges.count;
    struct partition partition = {.dfa = dfa,
                                  .members = new_blanks(arena, states),
                                  .position_of = new_blanks(arena, states),
                                  .block_of = new_blanks(arena, states),
                                  .blocks = arena_take(arena, states, sizeof(struct block)),
                                  .touched = new_blanks(arena, states),
                                  .first_into = new_blanks(arena, states),
                                  .next_into = new_blanks(arena, edges),
                                  .next_with_label = new_blanks(arena, edges)};
    memset(partition.first_with_label, 0xff, sizeof partition.first_with_label);
    for (uint32_t edge = 0; edge < edges; edge++) {
        uint32_t *first = &partition.first_into[dfa->edges.items[edge].to];
        partition.next_into[edge] = *first;
        *first = edge;
    }
    make_first_blocks(&partition);
    for (uint32_t block = 0; block < partition.block_count; block++)
        split_by(&partition, partition.blocks[block]);
    return merge_blocks(arena, &partition);
}

#include "compiler/automata/dfa.h"

enum { MOST_STATES = UINT16_MAX, MOST_CELLS = 1 << 22 };

/* Returns, for each class in turn, where it leads from each state of the finished automaton. */
static uint16_t *columns_of(struct workspace *workspace, const struct dfa *dfa, size_t states)
{
    uint16_t *columns = ARENA_NEW(workspace->arena, uint16_t, workspace->alphabet.count * states);
    for (size_t i = 0; i < dfa->edges.count; i++) {
        struct dfa_edge edge = dfa->edges.items[i];
        columns[edge.label * states + edge.from + 1] = (uint16_t)(edge.to + 1);
    }
    return columns;
}

bool tabulate(struct arena *arena, struct workspace *workspace, const struct dfa *dfa,
              struct automaton *automaton)
{
    size_t states = dfa->states.count + 1;
    *automaton = (struct automaton){0};
    if (!dfa->edges.count && !dfa->states.items[0].accepting)
        return true;
    if (states > MOST_STATES)
        return false;

    const uint16_t *columns = columns_of(workspace, dfa, states);
    struct set distinct = {0};
    uint8_t merged[BYTE_COUNT] = {0};
    for (size_t label = 0; label < workspace->alphabet.count; label++) {
        struct str column = {(const char *)&columns[label * states], states * sizeof *columns};
        merged[label] = (uint8_t)set_intern(workspace->arena, &distinct, column);
    }
    size_t class_count = distinct.members.count;
    if (states * class_count > MOST_CELLS)
        return false;

    uint8_t *classes = arena_take(arena, BYTE_COUNT, sizeof *classes);
    uint16_t *next = ARENA_NEW(arena, uint16_t, states * class_count);
    uint8_t *accepting = ARENA_NEW(arena, uint8_t, states);
    for (size_t byte = 0; byte < BYTE_COUNT; byte++)
        classes[byte] = merged[workspace->alphabet.class_of[byte]];
    for (size_t i = 0; i < dfa->edges.count; i++) {
        struct dfa_edge edge = dfa->edges.items[i];
        next[(edge.from + 1) * class_count + merged[edge.label]] = (uint16_t)(edge.to + 1);
    }
    for (size_t state = 1; state < states; state++)
        accepting[state] = dfa->states.items[state - 1].accepting;
    *automaton =
        (struct automaton){classes, next, accepting, (uint32_t)class_count, (uint32_t)states};
    return true;
}

/* Deterministic automata while they are being worked on: sparse, and with no dead state. */
#ifndef POSTERN_AUTOMATA_DFA_H
#define POSTERN_AUTOMATA_DFA_H

#include "compiler/automata/nfa.h"
#include "compiler/base/set.h"
#include "runtime/order/order.h"

#define NO_STATE UINT32_MAX

struct dfa_edge {
    uint32_t from, to;
    uint32_t label; /* a class of the alphabet */
};

struct dfa_state {
    uint32_t first_edge, end_edge; /* its edges, in the order of their labels */
    bool accepting;
};

/* State 0 starts. */
struct dfa {
    struct {
        ARRAY_OF(struct dfa_state);
    } states;
    struct {
        ARRAY_OF(struct dfa_edge);
    } edges;
};

/* What the steps of one job share. Work is in the units of budget.h, and a builder gives up when
 * `work_left` is below zero. */
struct workspace {
    struct arena *arena;
    struct alphabet alphabet;
    int64_t work_left;
};

/* Builds an automaton whose states are named by keys, which are short rows of numbers. */
struct dfa_builder {
    struct workspace *workspace;
    struct set keys;
    struct dfa dfa;
};

/* Returns the state with this key, adding the key if it is new. The first is the start. */
uint32_t dfa_state_of(struct dfa_builder *builder, const uint32_t *key, size_t length);

/* Returns the key of the next state that lacks its edges, or null if none does or work ran out. */
const uint32_t *dfa_next_key(const struct dfa_builder *builder, size_t *length);

/* Starts that state. Its edges follow, in the order of their labels. */
void dfa_open_state(struct arena *arena, struct dfa *dfa, bool accepting);
void dfa_add_edge(struct arena *arena, struct dfa *dfa, uint32_t label, uint32_t to);

/* These two return false if the work ran out. */
bool determinise(struct workspace *workspace, const struct nfa *nfa, struct dfa *dfa);
bool unite(struct workspace *workspace, const struct dfa *left, const struct dfa *right,
           struct dfa *both);

/* Returns the smallest equal automaton, its states numbered breadth first. */
struct dfa minimise(struct arena *arena, const struct dfa *dfa);

/* Lays a minimal automaton out in `arena` with the fewest classes; false if it is too large. */
bool tabulate(struct arena *arena, struct workspace *workspace, const struct dfa *dfa,
              struct automaton *automaton);

#endif

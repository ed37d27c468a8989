#include "compiler/automata/dfa.h"

#include <string.h>

/* An edge also pays for its part in minimising. */
enum { WORK_PER_EDGE = 48, WORK_PER_STATE = 48, WORK_PER_KEY_NUMBER = 4 };

uint32_t dfa_state_of(struct dfa_builder *builder, const uint32_t *key, size_t length)
{
    struct workspace *workspace = builder->workspace;
    struct str bytes = {(const char *)key, length * sizeof *key};
    size_t known = builder->keys.members.count;
    size_t state = set_intern(workspace->arena, &builder->keys, bytes);
    workspace->work_left -= WORK_PER_EDGE + (int64_t)length * WORK_PER_KEY_NUMBER;
    if (state == known) {
        workspace->work_left -= WORK_PER_STATE;
        builder->keys.members.items[state].ptr =
            memcpy(arena_take(workspace->arena, length, sizeof *key), key, bytes.len);
    }
    return (uint32_t)state;
}

const uint32_t *dfa_next_key(const struct dfa_builder *builder, size_t *length)
{
    size_t state = builder->dfa.states.count;
    if (state == builder->keys.members.count || builder->workspace->work_left < 0)
        return NULL;
    struct str bytes = builder->keys.members.items[state];
    *length = bytes.len / sizeof(uint32_t);
    const void *key = bytes.ptr;
    return key;
}

void dfa_open_state(struct arena *arena, struct dfa *dfa, bool accepting)
{
    uint32_t edge = (uint32_t)dfa->edges.count;
    ARRAY_PUSH(arena, &dfa->states, (struct dfa_state){edge, edge, accepting});
}

void dfa_add_edge(struct arena *arena, struct dfa *dfa, uint32_t label, uint32_t to)
{
    uint32_t from = (uint32_t)dfa->states.count - 1;
    ARRAY_PUSH(arena, &dfa->edges, (struct dfa_edge){from, to, label});
    dfa->states.items[from].end_edge++;
}

static struct dfa_state state_or_none(const struct dfa *dfa, uint32_t state)
{
    return state == NO_STATE ? (struct dfa_state){0} : dfa->states.items[state];
}

/* Returns where `label` leads, and drops that edge from `state`. Labels come in rising order. */
static uint32_t take_edge(const struct dfa *dfa, struct dfa_state *state, uint32_t label)
{
    if (state->first_edge == state->end_edge || dfa->edges.items[state->first_edge].label != label)
        return NO_STATE;
    return dfa->edges.items[state->first_edge++].to;
}

bool unite(struct workspace *workspace, const struct dfa *left, const struct dfa *right,
           struct dfa *both)
{
    struct dfa_builder builder = {.workspace = workspace};
    size_t length = 2;
    dfa_state_of(&builder, (uint32_t[]){0, 0}, length);
    for (const uint32_t *pair; (pair = dfa_next_key(&builder, &length));) {
        struct dfa_state first = state_or_none(left, pair[0]);
        struct dfa_state second = state_or_none(right, pair[1]);
        dfa_open_state(workspace->arena, &builder.dfa, first.accepting || second.accepting);
        workspace->work_left -= workspace->alphabet.count;
        for (uint32_t label = 0; label < workspace->alphabet.count; label++) {
            uint32_t next[] = {take_edge(left, &first, label), take_edge(right, &second, label)};
            if (next[0] != NO_STATE || next[1] != NO_STATE)
                dfa_add_edge(workspace->arena, &builder.dfa, label,
                             dfa_state_of(&builder, next, length));
        }
    }
    *both = builder.dfa;
    return workspace->work_left >= 0;
}

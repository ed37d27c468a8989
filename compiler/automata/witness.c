#include "compiler/automata/witness.h"

#include "compiler/automata/compile.h"
#include "compiler/automata/dfa.h"
#include "compiler/base/buffer.h"

#include <string.h>

enum { WORK_OF_A_SEARCH = 1 << 27, STATE_DEAD = 0, STATE_START = 1 };

/* How a state of the product was first reached. */
struct step {
    uint32_t from;
    uint8_t byte;
};

/* A breadth-first walk of the product of the automata; a key has one state of each. */
struct walk {
    struct dfa_builder builder;
    const struct demand *demands;
    size_t count, binding;
    struct set answers_seen;
    uint8_t bytes[BYTE_COUNT]; /* one of each class */
    size_t byte_count;
    struct {
        ARRAY_OF(struct step);
    } steps;
};

static void choose_bytes(struct walk *walk)
{
    static const uint8_t by_preference[][2] = {{'a', 'z'}, {'0', '9'}, {'A', 'Z'}, {'-', '/'},
                                               {'!', '~'}, {' ', ' '}, {1, 255}};
    struct arena *arena = walk->builder.workspace->arena;
    struct set seen = {0};
    char *classes = ARENA_NEW(arena, char, walk->count);
    for (size_t range = 0; range < COUNT_OF(by_preference); range++) {
        for (unsigned byte = by_preference[range][0]; byte <= by_preference[range][1]; byte++) {
            for (size_t i = 0; i < walk->count; i++)
                if (walk->demands[i].automaton->next)
                    classes[i] = (char)walk->demands[i].automaton->classes[byte];
            if (set_add(arena, &seen, (struct str){classes, walk->count})) {
                walk->bytes[walk->byte_count++] = (uint8_t)byte;
                classes = ARENA_NEW(arena, char, walk->count);
            }
        }
    }
}

/* Whether these states meet the binding demands, and give answers that none has given before. */
static bool is_new_example(struct walk *walk, const uint32_t *states)
{
    struct arena *arena = walk->builder.workspace->arena;
    char *answers = arena_take(arena, walk->count, 1);
    for (size_t i = 0; i < walk->count; i++) {
        const struct demand *demand = &walk->demands[i];
        bool accepts = states[i] != STATE_DEAD && demand->automaton->accepting[states[i]];
        if (i < walk->binding && accepts != demand->accepts)
            return false;
        answers[i] = (char)accepts;
    }
    return set_add(arena, &walk->answers_seen, (struct str){answers, walk->count});
}

/* Fills `next`; returns false if an automaton that must accept no longer can. */
static bool advance(const struct walk *walk, const uint32_t *states, uint8_t byte, uint32_t *next)
{
    for (size_t i = 0; i < walk->count; i++) {
        const struct automaton *automaton = walk->demands[i].automaton;
        next[i] =
            states[i] == STATE_DEAD
                ? STATE_DEAD
                : automaton->next[states[i] * automaton->class_count + automaton->classes[byte]];
        if (next[i] == STATE_DEAD && i < walk->binding && walk->demands[i].accepts)
            return false;
    }
    return true;
}

static struct str word_to(struct arena *arena, const struct walk *walk, uint32_t state)
{
    size_t length = 0;
    for (uint32_t at = state; at; at = walk->steps.items[at].from)
        length++;
    char *word = ARENA_NEW(arena, char, length + 1);
    for (size_t i = length; i; i--, state = walk->steps.items[state].from)
        word[i - 1] = (char)walk->steps.items[state].byte;
    return (struct str){word, length};
}

static void reach(struct walk *walk, const uint32_t *states, struct step step)
{
    if (dfa_state_of(&walk->builder, states, walk->count) == walk->steps.count)
        ARRAY_PUSH(walk->builder.workspace->arena, &walk->steps, step);
}

static enum search search(struct arena *arena, struct walk *walk, struct strs *examples)
{
    struct workspace *workspace = walk->builder.workspace;
    uint32_t *next = ARENA_NEW(workspace->arena, uint32_t, walk->count);
    for (size_t i = 0; i < walk->count; i++)
        next[i] = walk->demands[i].automaton->next ? STATE_START : STATE_DEAD;
    reach(walk, next, (struct step){0});
    size_t length = 0;
    for (const uint32_t *states; (states = dfa_next_key(&walk->builder, &length));) {
        uint32_t state = (uint32_t)walk->builder.dfa.states.count;
        if (is_new_example(walk, states)) {
            ARRAY_PUSH(arena, examples, word_to(arena, walk, state));
            if (walk->binding == walk->count)
                return SEARCH_FOUND;
        }
        dfa_open_state(workspace->arena, &walk->builder.dfa, false);
        for (size_t i = 0; i < walk->byte_count; i++)
            if (advance(walk, states, walk->bytes[i], next))
                reach(walk, next, (struct step){state, walk->bytes[i]});
    }
    if (workspace->work_left < 0)
        return SEARCH_GAVE_UP;
    return examples->count ? SEARCH_FOUND : SEARCH_NONE;
}

static enum search search_within(struct arena *arena, struct budget *budget,
                                 const struct demand *demands, size_t count, size_t binding,
                                 struct strs *examples)
{
    struct arena scratch = {0};
    struct workspace workspace = {.arena = &scratch, .work_left = WORK_OF_A_SEARCH};
    struct walk walk = {.builder = {.workspace = &workspace},
                        .demands = demands,
                        .count = count,
                        .binding = binding};
    *examples = (struct strs){0};
    choose_bytes(&walk);
    enum search result = search(arena, &walk, examples);
    arena_free(&scratch);
    spend(budget, WORK_OF_A_SEARCH - workspace.work_left);
    return result;
}

enum search find_examples(struct arena *arena, const struct demand *demands, size_t count,
                          size_t binding, struct strs *examples)
{
    return search_within(arena, NULL, demands, count, binding, examples);
}

enum search find_witness_within(struct arena *arena, struct budget *budget,
                                const struct demand *demands, size_t count, struct str *witness)
{
    struct strs examples;
    enum search result = search_within(arena, budget, demands, count, count, &examples);
    if (examples.count)
        *witness = examples.items[0];
    return result;
}

enum search find_witness(struct arena *arena, const struct demand *demands, size_t count,
                         struct str *witness)
{
    return find_witness_within(arena, NULL, demands, count, witness);
}

/* What can stand at the start of a pattern's matches. */
struct opening {
    bool nothing, wild_dash;
};

static struct opening opening_of(const struct pattern *pattern)
{
    struct opening whole = {.nothing = pattern->kind != PATTERN_CHOICE};
    if (pattern->kind == PATTERN_BYTE)
        return (struct opening){0};
    if (pattern->kind == PATTERN_SET) {
        struct byte_set dash = {0};
        byte_set_add(&dash, '-');
        return (struct opening){.wild_dash = byte_set_has(pattern->set, '-') &&
                                             memcmp(pattern->set, &dash, sizeof dash) != 0};
    }
    for (const struct pattern *part = pattern->last_part; part; part = part->previous) {
        struct opening first = opening_of(part);
        if (pattern->kind == PATTERN_CHOICE)
            whole = (struct opening){first.nothing || whole.nothing,
                                     first.wild_dash || whole.wild_dash};
        else
            whole = (struct opening){first.nothing && whole.nothing,
                                     first.wild_dash || (first.nothing && whole.wild_dash)};
    }
    whole.nothing |= pattern->kind == PATTERN_REPEAT && pattern->least == 0;
    return whole;
}

const char *option_through_wildcard(struct arena *arena, struct budget *budget, struct str pattern,
                                    const struct automaton *denied)
{
    struct pattern_error error;
    struct automaton matched, options, nothing = {0};
    const struct pattern *tree =
        is_spent(budget) ? NULL : parse_pattern(arena, DIALECT_REGEX, pattern, &error);
    if (!tree || !opening_of(tree).wild_dash ||
        !compile_within(arena, budget, DIALECT_REGEX, &pattern, 1, &matched, &error) ||
        !compile_within(arena, budget, DIALECT_REGEX, &STR("-.+"), 1, &options, &error))
        return NULL;
    const struct demand demands[] = {
        {&matched, true}, {&options, true}, {denied ? denied : &nothing, false}};
    struct strs found;
    search_within(arena, budget, demands, COUNT_OF(demands), COUNT_OF(demands), &found);
    return found.count ? found.items[0].ptr : NULL;
}

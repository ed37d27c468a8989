/* Each name of a glob becomes a few small automata. They all start anew at each slash, so the state
 * of the whole is one state of each. */
#include "compiler/automata/glob_automaton.h"

#include "compiler/automata/dfa.h"
#include "compiler/base/buffer.h"

enum { WORK_OF_A_GLOB = 1 << 24, FIRST_BEYOND_ASCII = 0x80 };

#define ANY_NAME "[^/]*"
#define TAIL "[\\x80-\\xbf]"
#define WIDE_CHARACTER                                                                           \
    "([\\xc2-\\xdf]|\\xe0[\\xa0-\\xbf]|\\xed[\\x80-\\x9f]|([\\xe1-\\xec\\xee\\xef]|\\xf0[\\x90-" \
    "\\xbf]|[\\xf1-\\xf3]" TAIL "|\\xf4[\\x80-\\x8f])" TAIL ")" TAIL
#define VALID_NAME "([^/\\x80-\\xff]|" WIDE_CHARACTER ")*"

enum unit { UNIT_CHARACTER, UNIT_BYTE, UNIT_COUNT };

/* The automata of one name: for each unit, what it must fit and then what it must not. After those
 * of all names comes one that tells whether a name is valid. */
enum { PARTS_OF_A_UNIT = 2, PARTS_OF_A_NAME = UNIT_COUNT * PARTS_OF_A_UNIT };

struct glob_builder {
    struct workspace workspace;
    const struct glob *glob;
    struct branches trees; /* one for each part */
    struct dfa *parts;
};

static void append_byte(struct buffer *regex, unsigned byte)
{
    buffer_puts(regex, "\\x");
    buffer_hex(regex, (struct str){&(char){(char)byte}, 1});
}

static void append_character(struct buffer *regex, const struct piece *piece, enum unit unit)
{
    bool is_other = piece->kind == PIECE_OTHER;
    buffer_puts(regex, is_other ? "([^/" : "([");
    for (unsigned byte = 0; byte < FIRST_BEYOND_ASCII; byte++)
        if (byte_set_has(&piece->members, (uint8_t)byte))
            append_byte(regex, byte);
    buffer_puts(regex, is_other && unit == UNIT_CHARACTER ? "\\x80-\\xff]|" WIDE_CHARACTER : "]");
    buffer_puts(regex, piece->brackets.len ? "|" : "");
    for (size_t i = 0; i < piece->brackets.len; i++)
        append_byte(regex, (uint8_t)piece->brackets.ptr[i]);
    buffer_byte(regex, ')');
}

static void add_tree(struct glob_builder *builder, struct str regex)
{
    struct arena *arena = builder->workspace.arena;
    struct pattern_error error;
    const struct pattern *tree = parse_pattern(arena, DIALECT_REGEX, regex, &error);
    ARRAY_PUSH(arena, &builder->trees, (struct branch){.tree = tree});
}

/* With no alternatives the part matches only a slash, which is in no name. */
static void add_part(struct glob_builder *builder, const struct pieces *alternatives, size_t count,
                     enum unit unit)
{
    struct buffer regex = {.arena = builder->workspace.arena};
    buffer_byte(&regex, '/');
    for (const struct pieces *pieces = alternatives; count--; pieces++) {
        buffer_byte(&regex, '|');
        for (size_t i = 0; i < pieces->count; i++)
            if (pieces->items[i].kind == PIECE_BYTE)
                append_byte(&regex, pieces->items[i].byte);
            else if (pieces->items[i].kind == PIECE_STAR)
                buffer_puts(&regex, ANY_NAME);
            else
                append_character(&regex, &pieces->items[i], unit);
    }
    builder->workspace.work_left -= (int64_t)regex.length;
    add_tree(builder, buffer_text(&regex));
}

static bool counts_characters(const struct pieces *pieces)
{
    for (size_t i = 0; i < pieces->count; i++)
        if (pieces->items[i].kind == PIECE_OTHER)
            return true;
    return false;
}

/* Most globs mean the same in either unit, and are built far sooner if all names count as valid. */
static void add_trees(struct glob_builder *builder)
{
    bool units_differ = false;
    for (size_t i = 0; i < builder->glob->names.count; i++) {
        const struct glob_name *name = &builder->glob->names.items[i];
        units_differ |= counts_characters(&name->pieces);
        for (size_t j = 0; j < name->exceptions.count; j++)
            units_differ |= counts_characters(&name->exceptions.items[j]);
        for (enum unit unit = UNIT_CHARACTER; unit < UNIT_COUNT; unit++) {
            add_part(builder, &name->pieces, 1, unit);
            add_part(builder, name->exceptions.items, name->exceptions.count, unit);
        }
    }
    add_tree(builder, units_differ ? STR(VALID_NAME) : STR(ANY_NAME));
}

static bool build_parts(struct glob_builder *builder)
{
    struct workspace *workspace = &builder->workspace;
    add_trees(builder);
    find_alphabet(workspace->arena, &builder->trees, &workspace->alphabet);
    builder->parts = ARENA_NEW(workspace->arena, struct dfa, builder->trees.count);
    for (size_t i = 0; i < builder->trees.count; i++) {
        struct branches one = {.items = &builder->trees.items[i], .count = 1};
        struct nfa nfa = build_nfa(workspace->arena, &one);
        if (!determinise(workspace, &nfa, &builder->parts[i]))
            return false;
    }
    return true;
}

static bool part_accepts(const struct glob_builder *builder, const uint32_t *states, size_t part)
{
    return states[part] != NO_STATE && builder->parts[part].states.items[states[part]].accepting;
}

static bool name_matches(const struct glob_builder *builder, const uint32_t *states, size_t name)
{
    enum unit unit =
        part_accepts(builder, states, builder->trees.count - 1) ? UNIT_CHARACTER : UNIT_BYTE;
    size_t part = name * PARTS_OF_A_NAME + (size_t)unit * PARTS_OF_A_UNIT;
    return part_accepts(builder, states, part) && !part_accepts(builder, states, part + 1);
}

/* A `**` may stand for no name at all, so the one after it starts too. */
static void start_name(const struct glob_builder *builder, uint32_t *states, size_t name)
{
    for (; name < builder->glob->names.count; name++) {
        for (size_t part = 0; part < PARTS_OF_A_NAME; part++)
            states[name * PARTS_OF_A_NAME + part] = 0;
        states[builder->trees.count - 1] = 0;
        if (!builder->glob->names.items[name].is_deep)
            break;
    }
}

static void stop_all(const struct glob_builder *builder, uint32_t *states)
{
    for (size_t part = 0; part < builder->trees.count; part++)
        states[part] = NO_STATE;
}

static void read_slash(const struct glob_builder *builder, const uint32_t *states, uint32_t *next)
{
    stop_all(builder, next);
    for (size_t name = 0; name < builder->glob->names.count; name++)
        if (name_matches(builder, states, name))
            start_name(builder, next, builder->glob->names.items[name].is_deep ? name : name + 1);
}

static uint32_t state_after(const struct dfa *dfa, uint32_t state, uint32_t label)
{
    if (state == NO_STATE)
        return NO_STATE;
    struct dfa_state from = dfa->states.items[state];
    for (uint32_t edge = from.first_edge; edge < from.end_edge; edge++)
        if (dfa->edges.items[edge].label == label)
            return dfa->edges.items[edge].to;
    return NO_STATE;
}

static void read_label(const struct glob_builder *builder, const uint32_t *states, uint32_t label,
                       uint32_t *next)
{
    if (label == builder->workspace.alphabet.class_of['/'])
        read_slash(builder, states, next);
    else
        for (size_t part = 0; part < builder->trees.count; part++)
            next[part] = state_after(&builder->parts[part], states[part], label);
}

static bool join_parts(struct glob_builder *builder, struct dfa *whole)
{
    struct workspace *workspace = &builder->workspace;
    struct dfa_builder joined = {.workspace = workspace};
    size_t length = builder->trees.count;
    uint32_t *next = ARENA_NEW(workspace->arena, uint32_t, length);
    stop_all(builder, next);
    start_name(builder, next, 0);
    dfa_state_of(&joined, next, length);
    for (const uint32_t *states; (states = dfa_next_key(&joined, &length));) {
        dfa_open_state(workspace->arena, &joined.dfa,
                       name_matches(builder, states, builder->glob->names.count - 1));
        for (uint32_t label = 0; label < workspace->alphabet.count; label++) {
            read_label(builder, states, label, next);
            dfa_add_edge(workspace->arena, &joined.dfa, label, dfa_state_of(&joined, next, length));
        }
    }
    *whole = joined.dfa;
    return workspace->work_left >= 0;
}

bool compile_glob(struct arena *arena, struct budget *budget, const struct glob *glob,
                  struct automaton *automaton)
{
    struct arena scratch = {0};
    struct glob_builder builder = {.workspace = {.arena = &scratch, .work_left = WORK_OF_A_GLOB},
                                   .glob = glob};
    struct dfa whole;
    bool is_built = build_parts(&builder) && join_parts(&builder, &whole);
    if (is_built) {
        struct dfa minimal = minimise(&scratch, &whole);
        is_built = tabulate(arena, &builder.workspace, &minimal, automaton);
    }
    arena_free(&scratch);
    spend(budget, WORK_OF_A_GLOB - builder.workspace.work_left);
    return is_built;
}

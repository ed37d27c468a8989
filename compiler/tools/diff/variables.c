/* A caller's variable gets through if it is passed or inherited, and neither removed nor set. */
#include "compiler/automata/witness.h"
#include "compiler/tools/diff/comparison.h"

struct gate {
    struct automaton passed, stopped;
};

struct gates {
    const struct comparison *comparison;
    struct gate from, to;
    bool are_known; /* else one was too large to compile */
    const struct automaton *valid_name;
};

static struct value assigned_name(const struct value *assignment)
{
    struct value name = *assignment;
    struct str rest;
    str_cut(assignment->text, '=', &name.text, &rest);
    return name;
}

static bool build_gate(struct arena *arena, const struct policy *policy, struct gate *gate)
{
    struct values all = {.items = &(struct value){.text = STR("*")}, .count = 1}, stopped = {0};
    for (size_t i = 0; i < policy->env.remove.count; i++)
        ARRAY_PUSH(arena, &stopped, policy->env.remove.items[i]);
    for (size_t i = 0; i < policy->env.set.count; i++)
        if (!name_has_wildcard(assigned_name(&policy->env.set.items[i]).text))
            ARRAY_PUSH(arena, &stopped, assigned_name(&policy->env.set.items[i]));
    bool inherits = policy->env.mode.number == ENV_INHERIT;
    return compile_values(arena, DIALECT_NAME, inherits ? &all : &policy->env.pass,
                          &gate->passed) &&
           compile_values(arena, DIALECT_NAME, &stopped, &gate->stopped);
}

/* Looks for a variable that fits `name`, and gets through only in `to`. */
static enum search find_leak(const struct gates *gates, struct str name, struct str *leak)
{
    struct arena *arena = gates->comparison->arena;
    if (!gates->are_known)
        return SEARCH_GAVE_UP;
    struct demand demands[] = {{automaton_of(arena, DIALECT_NAME, name), true},
                               {gates->valid_name, true},
                               {&gates->to.passed, true},
                               {&gates->to.stopped, false},
                               {&gates->from.passed, false}};
    enum search result = find_witness(arena, demands, COUNT_OF(demands), leak);
    demands[COUNT_OF(demands) - 1] = (struct demand){&gates->from.stopped, true};
    return result != SEARCH_NONE ? result : find_witness(arena, demands, COUNT_OF(demands), leak);
}

static void try_name(const struct gates *gates, const char *key, struct str name)
{
    struct arena *arena = gates->comparison->arena;
    struct str leak;
    enum search result = find_leak(gates, name, &leak);
    if (result == SEARCH_GAVE_UP)
        note_doubt(gates->comparison, key, "passes %s", shown_word(arena, name));
    else if (result == SEARCH_FOUND && str_is(name, "*"))
        note_gain(gates->comparison, key, "passes variables that it does not name");
    else if (result == SEARCH_FOUND && name_has_wildcard(name))
        note_gain(gates->comparison, key, "passes %s, such as %s", shown_word(arena, name),
                  shown_word(arena, leak));
    else if (result == SEARCH_FOUND)
        note_gain(gates->comparison, key, "passes %s", shown_word(arena, name));
}

static void try_names(const struct gates *gates, const char *key, const struct values *names,
                      const struct values *except)
{
    struct set known = set_of_values(gates->comparison->arena, except);
    for (size_t i = 0; i < names->count; i++)
        if (set_find(&known, names->items[i].text) == SET_ABSENT)
            try_name(gates, key, names->items[i].text);
}

/* A variable can loosen a program by being there or by being gone, so any change widens. */
static void compare_assignments(const struct comparison *comparison)
{
    struct arena *arena = comparison->arena;
    const struct values *before = &comparison->from->env.set, *after = &comparison->to->env.set;
    struct set assignments = set_of_values(arena, before), names = {0};
    for (size_t i = 0; i < before->count; i++)
        set_add(arena, &names, assigned_name(&before->items[i]).text);
    for (size_t i = 0; i < after->count; i++) {
        struct str name = assigned_name(&after->items[i]).text;
        bool was_set = set_find(&names, name) != SET_ABSENT;
        if (set_find(&assignments, after->items[i].text) != SET_ABSENT ||
            (was_set && !comparison->is_forward))
            continue;
        const char *text =
            arena_printf(arena, "%s sets %s%s", comparison->is_forward ? "now" : "no longer",
                         shown_word(arena, name), was_set ? " to another value" : "");
        ARRAY_PUSH(arena, comparison->changes, (struct change){CHANGE_WIDENED, "env.set", text});
    }
}

void compare_variables(const struct comparison *comparison)
{
    struct arena *arena = comparison->arena;
    const struct policy *from = comparison->from, *to = comparison->to;
    struct gates gates = {.comparison = comparison,
                          .valid_name = automaton_of(arena, DIALECT_REGEX, STR("[^=]+"))};
    gates.are_known = build_gate(arena, from, &gates.from) && build_gate(arena, to, &gates.to);
    if (to->env.mode.number == ENV_CLEAN)
        try_names(&gates, "env.pass", &to->env.pass, &from->env.pass);
    else if (from->env.mode.number == ENV_CLEAN)
        try_name(&gates, "env.mode", STR("*"));
    try_names(&gates, "env.remove", &from->env.remove, &to->env.remove);
    compare_assignments(comparison);
}

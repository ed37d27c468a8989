/* A caller's variable gets through if it is passed or inherited, and neither removed nor set. */
#include "compiler/automata/witness.h"
#include "compiler/lower/lower.h"
#include "compiler/lower/tables.h"
#include "compiler/policy/proxy_variables.h"
#include "compiler/tools/diff/comparison.h"

struct name_filter {
    struct automaton passed, stopped;
};

struct filters {
    const struct comparison *comparison;
    struct name_filter from, to;
    bool folds_case; /* as Windows does */
    bool are_known;  /* else one was too large to compile */
    const struct automaton *valid_name;
};

static struct value assigned_name(const struct value *assignment)
{
    struct value name = *assignment;
    struct str rest;
    str_cut(assignment->text, '=', &name.text, &rest);
    return name;
}

/* Returns the variables that the launcher sets or withholds because of other keys. */
static struct values implied_names(struct arena *arena, const struct policy *policy)
{
    struct values names = {0};
    if (policy->exec.scratch.number)
        ARRAY_PUSH(arena, &names, (struct value){.text = STR("TMPDIR")});
    if (resolves_over_tcp(policy))
        ARRAY_PUSH(arena, &names, (struct value){.text = STR("RES_OPTIONS")});
    for (size_t i = 0; policy->net.mode.number == NET_HOSTS && i < COUNT_OF(proxy_variables); i++)
        ARRAY_PUSH(arena, &names, (struct value){.text = str_from(proxy_variables[i])});
    return names;
}

static struct str as_compared(const struct filters *filters, struct str name)
{
    return filters->folds_case ? in_upper_case(filters->comparison->arena, name) : name;
}

static bool compile_names(const struct filters *filters, const struct values *names,
                          struct automaton *automaton)
{
    struct arena *arena = filters->comparison->arena;
    struct values compared = {0};
    for (size_t i = 0; i < names->count; i++)
        ARRAY_PUSH(arena, &compared,
                   (struct value){.text = as_compared(filters, names->items[i].text)});
    return compile_values(arena, DIALECT_NAME, &compared, automaton);
}

static bool build_filter(const struct filters *filters, const struct policy *policy,
                         struct name_filter *filter)
{
    struct arena *arena = filters->comparison->arena;
    struct values all = {.items = &(struct value){.text = STR("*")}, .count = 1};
    struct values stopped = implied_names(arena, policy);
    for (size_t i = 0; i < policy->env.remove.count; i++)
        ARRAY_PUSH(arena, &stopped, policy->env.remove.items[i]);
    for (size_t i = 0; i < policy->env.set.count; i++)
        if (!name_has_wildcard(assigned_name(&policy->env.set.items[i]).text))
            ARRAY_PUSH(arena, &stopped, assigned_name(&policy->env.set.items[i]));
    bool inherits = policy->env.mode.number == ENV_INHERIT;
    return compile_names(filters, inherits ? &all : &policy->env.pass, &filter->passed) &&
           compile_names(filters, &stopped, &filter->stopped);
}

static struct filters filters_of(const struct comparison *comparison, bool folds_case)
{
    const struct str valid_name = folds_case ? STR("[^=a-z]+") : STR("[^=]+");
    struct filters filters = {.comparison = comparison,
                              .folds_case = folds_case,
                              .valid_name =
                                  automaton_of(comparison->arena, DIALECT_REGEX, valid_name)};
    filters.are_known = build_filter(&filters, comparison->from, &filters.from) &&
                        build_filter(&filters, comparison->to, &filters.to);
    return filters;
}

/* Looks for a variable that fits `name`, and gets through only in `to`. */
static enum search find_leak(const struct filters *filters, struct str name, struct str *leak)
{
    struct arena *arena = filters->comparison->arena;
    if (!filters->are_known)
        return SEARCH_GAVE_UP;
    struct demand demands[] = {
        {automaton_of(arena, DIALECT_NAME, as_compared(filters, name)), true},
        {filters->valid_name, true},
        {&filters->to.passed, true},
        {&filters->to.stopped, false},
        {&filters->from.passed, false}};
    enum search result = find_witness(arena, demands, COUNT_OF(demands), leak);
    demands[COUNT_OF(demands) - 1] = (struct demand){&filters->from.stopped, true};
    return result != SEARCH_NONE ? result : find_witness(arena, demands, COUNT_OF(demands), leak);
}

static void try_name(const struct filters *filters, const char *key, struct str name)
{
    struct arena *arena = filters->comparison->arena;
    struct str leak;
    enum search result = find_leak(filters, name, &leak);
    if (result == SEARCH_GAVE_UP)
        note_doubt(filters->comparison, key, "passes %s", shown_word(arena, name));
    else if (result == SEARCH_FOUND && filters->folds_case)
        note_gain(filters->comparison, key, "passes %s, on Windows", shown_word(arena, leak));
    else if (result == SEARCH_FOUND && str_is(name, "*"))
        note_gain(filters->comparison, key, "passes variables that it does not name");
    else if (result == SEARCH_FOUND && name_has_wildcard(name))
        note_gain(filters->comparison, key, "passes %s, such as %s", shown_word(arena, name),
                  shown_word(arena, leak));
    else if (result == SEARCH_FOUND)
        note_gain(filters->comparison, key, "passes %s", shown_word(arena, name));
}

static void try_names(const struct filters *filters, const char *key, const struct values *names,
                      const struct values *except)
{
    struct set known = set_of_values(filters->comparison->arena, except);
    for (size_t i = 0; i < names->count; i++)
        if (set_find(&known, names->items[i].text) == SET_ABSENT)
            try_name(filters, key, names->items[i].text);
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
    struct filters filters = filters_of(comparison, false);
    size_t changes_before = comparison->changes->count;
    if (to->env.mode.number == ENV_CLEAN)
        try_names(&filters, "env.pass", &to->env.pass, &from->env.pass);
    else if (from->env.mode.number == ENV_CLEAN)
        try_name(&filters, "env.mode", STR("*"));
    try_names(&filters, "env.remove", &from->env.remove, &to->env.remove);
    /* Where case is ignored, a dropped `remove` may have stopped a name in another case. */
    if (comparison->changes->count == changes_before &&
        !values_within(arena, &from->env.remove, &to->env.remove)) {
        struct filters folding = filters_of(comparison, true);
        try_names(&folding, "env.remove", &from->env.remove, &to->env.remove);
    }
    const struct values were_implied = implied_names(arena, from),
                        implied = implied_names(arena, to);
    try_names(&filters, "env.pass", &were_implied, &implied);
    compare_assignments(comparison);
}

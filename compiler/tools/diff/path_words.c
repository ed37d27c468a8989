#include "compiler/tools/diff/path_words.h"

#include "compiler/automata/glob_automaton.h"
#include "runtime/order/match.h"

#include <string.h>

/* A real path has no empty name, `.` or `..`. */
#define REAL_NAME "([^/.][^/]*|\\.[^/.][^/]*|\\.\\.[^/]+)"

struct search_for_paths {
    struct arena *arena;
    struct budget *budget;
    struct {
        ARRAY_OF(struct demand);
    } demands;
    bool has_failed;
};

/* Beneath a pattern's `/` lie only the paths that start at the root. */
static const char *base_of(const struct slot *slot)
{
    _Static_assert(START_ROOT == 0, "a pseudo path starts with the digit of its kind");
    const char *directory = slot->directories->members.items[0];
    return strcmp(directory, "/") == 0 ? "/0" : directory;
}

bool slot_admits_path(const struct slot *slot, const char *path)
{
    if (!slot->glob)
        return outermost_over(slot->directories, path) != NULL;
    const char *rest = after_prefix(path, base_of(slot));
    return rest && *rest == '/' &&
           automaton_accepts(&slot->glob->pattern, rest + 1, strlen(rest + 1));
}

/* Adds the automaton of a pattern's matches beneath a directory, or with none of just that. */
static void demand_paths(struct search_for_paths *search, const char *directory,
                         const char *pattern)
{
    struct glob names = {0};
    struct pattern_error error;
    if (pattern)
        parse_glob(search->arena, str_from(pattern), &names, &error);
    struct glob glob = glob_beneath(search->arena, directory, &names);
    struct automaton *automaton = ARENA_NEW(search->arena, struct automaton, 1);
    ARRAY_PUSH(search->arena, &search->demands, (struct demand){automaton, true});
    search->has_failed = search->has_failed || is_spent(search->budget) ||
                         !compile_glob(search->arena, search->budget, &glob, automaton);
}

/* A rival's directory that lies elsewhere, or above, says the same of every example. */
static void demand_rival(struct search_for_paths *search, const struct slot *rival,
                         const char *directory)
{
    if (rival->glob) {
        if (path_within(base_of(rival), directory) || path_within(directory, base_of(rival)))
            demand_paths(search, base_of(rival), rival->glob->glob);
        return;
    }
    for (size_t i = 0; i < rival->directories->members.count && !search->has_failed; i++) {
        const char *lower = rival->directories->members.items[i];
        if (!path_within(lower, directory))
            continue;
        demand_paths(search, lower, NULL);
        demand_paths(search, lower, "**");
    }
}

static bool add_examples_beneath(struct arena *arena, struct budget *budget, const char *directory,
                                 const char *pattern, const struct slot_list *rivals,
                                 struct strs *paths)
{
    enum { BINDING = 2 };
    struct arena scratch = {0};
    struct search_for_paths search = {.arena = &scratch, .budget = budget};
    struct strs examples = {0};
    const struct automaton *real =
        automaton_of(&scratch, DIALECT_REGEX, STR("[^/]+(/" REAL_NAME ")*/" REAL_NAME));
    ARRAY_PUSH(&scratch, &search.demands, (struct demand){real, true});
    demand_paths(&search, directory, pattern);
    for (size_t i = 0; i < rivals->count; i++)
        demand_rival(&search, rivals->items[i], directory);
    bool is_whole =
        !search.has_failed && find_examples(&scratch, search.demands.items, search.demands.count,
                                            BINDING, &examples) != SEARCH_GAVE_UP;
    for (size_t i = 0; i < examples.count; i++)
        ARRAY_PUSH(arena, paths,
                   str_from(arena_printf(arena, "/%.*s", STR_ARG(examples.items[i]))));
    arena_free(&scratch);
    return is_whole;
}

static bool is_admitted_by_pattern(const struct slot_list *rivals, const char *path)
{
    for (size_t i = 0; i < rivals->count; i++)
        if (rivals->items[i]->glob && slot_admits_path(rivals->items[i], path))
            return true;
    return false;
}

bool add_path_examples(struct arena *arena, struct budget *budget, const struct slot *slot,
                       const struct slot_list *rivals, struct strs *paths)
{
    if (slot->glob)
        return add_examples_beneath(arena, budget, base_of(slot), slot->glob->glob, rivals, paths);
    for (size_t i = 0; i < slot->directories->members.count; i++) {
        const char *directory = slot->directories->members.items[i];
        ARRAY_PUSH(arena, paths, str_from(directory));
        /* A plain rival that admits the directory admits all beneath it, so it is the hardest. */
        if (is_admitted_by_pattern(rivals, directory) &&
            !add_examples_beneath(arena, budget, directory, "**", rivals, paths))
            return false;
    }
    return true;
}

bool may_share_a_path(struct arena *arena, const struct slot *one, const struct slot *other)
{
    if (one->directories->members.count != 1 || other->directories->members.count != 1)
        return true;
    const char *first = one->directories->members.items[0];
    const char *second = other->directories->members.items[0];
    if (!one->glob || !other->glob || strcmp(first, second) != 0)
        return may_cover(first, second) || may_cover(second, first);
    const struct demand demands[] = {{&one->glob->pattern, true}, {&other->glob->pattern, true}};
    struct str witness;
    return find_witness(arena, demands, COUNT_OF(demands), &witness) != SEARCH_NONE;
}

static struct slot_list expanding_slots(struct arena *arena, const struct grammar *grammar)
{
    struct slot_list slots = {0};
    for (size_t i = 0; grammar->policy->args.from.number == FROM_SSH && i < grammar->slots.count;
         i++)
        if (grammar->slots.items[i].repeats && !grammar->slots.items[i].prefix.len)
            ARRAY_PUSH(arena, &slots, &grammar->slots.items[i]);
    return slots;
}

static bool any_admits(const struct slot_list *slots, const char *path)
{
    for (size_t i = 0; i < slots->count; i++)
        if (slot_admits_path(slots->items[i], path))
            return true;
    return false;
}

void compare_wildcards(const struct comparison *comparison, const struct grammar *from,
                       const struct grammar *to)
{
    struct arena *arena = comparison->arena;
    struct slot_list before = expanding_slots(arena, from), after = expanding_slots(arena, to);
    struct set forms = set_of_values(arena, &comparison->from->args.form);
    struct budget budget = POLICY_BUDGET;
    for (size_t i = 0; i < after.count; i++) {
        const struct slot *slot = after.items[i];
        struct strs paths = {0};
        if (before.count && slot->directories != to->under &&
            set_find(&forms, slot->entry->text) != SET_ABSENT)
            continue;
        if (!add_path_examples(arena, &budget, slot, &before, &paths)) {
            note_doubt(comparison, slot->key, "expands wildcards to more names");
            return;
        }
        for (size_t j = 0; j < paths.count; j++)
            if (!any_admits(&before, paths.items[j].ptr)) {
                note_gain(comparison, slot->key, "expands wildcards to %s",
                          shown_path(arena, paths.items[j].ptr));
                return;
            }
    }
}

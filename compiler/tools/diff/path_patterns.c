/* A pattern names no path at which the two maps could be asked. So for each old one, the automata
 * are searched for a path that it protects and that no new one does. */
#include "compiler/automata/glob_automaton.h"
#include "compiler/automata/witness.h"
#include "compiler/policy/values.h"
#include "compiler/tools/diff/files.h"

enum { MOST_DEMANDS = 200 };

struct demands {
    ARRAY_OF(struct demand);
};

static const struct value *line_of(const struct path_rule *rule)
{
    return rule->line;
}

/* Whether `now` takes as much away as `old` wherever both match. With a `-`, a line is dropped when
 * its variable is unset. */
static bool is_as_strong(const struct path_rule *now, const struct path_rule *old)
{
    bool may_be_dropped = pseudo_path_start(now->path) == START_NAMED &&
                          is_optional_grant(line_of(now)) && !is_optional_grant(line_of(old));
    return (now->kind == PATH_HIDDEN || now->kind == old->kind) && !may_be_dropped;
}

static bool is_surely_kept(const struct path_maps *maps, const struct path_rule *old)
{
    struct path_answer above = path_map_ask(&maps->to, old->path);
    if (is_decided_by(above, PATH_HIDDEN) && is_as_strong(above.rule, old))
        return true;
    for (const struct path_rule *now = maps->to.patterns; now; now = now->next)
        if (is_as_strong(now, old) && strcmp(now->path, old->path) == 0 &&
            str_equal(granted_path(line_of(now)->text), granted_path(line_of(old)->text)))
            return true;
    return false;
}

/* Returns what a rule names as a pattern for whole pseudo paths, less their first slash. */
static struct glob rooted_glob(struct arena *arena, const struct path_rule *rule)
{
    struct glob glob = rule->pattern ? glob_of(arena, line_of(rule)->pattern) : (struct glob){0};
    return glob_beneath(arena, rule->path, &glob);
}

static bool add_demand(struct arena *arena, struct budget *budget, struct demands *demands,
                       const struct glob *glob, bool accepts)
{
    struct automaton *automaton = ARENA_NEW(arena, struct automaton, 1);
    ARRAY_PUSH(arena, demands, (struct demand){automaton, accepts});
    return !is_spent(budget) && compile_glob(arena, budget, glob, automaton);
}

/* A hide also beats all beneath what it matches. A read_only that matches higher up is weaker,
 * because a write grant could now lie between it and the old place. */
static bool demand_escape_from(struct arena *arena, struct budget *budget, struct demands *demands,
                               const struct path_rule *now)
{
    struct glob glob = rooted_glob(arena, now);
    if (!add_demand(arena, budget, demands, &glob, false))
        return false;
    struct glob_name beneath = {.is_deep = true};
    ARRAY_PUSH(arena, &beneath.pieces, (struct piece){.kind = PIECE_STAR});
    ARRAY_PUSH(arena, &glob.names, beneath);
    return now->kind != PATH_HIDDEN || add_demand(arena, budget, demands, &glob, false);
}

/* A policy may name very many paths, so only those take part that cover a witness. */
static enum search search_past_named_paths(const struct path_maps *maps, struct budget *budget,
                                           const struct path_rule *old, struct demands *demands,
                                           struct str *witness)
{
    struct arena *arena = maps->comparison->arena;
    for (;;) {
        enum search result =
            find_witness_within(arena, budget, demands->items, demands->count, witness);
        if (result != SEARCH_FOUND)
            return result;
        const char *path = arena_printf(arena, "/%s", witness->ptr);
        const struct path_rule *now = path_map_ask(&maps->to, path).rule;
        if (!now || now->pattern || !is_as_strong(now, old) || demands->count > MOST_DEMANDS ||
            (now->kind != PATH_HIDDEN && strcmp(now->path, path) != 0))
            return result;
        if (!demand_escape_from(arena, budget, demands, now))
            return SEARCH_GAVE_UP;
    }
}

static enum search find_uncovered(const struct path_maps *maps, struct budget *budget,
                                  const struct path_rule *old, struct str *witness)
{
    struct arena *arena = maps->comparison->arena;
    struct demands demands = {0};
    struct glob glob = rooted_glob(arena, old);
    const struct automaton *normal =
        automaton_of(arena, DIALECT_REGEX, STR("[^/]+(/([^/.][^/]*|\\.[^/.][^/]*|\\.\\.[^/]+))*"));
    ARRAY_PUSH(arena, &demands, (struct demand){normal, true});
    if (!add_demand(arena, budget, &demands, &glob, true))
        return SEARCH_GAVE_UP;
    for (const struct path_rule *now = maps->to.patterns; now; now = now->next)
        if (is_as_strong(now, old) &&
            (path_within(now->path, old->path) || path_within(old->path, now->path)) &&
            !demand_escape_from(arena, budget, &demands, now))
            return SEARCH_GAVE_UP;
    return search_past_named_paths(maps, budget, old, &demands, witness);
}

static void compare_pattern(const struct path_maps *maps, struct budget *budget,
                            const struct path_rule *old)
{
    const struct comparison *comparison = maps->comparison;
    struct arena *arena = comparison->arena;
    const char *key = key_of_rule(comparison, old->kind);
    const char *line = shown_word(arena, line_of(old)->text);
    struct str witness;
    enum search result = find_uncovered(maps, budget, old, &witness);
    if (result == SEARCH_GAVE_UP)
        note_doubt(comparison, key, "reaches what %s covers: the patterns are too hard to compare",
                   line);
    if (result != SEARCH_FOUND)
        return;
    const char *path = arena_printf(arena, "/%s", witness.ptr);
    enum path_access access = path_map_ask(&maps->to, path).access;
    if (access > path_map_ask(&maps->from, path).access)
        note_gain(comparison, key, "%s %s, which matches %s",
                  access == MAY_WRITE ? "writes" : "reads", shown_path(arena, path), line);
    else
        note_doubt(comparison, key, "%s what matches %s, such as %s",
                   old->kind == PATH_HIDDEN ? "reads" : "writes", line, shown_path(arena, path));
}

/* A new write grant beneath an old one reopens what a pattern matches there. The maps show that
 * only if both are spelled from the same start. */
static void compare_reopened(const struct path_maps *maps, const struct path_rule *grant)
{
    struct arena *arena = maps->comparison->arena;
    if (has_rule(&maps->from, PATH_WRITABLE, grant->path) ||
        path_map_ask(&maps->from, grant->path).access != MAY_WRITE)
        return;
    for (const struct path_rule *old = maps->from.patterns; old; old = old->next)
        if (old->kind == PATH_READ_ONLY && !has_same_start(old->path, grant->path) &&
            may_cover(old->path, grant->path)) {
            note_doubt(maps->comparison, "fs.read_write", "writes %s, if it matches %s",
                       shown_path(arena, grant->path), shown_word(arena, line_of(old)->text));
            return;
        }
}

void compare_path_patterns(const struct path_maps *maps)
{
    struct budget budget = POLICY_BUDGET;
    for (const struct path_rule *old = maps->from.patterns; old; old = old->next)
        if (!is_surely_kept(maps, old))
            compare_pattern(maps, &budget, old);
    for (const struct path_rule *rule = maps->to.first; rule; rule = rule->next)
        if (rule->kind == PATH_WRITABLE)
            compare_reopened(maps, rule);
}

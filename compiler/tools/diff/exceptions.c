/* An exception is a hide, a tmpfs or a read_only. It can stop holding although the path maps show
 * no gain: it may cut into a grant that is spelled from another start, it may stop a {write} word,
 * or it may have become optional. */
#include "compiler/tools/diff/files.h"

enum { MOST_PAIRS = 1 << 21 };

struct side {
    const struct path_map *map;
    struct path_set required;      /* the paths without a `-` */
    struct path_set read, written; /* the directories of {read} and of {write} words */
};

struct sides {
    const struct comparison *comparison;
    struct side from, to;
    int64_t pairs_left; /* below zero, the search has been given up */
};

static void add_words(struct arena *arena, const struct policy *policy, struct forms forms,
                      struct side *side)
{
    for (uint32_t i = 0; i < forms.count; i++)
        for (uint32_t j = 0; j < forms.items[i].count; j++) {
            const struct word *word = &forms.items[i].words[j];
            if (word->kind == WORD_READ || word->kind == WORD_WRITE)
                add_word_directories(arena, policy, word,
                                     word->kind == WORD_READ ? &side->read : &side->written);
        }
}

static struct side side_of(struct arena *arena, const struct policy *policy,
                           const struct path_map *map)
{
    struct side side = {.map = map};
    for (enum path_rule_kind kind = PATH_HIDDEN; kind <= PATH_SOCKET; kind++) {
        const struct values *entries = entries_of_kind(policy, kind);
        for (size_t i = 0; i < entries->count; i++)
            if (!is_optional_grant(&entries->items[i]) && !entries->items[i].pattern)
                path_set_add(&side.required, pseudo_grant_path(arena, policy, &entries->items[i]));
    }
    add_words(arena, policy, policy->automata.forms, &side);
    add_words(arena, policy, policy->automata.options, &side);
    return side;
}

static bool may_go_on(struct sides *sides)
{
    return --sides->pairs_left >= 0;
}

/* Sets of kinds of rules. */
enum {
    WRITE_GRANTS = 1 << PATH_WRITABLE,
    ALL_GRANTS = WRITE_GRANTS | 1 << PATH_READ_ONLY | 1 << PATH_READABLE | 1 << PATH_SOCKET
};

/* Returns a rule of one of these kinds that may lie between two paths, or null. */
static const struct path_rule *rule_between(struct sides *sides, const struct side *side,
                                            unsigned kinds, const char *upper, const char *lower)
{
    for (const struct path_rule *rule = side->map->first; rule && may_go_on(sides);
         rule = rule->next)
        if (kinds >> rule->kind & 1 && may_lie_between(rule->path, upper, lower))
            return rule;
    return NULL;
}

static bool may_overlap_any(struct sides *sides, const struct path_set *set, const char *path)
{
    for (size_t i = 0; i < set->members.count && may_go_on(sides); i++)
        if (may_cover(set->members.items[i], path) || may_cover(path, set->members.items[i]))
            return true;
    return false;
}

static const char *shown(const struct sides *sides, const char *path)
{
    return shown_path(sides->comparison->arena, path);
}

/* Whether a rule that decides at a path is for that very path, and not for one above it. */
static bool names_exactly(const struct path_rule *rule, const char *path)
{
    if (!rule->pattern)
        return path_within(rule->path, path);
    const char *rest = path + strlen(rule->path) + 1;
    return rule->pattern->accepting[automaton_run(rule->pattern, 1, rest, strlen(rest))];
}

/* Whether `to` has this exception of `from`, or a stronger one. A tmpfs or a read_only that has
 * moved up is weaker, because a grant could now lie between it and its old place. */
static bool is_kept(const struct sides *sides, const struct path_rule *old)
{
    const struct path_rule *now = path_map_ask(sides->to.map, old->path).rule;
    return now && now->kind <= old->kind &&
           (now->kind == PATH_HIDDEN || names_exactly(now, old->path));
}

static void compare_dropped(struct sides *sides, const struct path_rule *old)
{
    const struct side *to = &sides->to;
    struct path_answer now = path_map_ask(to->map, old->path);
    if (now.access > path_map_ask(sides->from.map, old->path).access)
        return; /* the maps show it */
    const char *upper = now.rule && now.rule->kind <= old->kind ? now.rule->path : "/";
    bool stops_reading = old->kind != PATH_READ_ONLY;
    const char *verb = NULL;
    if (rule_between(sides, to, WRITE_GRANTS, upper, old->path) ||
        (stops_reading && may_overlap_any(sides, &to->written, old->path)))
        verb = "writes";
    /* A hide is there for a reason, even if no grant is seen to reach it: a link may. */
    else if (old->kind == PATH_HIDDEN ||
             (stops_reading && (rule_between(sides, to, ALL_GRANTS, upper, old->path) ||
                                may_overlap_any(sides, &to->read, old->path))))
        verb = "reads";
    if (verb)
        note_doubt(sides->comparison, key_of_rule(sides->comparison, old->kind),
                   "%s %s, if a grant leads there", verb, shown(sides, old->path));
}

/* A read_only that no write grant covers is a plain grant, and protects nothing. */
static void compare_optional(struct sides *sides, const struct path_rule *old)
{
    const struct side *to = &sides->to;
    const struct path_rule *now = path_map_ask(to->map, old->path).rule;
    if (!member_at(&sides->from.required, old->path) || !is_exception(now) ||
        member_at(&to->required, old->path) ||
        (!now->pattern && member_at(&to->required, now->path)))
        return;
    if (old->kind != PATH_READ_ONLY || rule_between(sides, to, WRITE_GRANTS, "/", old->path) ||
        may_overlap_any(sides, &to->written, old->path))
        note_gain(sides->comparison, key_of_rule(sides->comparison, now->kind),
                  "starts when %s is missing", shown(sides, now->pattern ? old->path : now->path));
}

/* A read_only beats a {write} word if it is a carve-out. This asks whether it may have been one,
 * and be one no longer. */
static bool may_stop_carving(struct sides *sides, const struct path_rule *old)
{
    bool is_dropped = !is_kept(sides, old);
    for (const struct path_rule *rule = sides->from.map->first; rule && may_go_on(sides);
         rule = rule->next)
        if (rule->kind == PATH_WRITABLE && may_cover(rule->path, old->path) &&
            (is_dropped || !path_map_ask(sides->to.map, rule->path).write_grant))
            return true;
    return false;
}

/* It also beats a word whose directory lies strictly above it. This asks whether a word may have
 * moved from there down to `directory`. */
static bool may_have_moved_past(const struct sides *sides, const struct path_rule *old,
                                const char *directory)
{
    const struct path_member *former = outermost_over(&sides->from.written, directory);
    return former && !member_at(&sides->from.written, directory) &&
           strcmp(former->path, old->path) != 0 &&
           may_lie_between(old->path, former->path, directory);
}

static bool word_may_get_past(struct sides *sides, const struct path_rule *old,
                              const char *directory)
{
    if (!is_kept(sides, old) && strcmp(directory, old->path) != 0 &&
        may_cover(directory, old->path))
        return true;
    return may_cover(old->path, directory) &&
           (may_stop_carving(sides, old) || may_have_moved_past(sides, old, directory));
}

/* Whether a read_only that is kept may matter to a word at all. Asking this once spares the work of
 * asking it for each. */
static bool words_have_moved_or_grants_are_gone(const struct sides *sides)
{
    for (const struct path_rule *rule = sides->from.map->first; rule; rule = rule->next)
        if (rule->kind == PATH_WRITABLE && !path_map_ask(sides->to.map, rule->path).write_grant)
            return true;
    for (size_t i = 0; i < sides->to.written.members.count; i++)
        if (!member_at(&sides->from.written, sides->to.written.members.items[i]))
            return true;
    return false;
}

static void compare_write_words(struct sides *sides, const struct path_rule *old)
{
    const struct strings *directories = &sides->to.written.members;
    struct path_answer now = path_map_ask(sides->to.map, old->path);
    if (now.access == MAY_WRITE || is_decided_by(now, PATH_HIDDEN) || is_carved_out(now))
        return;
    for (size_t i = 0; i < directories->count && may_go_on(sides); i++)
        if (word_may_get_past(sides, old, directories->items[i])) {
            note_doubt(sides->comparison, "fs.read_only", "writes %s, through {write:%s}",
                       shown(sides, old->path), shown(sides, directories->items[i]));
            return;
        }
}

/* A new grant beneath an old one adds nothing, unless it reopens an exception between the two. */
static void compare_deeper_grant(struct sides *sides, const struct path_rule *grant)
{
    const struct side *from = &sides->from;
    struct path_answer before = path_map_ask(from->map, grant->path);
    struct path_answer now = path_map_ask(sides->to.map, grant->path);
    bool was_given =
        grant->kind == PATH_SOCKET ? before.may_connect : now.access && now.access <= before.access;
    if (!was_given || has_rule(from->map, grant->kind, grant->path) ||
        (before.rule && path_within(before.rule->path, grant->path)))
        return;
    bool writes = grant->kind == PATH_WRITABLE && now.access == MAY_WRITE;
    const char *upper = grant->kind == PATH_SOCKET || !before.rule ? "/" : before.rule->path;
    const struct path_rule *exception = rule_between(
        sides, from, 1U << PATH_TMPFS | (unsigned)writes << PATH_READ_ONLY, upper, grant->path);
    if (exception)
        note_doubt(sides->comparison, key_of_rule(sides->comparison, grant->kind),
                   "%s %s, if it lies beneath %s", writes ? "writes" : "reads",
                   shown(sides, grant->path), shown(sides, exception->path));
}

/* Likewise a new tmpfs adds nothing where the program could write, unless it really could not. */
static void compare_deeper_tmpfs(struct sides *sides, const struct path_rule *tmpfs)
{
    struct path_answer before = path_map_ask(sides->from.map, tmpfs->path);
    bool was_private = is_decided_by(before, PATH_TMPFS);
    if ((!was_private && before.access != MAY_WRITE) ||
        has_rule(sides->from.map, PATH_TMPFS, tmpfs->path))
        return;
    unsigned kinds =
        was_private ? ALL_GRANTS & ~WRITE_GRANTS : 1U << PATH_READ_ONLY | 1U << PATH_TMPFS;
    const struct path_rule *obstacle =
        rule_between(sides, &sides->from, kinds, before.rule->path, tmpfs->path);
    if (obstacle)
        note_doubt(sides->comparison, "fs.tmpfs", "writes a private %s, if it lies beneath %s",
                   shown(sides, tmpfs->path), shown(sides, obstacle->path));
}

void compare_exceptions(const struct path_maps *maps)
{
    const struct comparison *comparison = maps->comparison;
    struct sides sides = {comparison, side_of(comparison->arena, comparison->from, &maps->from),
                          side_of(comparison->arena, comparison->to, &maps->to), MOST_PAIRS};
    bool kept_ones_matter = words_have_moved_or_grants_are_gone(&sides);
    for (const struct path_rule *old = maps->from.first; old; old = old->next) {
        if (!is_exception(old) || path_map_ask(&maps->from, old->path).rule != old)
            continue;
        bool is_dropped = !is_kept(&sides, old);
        if (is_dropped)
            compare_dropped(&sides, old);
        if (old->kind == PATH_READ_ONLY && (is_dropped || kept_ones_matter))
            compare_write_words(&sides, old);
        compare_optional(&sides, old);
    }
    for (const struct path_rule *rule = maps->to.first; rule; rule = rule->next)
        if (rule->kind == PATH_TMPFS)
            compare_deeper_tmpfs(&sides, rule);
        else if (rule->kind != PATH_HIDDEN)
            compare_deeper_grant(&sides, rule);
    if (sides.pairs_left < 0)
        note_doubt(comparison, "fs", "grants more: too many paths have changed to compare them");
}

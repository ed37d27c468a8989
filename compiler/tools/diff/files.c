/* Access to files changes only at paths that a policy names, so the two path maps are asked at
 * each of those. */
#include "compiler/tools/diff/files.h"

const char *key_of_rule(const struct comparison *comparison, enum path_rule_kind kind)
{
    const struct policy *policy = comparison->to;
    return key_dotted(comparison->arena, field_key(policy, entries_of_kind(policy, kind)));
}

bool is_exception(const struct path_rule *rule)
{
    return rule &&
           (rule->kind == PATH_HIDDEN || rule->kind == PATH_TMPFS || rule->kind == PATH_READ_ONLY);
}

bool has_rule(const struct path_map *map, enum path_rule_kind kind, const char *path)
{
    const struct path_member *member = member_at(&map->paths, path);
    const struct path_rule *rule = member ? member->value : NULL;
    while (rule && rule->kind != kind)
        rule = rule->beside;
    return rule != NULL;
}

/* What both maps say about one path. */
struct answers {
    struct path_answer before, after;
};

static struct answers ask_both(const struct path_maps *maps, const char *path)
{
    return (struct answers){path_map_ask(&maps->from, path), path_map_ask(&maps->to, path)};
}

static bool gains_access(struct answers answers)
{
    return answers.after.access > answers.before.access;
}

static bool gains_socket(struct answers answers)
{
    return answers.after.may_connect && !answers.before.may_connect;
}

static bool gains_private_directory(struct answers answers)
{
    return is_decided_by(answers.after, PATH_TMPFS) && !is_decided_by(answers.before, PATH_TMPFS) &&
           answers.before.access < MAY_WRITE;
}

/* The resolver's files come with the network, whose own line says enough. */
static bool comes_with_network(const struct comparison *comparison, const struct path_rule *rule)
{
    const struct source *source = ((const struct value *)rule->line)->place.source;
    return source->kind == SOURCE_PRESET && strcmp(source->name, "base-network") == 0 &&
           comparison->from->net.mode.number == NET_NONE &&
           comparison->to->net.mode.number != NET_NONE;
}

/* A gain is blamed on the exception that was dropped, if one was, and else on the grant. */
static const char *key_to_blame(const struct path_maps *maps, struct answers answers)
{
    const struct path_rule *old = answers.before.rule;
    bool was_dropped = is_exception(old) &&
                       (old->pattern || !has_rule(&maps->to, old->kind, old->path)) &&
                       has_rule(&maps->from, answers.after.rule->kind, answers.after.rule->path);
    return key_of_rule(maps->comparison, was_dropped ? old->kind : answers.after.rule->kind);
}

static void note_access(const struct path_maps *maps, const char *key, const char *verb,
                        const char *path, bool is_excused)
{
    const struct comparison *comparison = maps->comparison;
    const char *shown = shown_path(comparison->arena, path);
    if (is_excused)
        note_doubt(comparison, key, "%s %s, on a host that lacks what sandbox.without excuses",
                   verb, shown);
    else
        note_gain(comparison, key, "%s %s", verb, shown);
}

/* Notes a gain only at the top of the tree that has it. */
static void compare_at(const struct path_maps *maps, const char *path, bool is_excused)
{
    struct answers here = ask_both(maps, path), above = {0};
    if (strcmp(path, "/") != 0)
        above = ask_both(maps, path_parent(path));
    if (gains_access(here) && !(gains_access(above) && above.after.access >= here.after.access) &&
        !comes_with_network(maps->comparison, here.after.rule))
        note_access(maps, key_to_blame(maps, here),
                    here.after.access == MAY_WRITE ? "writes" : "reads", path, is_excused);
    if (gains_private_directory(here) && !gains_private_directory(above))
        note_access(maps, "fs.tmpfs", "writes a private", path, is_excused);
    if (gains_socket(here) && !gains_socket(above))
        note_access(maps, "fs.socket", "connects to", path, is_excused);
}

static void compare_maps(const struct path_maps *maps, bool is_excused)
{
    struct path_set named = {0};
    for (const struct path_rule *rule = maps->to.first; rule; rule = rule->next)
        path_set_add(&named, rule->path);
    for (const struct path_rule *rule = maps->from.first; rule; rule = rule->next)
        path_set_add(&named, rule->path);
    for (size_t i = 0; i < named.members.count; i++)
        compare_at(maps, named.members.items[i], is_excused);
}

/* Returns what is left of a map on a host that cannot give these guarantees. */
static struct path_map map_without(const struct path_map *map, uint32_t lost)
{
    struct path_map left = {.patterns = lost & GUARANTEE_CARVE_OUTS ? NULL : map->patterns};
    for (const struct path_rule *rule = map->first; rule; rule = rule->next) {
        uint32_t needed = rule->kind == PATH_TMPFS ? GUARANTEE_TMPFS : GUARANTEE_CARVE_OUTS;
        if (!is_exception(rule) || !(lost & needed))
            path_map_add(&left, rule->kind, rule->path, rule->line);
        else if (rule->kind == PATH_READ_ONLY)
            path_map_add(&left, PATH_READABLE, rule->path, rule->line);
    }
    return left;
}

/* A new grant may seem to be cancelled by an exception that the policy can do without. */
static void compare_on_lesser_hosts(const struct path_maps *maps, size_t changes_before)
{
    static const uint32_t losses[] = {GUARANTEE_CARVE_OUTS, GUARANTEE_TMPFS,
                                      GUARANTEE_CARVE_OUTS | GUARANTEE_TMPFS};
    const struct comparison *comparison = maps->comparison;
    uint32_t excused = excused_guarantees(comparison->to);
    for (size_t i = 0; i < COUNT_OF(losses) && comparison->changes->count == changes_before; i++)
        if ((excused & losses[i]) == losses[i])
            compare_maps(&(struct path_maps){comparison, map_without(&maps->from, losses[i]),
                                             map_without(&maps->to, losses[i])},
                         true);
}

void compare_files(const struct comparison *comparison)
{
    if (!comparison->from->confined)
        return;
    if (!comparison->to->confined) {
        note_gain(comparison, "fs", "runs unconfined, with all of the caller's files");
        return;
    }
    const struct path_maps maps = {comparison,
                                   written_path_map(comparison->arena, comparison->from),
                                   written_path_map(comparison->arena, comparison->to)};
    size_t changes_before = comparison->changes->count;
    compare_maps(&maps, false);
    compare_exceptions(&maps);
    compare_path_patterns(&maps);
    compare_on_lesser_hosts(&maps, changes_before);
}

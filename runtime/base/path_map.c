#include "runtime/base/path_map.h"

#include "runtime/base/path.h"

void path_map_add(struct path_map *map, enum path_rule_kind kind, const char *path,
                  const void *line)
{
    struct path_member *member = path_set_add(&map->paths, path);
    struct path_rule *before = NULL, *after = member->value;
    for (; after && after->kind < kind; after = after->beside)
        before = after;
    if (after && after->kind == kind)
        return;
    struct path_rule *rule = allocate(sizeof *rule);
    *rule = (struct path_rule){.kind = kind, .path = path, .line = line, .beside = after};
    if (before)
        before->beside = rule;
    else
        member->value = rule;
    *(map->last ? &map->last->next : &map->first) = rule;
    map->last = rule;
}

void path_map_add_pattern(struct path_map *map, enum path_rule_kind kind, const char *directory,
                          const struct automaton *pattern, const void *line)
{
    struct path_rule *rule = allocate(sizeof *rule), **place = &map->patterns;
    while (*place && strcmp((*place)->path, directory) != 0)
        place = &(*place)->next;
    *rule = (struct path_rule){.kind = kind,
                               .path = *place ? (*place)->path : directory,
                               .pattern = pattern,
                               .line = line,
                               .next = *place};
    *place = rule;
}

/* Returns what a pattern reads of a path, or null if that is not within its directory. */
static const char *rest_for(const struct path_rule *rule, const char *path)
{
    if (!path_within(path, rule->path))
        return NULL;
    const char *rest = path + strlen(rule->path);
    return rest + (*rest == '/');
}

/* Returns the length of the longest leading part of a path that a pattern matches, or 0. */
static size_t matched_length(const struct path_rule *rule, const char *path, const char *rest)
{
    size_t length = 0, state = 1;
    for (const char *at = rest; at && *at && state != 0; at++) {
        state = automaton_run(rule->pattern, state, at, 1);
        if ((at[1] == '/' || !at[1]) && rule->pattern->accepting[state])
            length = (size_t)(at + 1 - path);
    }
    return length;
}

/* The rules of one directory lie side by side, and share its string. */
static void apply_patterns(const struct path_map *map, const char *path, struct path_answer *answer)
{
    const char *directory = NULL, *rest = NULL;
    for (const struct path_rule *rule = map->patterns; rule; rule = rule->next) {
        bool hides = rule->kind == PATH_HIDDEN;
        if (hides ? is_decided_by(*answer, PATH_HIDDEN) : answer->access != MAY_WRITE)
            continue;
        if (rule->path != directory)
            rest = rest_for(rule, path);
        directory = rule->path;
        size_t length = matched_length(rule, path, rest);
        if (length > 0 && (hides || length > strlen(answer->rule->path))) {
            answer->rule = rule;
            answer->access = hides ? MAY_NOTHING : MAY_READ;
        }
    }
}

/* Returns the state in which a pattern starts to read the names inside a directory. */
static size_t state_inside(const struct path_rule *rule, const char *path)
{
    const char *rest = rest_for(rule, path);
    if (!rest || !*rest)
        return rest != NULL;
    size_t state = automaton_run(rule->pattern, 1, rest, strlen(rest));
    return automaton_run(rule->pattern, state, "/", 1);
}

bool may_match_beneath(const struct path_rule *rule, const char *path)
{
    return state_inside(rule, path) != 0;
}

bool patterns_treat_alike(const struct path_map *map, const char *one, const char *other)
{
    for (const struct path_rule *rule = map->patterns; rule; rule = rule->next)
        if (state_inside(rule, one) != state_inside(rule, other))
            return false;
    return true;
}

bool leads_into_pattern(const struct path_map *map, const char *path)
{
    for (const struct path_rule *rule = map->patterns; rule; rule = rule->next)
        if (state_inside(rule, path) > 1)
            return true;
    return false;
}

/* No pattern can spell a NUL, so only a wildcard matches the name that is tried in its place. */
bool is_parent_in_pattern(const struct path_map *map, const char *path)
{
    for (const struct path_rule *rule = map->patterns; rule; rule = rule->next) {
        const char *rest = rest_for(rule, path);
        size_t state = rest && *rest ? state_inside(rule, path) : 0;
        if (state == 0)
            continue;
        size_t before = automaton_run(rule->pattern, 1, rest, (size_t)(path_name(rest) - rest));
        if (state != automaton_run(rule->pattern, before, "\0/", 2))
            return true;
    }
    return false;
}

bool is_decided_by(struct path_answer answer, enum path_rule_kind kind)
{
    return answer.rule && answer.rule->kind == kind;
}

bool is_carved_out(struct path_answer answer)
{
    return answer.write_grant && is_decided_by(answer, PATH_READ_ONLY);
}

/* Whether a rule takes over from the one that decides above it. A socket beneath a tmpfs is shown
 * there as a readable path is. */
static bool overrides(const struct path_rule *rule, struct path_answer above)
{
    if (is_decided_by(above, PATH_HIDDEN))
        return false;
    if (rule->kind == PATH_SOCKET)
        return is_decided_by(above, PATH_TMPFS);
    return rule->kind != PATH_READABLE || above.access == MAY_NOTHING;
}

static enum path_access access_by(enum path_rule_kind kind)
{
    if (kind == PATH_HIDDEN || kind == PATH_TMPFS)
        return MAY_NOTHING;
    return kind == PATH_WRITABLE ? MAY_WRITE : MAY_READ;
}

struct path_answer path_map_ask(const struct path_map *map, const char *path)
{
    struct path_answer answer = {0};
    struct path_walk walk = {.set = &map->paths, .path = path};
    for (const struct path_member *member; (member = next_over(&walk));) {
        const struct path_rule *strongest = member->value;
        if (overrides(strongest, answer)) {
            answer.rule = strongest;
            answer.access = access_by(strongest->kind);
        }
        for (const struct path_rule *rule = strongest; rule; rule = rule->beside) {
            if (rule->kind == PATH_WRITABLE && !answer.write_grant)
                answer.write_grant = rule;
            answer.is_granted |= access_by(rule->kind) != MAY_NOTHING;
            answer.may_connect |= rule->kind == PATH_SOCKET;
        }
    }
    apply_patterns(map, path, &answer);
    if (is_decided_by(answer, PATH_HIDDEN) || is_decided_by(answer, PATH_TMPFS))
        answer.may_connect = false;
    return answer;
}

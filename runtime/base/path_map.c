#include "runtime/base/path_map.h"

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
    if (is_decided_by(answer, PATH_HIDDEN) || is_decided_by(answer, PATH_TMPFS))
        answer.may_connect = false;
    return answer;
}

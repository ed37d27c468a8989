/* Keys that need the namespaces which the policy forbids. */
#include "compiler/lint/rules.h"
#include "compiler/policy/written_paths.h"

#include <string.h>

static bool is_excused(const struct policy *policy, enum guarantee guarantee)
{
    for (size_t i = 0; i < policy->sandbox.without.count; i++)
        if (1U << policy->sandbox.without.items[i].number == guarantee)
            return true;
    return false;
}

/* A warning, because on a target without namespaces the key may be met by other means. */
static void need_namespaces(struct reading *reading, const struct value *value, const char *what,
                            enum guarantee guarantee)
{
    if (!is_excused(reading->policy, guarantee))
        advise(reading, CODE_NO_NAMESPACES, value->place, "remove `namespaces = never`",
               "%s needs namespaces, which `sandbox.namespaces` forbids", what);
}

/* A read_only at the very path of the only write grant over it just replaces that grant. */
static bool is_carve_out(const struct path_map *map, const struct path_rule *rule)
{
    struct path_answer answer = path_map_ask(map, rule->path);
    return answer.rule == rule && is_carved_out(answer) &&
           strcmp(answer.write_grant->path, rule->path) != 0;
}

void check_namespaces(struct reading *reading, const struct path_map *map)
{
    const struct policy *policy = reading->policy;
    if (policy->sandbox.namespaces.number != NAMESPACES_NEVER)
        return;
    if (policy->sandbox.hide_processes.number == HIDING_ALWAYS)
        need_namespaces(reading, &policy->sandbox.hide_processes, "hiding processes",
                        GUARANTEE_PROCESSES);
    if (policy->fs.hide.count)
        need_namespaces(reading, policy->fs.hide.items, "hiding a path", GUARANTEE_CARVE_OUTS);
    const char *tmp = pseudo_path(reading->arena, STR("/tmp"));
    for (const struct path_rule *rule = map->first; rule; rule = rule->next)
        if (rule->kind == PATH_TMPFS && strcmp(rule->path, tmp) != 0)
            need_namespaces(reading, rule->line, "this tmpfs", GUARANTEE_TMPFS);
        else if (rule->kind == PATH_READ_ONLY && is_carve_out(map, rule))
            need_namespaces(reading, rule->line, "this carve-out", GUARANTEE_CARVE_OUTS);
}

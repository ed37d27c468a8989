/* Keys that need the namespaces which the policy forbids. */
#include "compiler/lint/rules.h"
#include "compiler/policy/written_paths.h"

#include <string.h>

/* A warning, because on a target without namespaces the key may be met by other means. */
static void need_namespaces(struct reading *reading, const struct value *value, const char *what,
                            enum guarantee guarantee)
{
    if (!(excused_guarantees(reading->policy) & guarantee))
        advise(reading, CODE_NO_NAMESPACES, value->place, "remove `namespaces = never`",
               "%s needs namespaces, which `sandbox.namespaces` forbids", what);
}

void check_namespaces(struct reading *reading, const struct path_map *map)
{
    const struct policy *policy = reading->policy;
    if (policy->sandbox.namespaces.number != NAMESPACES_NEVER)
        return;
    if (policy->sandbox.hide_processes.number == HIDING_ALWAYS && !policy->confined)
        need_namespaces(reading, &policy->sandbox.hide_processes, "hiding processes in a gate",
                        GUARANTEE_PROCESSES);
    const char *tmp = pseudo_path(reading->arena, STR("/tmp"));
    for (const struct path_rule *rule = map->first; rule; rule = rule->next)
        if (rule->kind == PATH_TMPFS && strcmp(rule->path, tmp) != 0)
            need_namespaces(reading, rule->line, "this tmpfs", GUARANTEE_TMPFS);
}

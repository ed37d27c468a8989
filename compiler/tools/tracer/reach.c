#include "compiler/tools/tracer/reach.h"

#include "compiler/base/set.h"
#include "compiler/lint/load.h"
#include "compiler/lower/lower.h"

#include <unistd.h>

/* Whether a read_only grant has no file to give, and takes nothing away either. */
static bool is_idle_name(const struct plan *plan, const struct grant *grant)
{
    return grant->kind == PATH_READ_ONLY && (grant->is_missing || grant->own) &&
           !is_carved_out(path_map_ask(&plan->grants.map, grant->path));
}

static void add_rules(struct arena *arena, const struct plan *plan, enum path_rule_kind kind,
                      const struct values *lines, struct path_map *map)
{
    struct set texts = {0};
    for (size_t index = 0; index < lines->count; index++)
        set_add(arena, &texts,
                distinct_text(lines->items[index].text, lines->items[index].pattern));
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next) {
        if (grant->kind != kind || is_idle_name(plan, grant))
            continue;
        size_t index =
            grant->written
                ? set_find(&texts, distinct_text(str_from(grant->written), grant->pattern))
                : SET_ABSENT;
        const struct value *line = index == SET_ABSENT ? NULL : &lines->items[index];
        if (grant->pattern)
            path_map_add_pattern(map, kind, grant->path, &grant->pattern->rest, line);
        else
            path_map_add(map, kind, grant->path, line);
    }
}

struct path_map policy_map(struct arena *arena, const struct policy *policy,
                           const struct plan *plan)
{
    struct path_map map = {0};
    add_rules(arena, plan, PATH_READABLE, &policy->fs.readable, &map);
    add_rules(arena, plan, PATH_READ_ONLY, &policy->fs.read_only, &map);
    add_rules(arena, plan, PATH_WRITABLE, &policy->fs.read_write, &map);
    add_rules(arena, plan, PATH_HIDDEN, &policy->fs.hide, &map);
    add_rules(arena, plan, PATH_TMPFS, &policy->fs.tmpfs, &map);
    add_rules(arena, plan, PATH_SOCKET, &policy->fs.socket, &map);
    return map;
}

static const struct plan *preview_request(struct arena *arena, struct policy_request request,
                                          const char *program, const struct policy **policy)
{
    struct call *call = ARENA_NEW(arena, struct call, 1);
    struct order *order = ARENA_NEW(arena, struct order, 1);
    struct plan *plan = ARENA_NEW(arena, struct plan, 1);
    request.is_fragment = request.errors_only = true;
    call->environment = environ;
    *policy = &load_policy(arena, &request)->policy;
    lower_policy(arena, *policy, host_target(), order);
    preview_plan(order, call, program, plan);
    return plan;
}

const struct plan *preview_text(struct arena *arena, const char *text, const char *program)
{
    const struct policy *policy;
    return preview_request(arena, (struct policy_request){.path = "draft", .text = str_from(text)},
                           program, &policy);
}

struct path_map preset_map(struct arena *arena, const char *name, const char *program,
                           const struct policy **policy)
{
    const char *text = arena_printf(arena, "preset = %s\n[fs]\nbase = false\n", name);
    const struct policy *preset;
    const struct plan *plan = preview_request(
        arena, (struct policy_request){.path = name, .text = str_from(text)}, program, &preset);
    if (policy)
        *policy = preset;
    return policy_map(arena, preset, plan);
}

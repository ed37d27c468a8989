#include "compiler/tools/tracer/reach.h"

#include "compiler/base/buffer.h"
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/cli/host_report.h"
#include "compiler/lint/load.h"
#include "compiler/lower/lower.h"
#include "compiler/policy/values.h"
#include "compiler/tools/tracer/lookup.h"
#include "runtime/plan/grants.h"

#include <stdlib.h>
#include <unistd.h>

struct mapping {
    struct arena *arena;
    const char *start;
    struct strings prefixes;
    struct path_map map;
};

static void add_rule(struct mapping *work, enum path_rule_kind kind, const char *path,
                     const struct value *line)
{
    const char *real = real_file(work->arena, path, true, NULL);
    if (real)
        path_map_add(&work->map, kind, real, line);
}

static void add_rules(struct mapping *work, enum path_rule_kind kind, const struct values *lines)
{
    const char *home = getenv("HOME");
    for (size_t index = 0; index < lines->count; index++) {
        const struct value *line = &lines->items[index];
        struct str path = granted_path(line->text);
        if (str_take_prefix(&path, "{prefix}")) {
            for (size_t i = 0; i < work->prefixes.count; i++)
                add_rule(work, kind,
                         arena_printf(work->arena, "%s%s", work->prefixes.items[i], path.ptr),
                         line);
        } else if (!path_within(path.ptr, "~")) {
            add_rule(work, kind, file_join(work->arena, work->start, path.ptr), line);
        } else if (home && home[0] == '/') {
            add_rule(work, kind, arena_printf(work->arena, "%s%s", home, path.ptr + 1), line);
        }
    }
}

static struct strings prefixes_of(struct arena *arena, const char *program)
{
    struct call call = {.environment = environ};
    struct launch launch = {.call = &call, .program = program};
    launch.real_program = program ? resolve_path(arena, program) : NULL;
    return launch.real_program ? program_prefixes(&launch) : (struct strings){0};
}

struct path_map policy_map(struct arena *arena, const struct policy *policy, const char *start,
                           const char *program)
{
    struct mapping work = {.arena = arena, .start = start, .prefixes = prefixes_of(arena, program)};
    add_rules(&work, PATH_READABLE, &policy->fs.readable);
    add_rules(&work, PATH_READ_ONLY, &policy->fs.read_only);
    add_rules(&work, PATH_WRITABLE, &policy->fs.read_write);
    add_rules(&work, PATH_HIDDEN, &policy->fs.hide);
    add_rules(&work, PATH_TMPFS, &policy->fs.tmpfs);
    add_rules(&work, PATH_SOCKET, &policy->fs.socket);
    return work.map;
}

static struct loaded_policy *load_text(struct arena *arena, const char *text)
{
    struct policy_request request = {
        .path = "trial", .text = str_from(text), .is_fragment = true, .errors_only = true};
    return load_policy(arena, &request);
}

struct path_map preset_map(struct arena *arena, const char *name, const char *program,
                           const struct policy **policy)
{
    const char *text = arena_printf(arena, "preset = %s\n[fs]\nbase = false\n", name);
    const struct policy *preset = &load_text(arena, text)->policy;
    if (policy)
        *policy = preset;
    return policy_map(arena, preset, "/", program);
}

bool host_enforces(struct arena *arena, const char *lines)
{
    struct order order;
    struct buffer ignored = {.arena = arena};
    struct loaded_policy *loaded =
        load_text(arena, arena_printf(arena, "[exec]\nprogram = %s\n%s\n", trial_program, lines));
    return loaded->status == LOAD_OK &&
           !lower_policy(arena, &loaded->policy, host_target(), &order) &&
           try_order(&order, &ignored);
}

bool host_has_namespaces(struct arena *arena)
{
    static bool was_asked, answer;
    if (!was_asked)
        answer = host_enforces(arena, "[sandbox]\nnamespaces = always");
    was_asked = true;
    return answer;
}

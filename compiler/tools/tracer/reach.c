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

struct locating {
    struct arena *arena;
    const char *start;
    struct strings prefixes;
};

static void add_path(const struct locating *work, struct located *located, const char *path,
                     const struct value *line)
{
    const char *real = real_file(work->arena, path, true, NULL);
    if (real && set_add(work->arena, &located->paths, str_from(real)))
        ARRAY_PUSH(work->arena, &located->lines, line);
}

static void locate(const struct locating *work, const struct values *lines, struct located *located)
{
    const char *home = getenv("HOME");
    for (const struct value *line = lines->items; line && line < lines->items + lines->count;
         line++) {
        struct str path = granted_path(line->text);
        if (str_take_prefix(&path, "{prefix}")) {
            for (size_t i = 0; i < work->prefixes.count; i++)
                add_path(work, located,
                         arena_printf(work->arena, "%s%s", work->prefixes.items[i], path.ptr),
                         line);
        } else if (!lies_within(path.ptr, "~")) {
            add_path(work, located, file_join(work->arena, work->start, path.ptr), line);
        } else if (home && home[0] == '/') {
            add_path(work, located, arena_printf(work->arena, "%s%s", home, path.ptr + 1), line);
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

struct reach policy_reach(struct arena *arena, const struct policy *policy, const char *start,
                          const char *program)
{
    struct locating work = {arena, start, prefixes_of(arena, program)};
    struct reach reach = {0};
    locate(&work, &policy->fs.readable, &reach.readable);
    locate(&work, &policy->fs.read_only, &reach.readable);
    locate(&work, &policy->fs.read_write, &reach.readable);
    locate(&work, &policy->fs.read_only, &reach.read_only);
    locate(&work, &policy->fs.read_write, &reach.writable);
    locate(&work, &policy->fs.hide, &reach.hidden);
    locate(&work, &policy->fs.tmpfs, &reach.tmpfs);
    locate(&work, &policy->fs.socket, &reach.sockets);
    return reach;
}

static struct loaded_policy *load_text(struct arena *arena, const char *text)
{
    struct policy_request request = {
        .path = "trial", .text = str_from(text), .is_fragment = true, .errors_only = true};
    return load_policy(arena, &request);
}

struct reach preset_reach(struct arena *arena, const char *name, const char *program,
                          const struct policy **policy)
{
    const char *text = arena_printf(arena, "preset = %s\n[fs]\nbase = false\n", name);
    const struct policy *preset = &load_text(arena, text)->policy;
    if (policy)
        *policy = preset;
    return policy_reach(arena, preset, "/", program);
}

const struct value *line_over(const struct located *located, const char *path)
{
    const char *member = member_over(&located->paths, path);
    return member ? located->lines.items[set_find(&located->paths, str_from(member))] : NULL;
}

const struct value *carve_out_over(const struct reach *reach, const char *path)
{
    const char *kept = member_over(&reach->read_only.paths, path);
    const char *writable = member_over(&reach->writable.paths, path);
    return kept && writable && lies_within(kept, writable) ? line_over(&reach->read_only, path)
                                                           : NULL;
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

#include "compiler/tools/why/denials.h"

#include "compiler/base/buffer.h"
#include "compiler/base/platform.h"
#include "compiler/tools/tracer/calls.h"
#include "compiler/tools/tracer/lookup.h"

#include <string.h>

static const char *kept(struct arena *arena, const char *text)
{
    return text ? str_copy(arena, str_from(text)) : NULL;
}

static void begin_inquiry(struct inquiry *inquiry)
{
    const char *start = program_directory(&inquiry->plan->anchors);
    inquiry->start = start ? real_path(start) : NULL;
    if (!inquiry->start)
        inquiry->start = "/";
    inquiry->map = policy_map(inquiry->arena, inquiry->policy, inquiry->plan);
}

/* A thread may have a name of its own. */
static const char *process_name(struct arena *arena, pid_t thread)
{
    uint64_t leader = (uint64_t)thread;
    str_to_number(status_field(thread_file(arena, thread, "status"), "Tgid:"), 10, &leader);
    return str_copy(arena, str_trim(thread_file(arena, (pid_t)leader, "comm")));
}

static void keep_denial(struct inquiry *inquiry, struct arena *scratch, struct denial denial)
{
    struct arena *arena = inquiry->arena;
    struct buffer identity = {.arena = scratch};
    struct ports ports = denial.ports;
    buffer_printf(&identity, "%d %s %s", denial.need, denial.operation,
                  denial.path ? denial.path : "");
    for (size_t i = 0; i < ports.count; i++)
        buffer_printf(&identity, " %d", ports.items[i]);
    if (set_find(&inquiry->seen, buffer_text(&identity)) != SET_ABSENT)
        return;
    set_add(arena, &inquiry->seen, str_from(kept(arena, buffer_text(&identity).ptr)));
    denial.process = kept(arena, denial.process);
    denial.operation = kept(arena, denial.operation);
    denial.path = kept(arena, denial.path);
    denial.target = kept(arena, denial.target);
    denial.ports = (struct ports){0};
    for (size_t i = 0; i < ports.count; i++)
        ARRAY_PUSH(arena, &denial.ports, ports.items[i]);
    ARRAY_PUSH(arena, &inquiry->denials, denial);
}

static void note_context(struct inquiry *inquiry, const struct action *action)
{
    struct arena *arena = inquiry->arena;
    if (!inquiry->start)
        begin_inquiry(inquiry);
    if (action->kind == ACTION_READ) {
        inquiry->read_resolver_settings |= str_ends_with(str_from(action->path), "resolv.conf");
        inquiry->read_address_ranking |= strcmp(action->path, "/etc/gai.conf") == 0;
    }
    if (action->kind == ACTION_RUN && !action->error &&
        set_find(&inquiry->programs, str_from(action->path)) == SET_ABSENT)
        set_add(arena, &inquiry->programs, str_from(kept(arena, action->path)));
    if (action->kind == ACTION_LISTEN && !action->error)
        set_add(arena, &inquiry->own_ports, str_from(arena_printf(arena, "%d", action->port)));
}

void examine_action(void *inquiry, const struct action *action)
{
    const struct policy *policy = ((struct inquiry *)inquiry)->policy;
    struct arena scratch = {0};
    struct denial denial = {.path = action->path, .error = action->error};
    note_context(inquiry, action);
    if (!action->error)
        return;
    if (is_network_action(action->kind)) {
        judge_network_action(inquiry, &scratch, action, &denial);
    } else if (action->kind != ACTION_CALL) {
        judge_file_action(inquiry, &scratch, action, &denial);
    } else if (policy->confined) {
        denial.need = NEED_NO_CONFINEMENT;
        denial.operation = action->call;
    }
    if (denial.need != NEED_NOTHING) {
        denial.process = process_name(&scratch, action->thread);
        keep_denial(inquiry, &scratch, denial);
    }
    arena_free(&scratch);
}

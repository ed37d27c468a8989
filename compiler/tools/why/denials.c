#include "compiler/tools/why/denials.h"

#include "compiler/base/buffer.h"
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/tracer/calls.h"
#include "compiler/tools/tracer/lookup.h"

#include <errno.h>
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
    inquiry->destinations.lookups =
        (struct lookups){.arena = inquiry->arena, .is_under_launcher = true};
}

void keep_denial(struct inquiry *inquiry, struct arena *scratch, struct denial denial)
{
    struct arena *arena = inquiry->arena;
    struct buffer identity = {.arena = scratch};
    struct ports ports = denial.ports;
    struct endpoints hosts = denial.hosts;
    buffer_printf(&identity, "%d %s %s", denial.need, denial.operation,
                  denial.path ? denial.path : "");
    for (size_t i = 0; i < ports.count; i++)
        buffer_printf(&identity, " %d", ports.items[i]);
    for (size_t i = 0; i < hosts.count; i++)
        buffer_printf(&identity, " %s", hosts.items[i].host);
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
    denial.hosts = (struct endpoints){0};
    for (size_t i = 0; i < hosts.count; i++)
        ARRAY_PUSH(arena, &denial.hosts,
                   (struct endpoint){kept(arena, hosts.items[i].host), hosts.items[i].port});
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
    if (is_network_action(action->kind) && has_own_network(inquiry->policy))
        note_destination(&inquiry->destinations, action);
}

static struct denial judge_action(const struct inquiry *inquiry, struct arena *scratch,
                                  const struct action *action)
{
    struct denial denial = {.kind = action->kind, .path = action->path, .error = action->error};
    if (is_network_action(action->kind)) {
        judge_network_action(inquiry, scratch, action, &denial);
    } else if (action->kind == ACTION_OBSERVE) {
        denial.need = action->error == ENOENT ? NEED_PROCESSES : NEED_NOTHING;
        denial.operation = "look at a process outside the run";
    } else if (action->kind != ACTION_CALL) {
        judge_file_action(inquiry, scratch, action, &denial);
    } else if (inquiry->policy->confined) {
        denial.need = NEED_NO_CONFINEMENT;
        denial.operation = action->call;
    }
    return denial;
}

/* In a new root a listing succeeds, and leaves out all that is not granted. A datagram that is sent
 * may go nowhere. */
void examine_action(void *inquiry, const struct action *action)
{
    struct arena scratch = {0};
    note_context(inquiry, action);
    if (!action->error && action->kind != ACTION_LIST && action->kind != ACTION_SEND)
        return;
    struct denial own = judge_action(inquiry, &scratch, action);
    struct denial found[] = {judge_links(inquiry, &scratch, action, &own), own};
    for (size_t i = 0; i < COUNT_OF(found); i++) {
        if (found[i].need == NEED_NOTHING)
            continue;
        found[i].process = process_name(&scratch, action->thread);
        keep_denial(inquiry, &scratch, found[i]);
    }
    arena_free(&scratch);
}

/* A file that cannot be renamed into another mount is copied and removed. */
static void forget_second_tries(struct inquiry *inquiry)
{
    struct set renamed = {0};
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        struct denial *denial = &inquiry->denials.items[i];
        if (denial->need != NEED_READ && denial->need != NEED_WRITE)
            continue;
        if (set_find(&renamed, str_from(denial->path)) != SET_ABSENT)
            denial->need = NEED_NOTHING;
        else if (denial->kind == ACTION_MOVE && denial->error == EXDEV)
            set_add(inquiry->arena, &renamed, str_from(denial->path));
    }
}

/* Programs look for much that they never use, above all for directories. */
static void discount_probes(struct inquiry *inquiry, const struct host_layout *layout,
                            bool succeeded)
{
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        struct denial *denial = &inquiry->denials.items[i];
        if (!denial->is_probe)
            continue;
        denial->is_harmless |= succeeded || is_wide(layout, denial->target);
        if (succeeded && is_directory_path(denial->target))
            denial->need = NEED_NOTHING;
    }
}

static bool asks_for_grant(const struct denial *denial)
{
    return !denial->is_harmless && !denial->obstacle &&
           (denial->need == NEED_READ || denial->need == NEED_WRITE || denial->need == NEED_SIGHT ||
            denial->need == NEED_SOCKET);
}

/* A grant brings into sight all that lies beneath it, and the directories on the way to it. */
static void forget_answered_probes(struct inquiry *inquiry)
{
    struct path_set granted = {0};
    struct set above = {0};
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        const struct denial *denial = &inquiry->denials.items[i];
        if (!asks_for_grant(denial))
            continue;
        if (!denial->is_probe)
            path_set_add(&granted, denial->target);
        const char *directory = file_directory(inquiry->arena, denial->target);
        while (directory && set_add(inquiry->arena, &above, str_from(directory)))
            directory = file_directory(inquiry->arena, directory);
    }
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        struct denial *denial = &inquiry->denials.items[i];
        if (denial->is_probe && denial->need != NEED_NOTHING &&
            (outermost_over(&granted, denial->path) ||
             set_find(&above, str_from(denial->path)) != SET_ABSENT))
            denial->need = NEED_NOTHING;
    }
}

void sift_denials(struct inquiry *inquiry, const struct host_layout *layout, bool succeeded)
{
    judge_hosts(inquiry);
    forget_second_tries(inquiry);
    discount_probes(inquiry, layout, succeeded);
    forget_answered_probes(inquiry);
}

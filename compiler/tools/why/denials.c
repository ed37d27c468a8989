#include "compiler/tools/why/denials.h"

#include "compiler/base/buffer.h"
#include "compiler/base/platform.h"
#include "compiler/tools/tracer/calls.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/tracer/resolver_files.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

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
    inquiry->repository = find_repositories(inquiry->plan);
    inquiry->map = policy_map(inquiry->arena, inquiry->policy, inquiry->plan);
    inquiry->destinations.lookups =
        (struct lookups){.arena = inquiry->arena, .is_under_launcher = true};
}

static void note_meeting(struct inquiry *inquiry, struct arena *scratch, struct meeting meeting)
{
    const char *text = arena_printf(scratch, "%d %zu", meeting.process, meeting.denial);
    if (set_find(&inquiry->met, str_from(text)) != SET_ABSENT)
        return;
    set_add(inquiry->arena, &inquiry->met, str_from(kept(inquiry->arena, text)));
    ARRAY_PUSH(inquiry->arena, &inquiry->meetings, meeting);
}

/* A program may look for a directory, and then try to make it. */
static void merge_denial(struct denial *known, const struct denial *again)
{
    known->is_named |= again->is_named;
    known->is_minor &= again->is_minor;
    if (again->kind == ACTION_CREATE)
        known->kind = ACTION_CREATE;
}

void keep_denial(struct inquiry *inquiry, struct arena *scratch, struct denial denial,
                 pid_t process)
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
    size_t index = set_find(&inquiry->seen, buffer_text(&identity));
    note_meeting(inquiry, scratch,
                 (struct meeting){process, index == SET_ABSENT ? inquiry->denials.count : index});
    if (index != SET_ABSENT) {
        merge_denial(&inquiry->denials.items[index], &denial);
        return;
    }
    set_add(arena, &inquiry->seen, str_from(kept(arena, buffer_text(&identity).ptr)));
    denial.process = kept(arena, denial.process);
    denial.operation = kept(arena, denial.operation);
    denial.path = kept(arena, denial.path);
    denial.target = kept(arena, denial.target);
    denial.saved = kept(arena, denial.saved);
    denial.ports = (struct ports){0};
    for (size_t i = 0; i < ports.count; i++)
        ARRAY_PUSH(arena, &denial.ports, ports.items[i]);
    denial.hosts = (struct endpoints){0};
    for (size_t i = 0; i < hosts.count; i++)
        ARRAY_PUSH(arena, &denial.hosts,
                   (struct endpoint){kept(arena, hosts.items[i].host), hosts.items[i].port});
    ARRAY_PUSH(arena, &inquiry->denials, denial);
}

static void note_network(struct inquiry *inquiry, struct arena *scratch,
                         const struct action *action)
{
    const struct namings *lookups = &inquiry->destinations.lookups.all;
    note_destination(&inquiry->destinations, action);
    if (inquiry->askers.count == lookups->count)
        return;
    const struct lookup *lookup = lookups->items[lookups->count - 1];
    struct str command = thread_file(scratch, action->thread, "cmdline");
    int port = guess_port(command, lookup->process, lookup->meant);
    ARRAY_PUSH(inquiry->arena, &inquiry->askers, (struct asker){action->process, port});
}

/* The broker may listen on a stand-in for the port that was bound. */
static bool takes_port(const struct action *action)
{
    return (action->kind == ACTION_LISTEN || action->kind == ACTION_BIND) &&
           action->protocol == PROTOCOL_TCP && !action->error;
}

static void note_port(struct inquiry *inquiry, struct arena *scratch, const struct action *action)
{
    struct arena *arena = inquiry->arena;
    struct str port = str_from(arena_printf(scratch, "%d", action->port));
    if (!action->port || set_find(&inquiry->own_ports, port) != SET_ABSENT)
        return;
    set_add(arena, &inquiry->own_ports, str_from(str_copy(arena, port)));
    if (action->kind == ACTION_BIND && has_own_network(inquiry->policy))
        ARRAY_PUSH(
            arena, &inquiry->servers,
            (struct server){kept(arena, process_name(scratch, action->thread)), action->port});
}

static void note_context(struct inquiry *inquiry, struct arena *scratch,
                         const struct action *action)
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
    if (takes_port(action))
        note_port(inquiry, scratch, action);
    if (is_network_action(action->kind) && has_own_network(inquiry->policy))
        note_network(inquiry, scratch, action);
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
    } else if (action->kind == ACTION_RUN && !action->error) {
        denial = judge_start_of_git(inquiry, scratch, action);
    } else if (action->kind != ACTION_CALL) {
        judge_file_action(inquiry, scratch, action, &denial);
    } else if (inquiry->policy->confined) {
        denial.need = NEED_NO_CONFINEMENT;
        denial.operation = action->call;
    }
    return denial;
}

static bool is_localhost(struct str stem)
{
    return str_is(stem, "localhost") || str_ends_with(stem, ".localhost");
}

static bool is_own_name(const char *name, struct str stem)
{
    char own[LONGEST_HOST_NAME + 1] = "";
    gethostname(own, LONGEST_HOST_NAME);
    return str_is_any_case(stem, own) || str_is_any_case(str_from(name), own);
}

/* Gives a denied lookup its name. A URL on the command line is better still, since it has a port.
 */
static void note_question(struct inquiry *inquiry, struct arena *scratch,
                          const struct action *action, struct denial *denial)
{
    struct dns_survey survey = {0};
    if (!find_question(scratch, action->thread, &survey.question))
        return;
    const char *name = survey.question.name;
    struct str stem = str_from(without_domain(scratch, search_domains(scratch), name));
    denial->is_doubtful = survey.question.type == DNS_PTR || is_own_name(name, stem);
    if (denial->is_doubtful || is_localhost(stem)) {
        denial->is_minor = denial->is_doubtful;
        denial->need = has_own_network(inquiry->policy) ? NEED_NOTHING : NEED_CONNECT;
        denial->operation = "look up";
        denial->path = kept(scratch, name);
        denial->ports.count = denial->hosts.count = 0;
        return;
    }
    for (size_t i = 0; i < denial->hosts.count; i++)
        if (str_starts_with(str_from(name), denial->hosts.items[i].host))
            return;
    struct action lookup = *action;
    lookup.kind = ACTION_LOOK_UP;
    lookup.lookup = &survey;
    note_network(inquiry, scratch, &lookup);
    denial->need = NEED_NOTHING;
}

static bool is_in_command(struct arena *scratch, const struct action *action)
{
    struct str command = thread_file(scratch, action->thread, "cmdline");
    const char *name = action->name ? action->name : action->path;
    const char *directory =
        link_target(scratch, arena_printf(scratch, "/proc/%d/cwd", action->thread));
    if (!name)
        return false;
    if (directory && directory[1] && path_within(name, directory) && name[strlen(directory)])
        name += strlen(directory) + 1;
    return memmem(command.ptr, command.len, name, strlen(name)) != NULL;
}

/* In a new root or a tmpfs a listing succeeds, and leaves out all that is not granted. A mount can
 * put a device in a hidden file's place. A datagram that is sent may go nowhere. See also
 * judge_start_of_git. */
static bool may_mislead(const struct action *action)
{
    return action->kind == ACTION_LIST || action->kind == ACTION_LOOK ||
           action->kind == ACTION_RUN || action->kind == ACTION_SEND;
}

static void keep_findings(struct inquiry *inquiry, struct arena *scratch,
                          const struct action *action)
{
    struct denial own = judge_action(inquiry, scratch, action);
    if (own.is_lookup && own.need != NEED_NOTHING && inquiry->policy->net.mode.number != NET_PORTS)
        note_question(inquiry, scratch, action, &own);
    struct denial found[] = {judge_links(inquiry, scratch, action, &own), own};
    for (size_t i = 0; i < COUNT_OF(found); i++) {
        if (found[i].need == NEED_NOTHING)
            continue;
        found[i].process = process_name(scratch, action->thread);
        found[i].is_named = is_in_command(scratch, action);
        keep_denial(inquiry, scratch, found[i], related_process(scratch, action->thread, "Tgid:"));
    }
}

void examine_action(void *inquiry, const struct action *action)
{
    struct arena scratch = {0};
    note_context(inquiry, &scratch, action);
    if (action->error || may_mislead(action))
        keep_findings(inquiry, &scratch, action);
    arena_free(&scratch);
}

void examine_end(void *context, pid_t thread, bool has_succeeded)
{
    struct inquiry *inquiry = context;
    if (has_succeeded)
        set_add(inquiry->arena, &inquiry->succeeded,
                str_from(arena_printf(inquiry->arena, "%d", thread)));
}

/* The hosts that a run was kept from. They are judged by the policy's lines, not by how a call
 * ended: in a network namespace a connection may succeed, and be reset just after. */
#include "compiler/base/buffer.h"
#include "compiler/tools/judge/lines.h"
#include "compiler/tools/tracer/resolver_files.h"
#include "compiler/tools/tracer/tracee.h"
#include "compiler/tools/why/denials.h"

#include <string.h>
#include <unistd.h>

/* With no `address`, asks about the name. */
static bool is_admitted(const struct inquiry *inquiry, const char *name,
                        const struct ip_address *address, int port)
{
    return line_admitting(inquiry->policy, name, address, (uint16_t)port) != NULL;
}

static bool admits_any(const struct inquiry *inquiry, struct strs names, int port)
{
    for (size_t i = 0; i < names.count; i++)
        if (is_admitted(inquiry, names.items[i].ptr, NULL, port))
            return true;
    return false;
}

/* A client may well have been quicker than the run's own server. */
static bool is_own_listener(const struct inquiry *inquiry, struct arena *scratch,
                            const struct destination *destination)
{
    return scope_of_address(&destination->address) == SCOPE_LOOPBACK &&
           set_find(&inquiry->own_ports,
                    str_from(arena_printf(scratch, "%d", destination->port))) != SET_ABSENT;
}

static bool host_listens_on(struct arena *scratch, int port)
{
    const char *listener = arena_printf(scratch, ":%04X 00000000", port);
    return str_find(thread_file(scratch, getpid(), "net/tcp"), listener) ||
           str_find(thread_file(scratch, getpid(), "net/tcp6"), listener);
}

/* With no policy the connection would have been refused too. */
static bool leads_nowhere(struct arena *scratch, const struct destination *destination)
{
    return scope_of_address(&destination->address) == SCOPE_LOOPBACK &&
           !destination->is_named_by_dns && !host_listens_on(scratch, destination->port);
}

static bool is_reached(const struct inquiry *inquiry, struct arena *scratch,
                       const struct destination *destination)
{
    int port = destination->port;
    if (destination->is_named_by_dns)
        return admits_any(inquiry, destination->hosts, port);
    return is_own_listener(inquiry, scratch, destination) ||
           is_admitted(inquiry, NULL, &destination->address, port) ||
           admits_any(inquiry, names_in_hosts_file(scratch, &destination->address), port);
}

static void judge_destination(struct inquiry *inquiry, struct arena *scratch,
                              const struct destination *destination)
{
    struct endpoint endpoint = {destination->hosts.items[0].ptr, destination->port};
    struct denial denial = {.need = NEED_CONNECT,
                            .kind = ACTION_CONNECT,
                            .process = destination->process,
                            .operation = "connect to",
                            .path = spell_endpoint(scratch, endpoint)};
    ARRAY_PUSH(scratch, &denial.ports, endpoint.port);
    if (!is_reached(inquiry, scratch, destination)) {
        ARRAY_PUSH(scratch, &denial.hosts, endpoint);
        if ((denial.is_minor = leads_nowhere(scratch, destination)))
            denial.operation = "connect, with nothing listening, to";
    } else if (destination->is_misnamed) {
        denial.operation = "ask for another host, or for none, at";
        denial.is_beyond_hosts = true;
    } else {
        return;
    }
    keep_denial(inquiry, scratch, denial, 0);
}

/* A resolver tries a name with each search domain too, and one listed form is enough. */
static struct set resolved_stems(const struct inquiry *inquiry)
{
    const struct lookups *lookups = &inquiry->destinations.lookups;
    struct set stems = {0};
    for (size_t i = 0; i < lookups->all.count; i++) {
        const struct lookup *lookup = lookups->all.items[i];
        if (is_admitted(inquiry, lookup->name, NULL, ANY_PORT))
            set_add(inquiry->arena, &stems, str_from(lookup->stem));
    }
    return stems;
}

static void judge_lookup(struct inquiry *inquiry, struct arena *scratch, const struct set *asked,
                         size_t index)
{
    const struct lookup *lookup = inquiry->destinations.lookups.all.items[index];
    struct asker asker = inquiry->askers.items[index];
    const char *name =
        set_find(asked, str_from(lookup->stem)) != SET_ABSENT ? lookup->stem : lookup->name;
    struct denial denial = {.need = NEED_CONNECT,
                            .kind = ACTION_LOOK_UP,
                            .process = lookup->process,
                            .operation = "look up",
                            .path = name,
                            .is_lookup = true,
                            .has_guessed_port = !lookup->port};
    ARRAY_PUSH(scratch, &denial.ports, DNS_PORT);
    if (is_host_name(name, strlen(name)))
        ARRAY_PUSH(scratch, &denial.hosts,
                   (struct endpoint){name, lookup->port ? lookup->port : asker.likely_port});
    else
        denial.need = NEED_OTHER_NAME;
    keep_denial(inquiry, scratch, denial, asker.process);
}

static void judge_lookups(struct inquiry *inquiry, struct arena *scratch)
{
    const struct lookups *lookups = &inquiry->destinations.lookups;
    struct set resolved = resolved_stems(inquiry), asked = {0};
    for (size_t i = 0; i < lookups->all.count; i++)
        set_add(scratch, &asked, str_from(lookups->all.items[i]->name));
    for (size_t i = 0; i < lookups->all.count; i++)
        if (set_find(&resolved, str_from(lookups->all.items[i]->stem)) == SET_ABSENT)
            judge_lookup(inquiry, scratch, &asked, i);
}

/* A server that no process of the run has called is probably meant for others. */
static void judge_listeners(struct inquiry *inquiry, struct arena *scratch)
{
    struct set called = {0};
    for (size_t i = 0; i < inquiry->destinations.count; i++)
        set_add(scratch, &called,
                str_from(arena_printf(scratch, "%d", inquiry->destinations.items[i].port)));
    for (size_t i = 0; i < inquiry->servers.count; i++) {
        struct server server = inquiry->servers.items[i];
        const char *port = arena_printf(scratch, "%d", server.port);
        struct denial denial = {.need = NEED_BIND,
                                .kind = ACTION_LISTEN,
                                .process = server.process,
                                .operation = "be reached from outside the run on TCP port",
                                .path = port,
                                .is_minor = true};
        ARRAY_PUSH(scratch, &denial.ports, server.port);
        if (set_find(&called, str_from(port)) == SET_ABSENT)
            keep_denial(inquiry, scratch, denial, 0);
    }
}

void judge_hosts(struct inquiry *inquiry)
{
    struct arena scratch = {0};
    judge_lookups(inquiry, &scratch);
    judge_listeners(inquiry, &scratch);
    for (size_t i = 0; i < inquiry->destinations.count; i++) {
        arena_reset(&scratch);
        judge_destination(inquiry, &scratch, &inquiry->destinations.items[i]);
    }
    arena_free(&scratch);
}

#include "compiler/tools/tracer/destinations.h"

#include "compiler/tools/tracer/resolver_files.h"
#include "compiler/tools/tracer/tracee.h"

#include <stdlib.h>
#include <string.h>

static void add_host(struct arena *arena, struct destination *destination, const char *host)
{
    ARRAY_PUSH(arena, &destination->hosts, str_from(str_copy(arena, str_from(host))));
}

static bool has_name(struct strs names, const char *name)
{
    for (size_t i = 0; i < names.count; i++)
        if (str_is(names.items[i], name))
            return true;
    return false;
}

static bool was_looked_up_as(const struct lookups *lookups, const struct ip_address *address,
                             const char *name)
{
    struct namings namings = namings_of(lookups, ANY_PROCESS, address);
    for (size_t i = 0; i < namings.count; i++) {
        const struct lookup *lookup = namings.items[i];
        if (strcmp(lookup->name, name) == 0 ||
            (!lookups->is_under_launcher && strcmp(lookup->stem, name) == 0))
            return true;
    }
    return false;
}

/* Of several names for one address, a process means those that it has looked up and not yet used.
 * If there are none, it has kept an earlier answer, or has been given one by another process. */
static void name_by_dns(struct lookups *lookups, const struct action *action,
                        struct destination *destination)
{
    struct namings namings = namings_of(lookups, action->process, &action->address);
    bool has_fresh = false;
    for (size_t i = 0; i < namings.count; i++)
        has_fresh |= namings.items[i]->is_fresh;
    if (!namings.count && !action->is_loopback)
        namings = namings_of(lookups, ANY_PROCESS, &action->address);
    for (size_t i = 0; i < namings.count; i++) {
        struct lookup *lookup = namings.items[i];
        if (lookup->is_fresh || !has_fresh)
            add_host(lookups->arena, destination,
                     lookups->is_under_launcher ? lookup->name : lookup->meant);
        lookup->is_fresh &= !has_fresh;
    }
    destination->is_named_by_dns = namings.count > 0;
}

/* Any one name of a line admits its address. */
static const char *name_by_hosts_file(struct arena *scratch, const struct action *action,
                                      struct str command)
{
    struct strs names =
        action->is_loopback ? (struct strs){0} : names_in_hosts_file(scratch, &action->address);
    for (size_t i = 0; i < names.count; i++)
        if (mentions_host(command, names.items[i].ptr))
            return names.items[i].ptr;
    return names.count ? names.items[0].ptr : NULL;
}

static bool is_known_as(const struct lookups *lookups, struct arena *scratch,
                        const struct ip_address *address, const char *host)
{
    return strcmp(spell_address(scratch, address), host) == 0 ||
           was_looked_up_as(lookups, address, host) ||
           has_name(names_in_hosts_file(scratch, address), host);
}

/* A proxy that the command line names is still used when the variable is gone. */
static bool is_proxy_in(const struct lookups *lookups, struct arena *scratch,
                        const struct action *action, struct str variables)
{
    enum { USUAL_PROXY_PORT = 1080, HTTP_PORT = 80 };
    for (struct str name; !lookups->is_under_launcher && str_next_word(&variables, &name);) {
        const char *value = getenv(str_copy(scratch, name));
        struct endpoint proxy;
        if (!value || !read_endpoint(scratch, str_from(value), &proxy))
            continue;
        bool has_usual_port = proxy.port == 0 || proxy.port == HTTP_PORT;
        if ((action->port == proxy.port || (has_usual_port && action->port == USUAL_PROXY_PORT)) &&
            is_known_as(lookups, scratch, &action->address, proxy.host))
            return !mentions_host(thread_file(scratch, action->thread, "cmdline"),
                                  spell_endpoint(scratch, proxy));
    }
    return false;
}

static void note_connection(struct destinations *all, struct arena *scratch,
                            const struct action *action)
{
    struct lookups *lookups = &all->lookups;
    struct arena *arena = lookups->arena;
    struct str command = thread_file(scratch, action->thread, "cmdline");
    struct destination destination = {
        .process = str_copy(arena, str_from(process_name(scratch, action->thread))),
        .connection = action->connection,
        .address = action->address,
        .port = action->port,
        .is_proxy = is_proxy_in(lookups, scratch, action,
                                STR("https_proxy HTTPS_PROXY http_proxy HTTP_PROXY"))};
    all->used_odd_proxy |=
        !destination.is_proxy && is_proxy_in(lookups, scratch, action, STR("all_proxy ALL_PROXY"));
    name_by_dns(lookups, action, &destination);
    const char *address = spell_address(scratch, &action->address);
    bool is_made_up = lookups->is_under_launcher && destination.is_named_by_dns;
    if (!is_made_up && mentions_host(command, address)) {
        add_host(arena, &destination, address);
    } else if (!destination.hosts.count) {
        const char *name = name_by_hosts_file(scratch, action, command);
        add_host(arena, &destination, name ? name : address);
    }
    ARRAY_PUSH(arena, all, destination);
}

static void note_proxy_request(struct destinations *all, const struct destination *proxy,
                               struct endpoint wanted)
{
    struct destination destination = {.process = proxy->process,
                                      .address = proxy->address,
                                      .port = wanted.port,
                                      .is_through_proxy = true};
    add_host(all->lookups.arena, &destination, wanted.host);
    ARRAY_PUSH(all->lookups.arena, all, destination);
}

/* The relay does not screen a listed address. So that serves a client which asks for a name that it
 * never looked up, as with `curl --resolve`. */
static void note_server_name(const struct lookups *lookups, struct arena *scratch,
                             struct destination *destination, const char *name)
{
    const struct ip_address *address = &destination->address;
    bool is_its_name = is_known_as(lookups, scratch, address, name);
    if (destination->is_named_by_dns && (!is_its_name || lookups->is_under_launcher)) {
        destination->is_misnamed = !is_its_name;
        return;
    }
    destination->is_named_by_dns = was_looked_up_as(lookups, address, name);
    destination->hosts.count = 0;
    bool is_local = !destination->is_named_by_dns && scope_of_address(address) == SCOPE_LOOPBACK;
    add_host(lookups->arena, destination,
             is_its_name && !is_local ? name : spell_address(scratch, address));
}

static void note_greeting(struct destinations *all, struct arena *scratch,
                          const struct action *action)
{
    size_t after = all->count;
    while (after && all->items[after - 1].connection != action->connection)
        after--;
    if (!after)
        return;
    struct destination *destination = &all->items[after - 1];
    if (!destination->is_proxy)
        note_server_name(&all->lookups, scratch, destination, action->wanted.host);
    else if (action->wanted.port)
        note_proxy_request(all, destination, action->wanted);
}

/* A resolver ranks addresses by connecting a UDP socket to each, with the port that it was given.
 */
static void note_ranking(struct lookups *lookups, const struct action *action)
{
    struct namings namings = namings_of(lookups, action->process, &action->address);
    for (size_t i = 0; i < namings.count; i++)
        if (!namings.items[i]->port && action->port != UINT16_MAX)
            namings.items[i]->port = action->port;
}

void note_destination(struct destinations *destinations, const struct action *action)
{
    struct arena scratch = {0};
    bool connects = (action->kind == ACTION_CONNECT || action->kind == ACTION_SEND) &&
                    action->port && action->port != DNS_PORT;
    if (action->kind == ACTION_LOOK_UP)
        note_lookup(&destinations->lookups, &scratch, action);
    else if (action->kind == ACTION_GREET)
        note_greeting(destinations, &scratch, action);
    else if (connects && action->protocol == PROTOCOL_TCP)
        note_connection(destinations, &scratch, action);
    else if (connects)
        note_ranking(&destinations->lookups, action);
    arena_free(&scratch);
}

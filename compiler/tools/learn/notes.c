#include "compiler/tools/learn/notes.h"

#include "compiler/tools/tracer/calls.h"
#include "compiler/tools/tracer/fits.h"
#include "compiler/tools/tracer/host_layout.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/tracer/resolver_files.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

enum { FIRST_PICKED_PORT = 32768 };

unsigned uses_of(const struct notes *notes, const char *path)
{
    size_t index = set_find(&notes->files, str_from(path));
    return index == SET_ABSENT ? 0 : notes->uses.items[index];
}

bool used_any(const struct notes *notes, const char *pattern, unsigned uses)
{
    for (size_t i = 0; i < notes->uses.count; i++)
        if (notes->uses.items[i] & uses && fits(pattern, notes->files.members.items[i].ptr))
            return true;
    return false;
}

bool was_used(const struct notes *notes, const char *path, unsigned uses)
{
    for (size_t i = 0; i < notes->uses.count; i++)
        if (notes->uses.items[i] & uses && path_within(notes->files.members.items[i].ptr, path))
            return true;
    return false;
}

size_t remember(struct arena *arena, struct set *set, const char *text)
{
    size_t index = set_find(set, str_from(text));
    return index != SET_ABSENT ? index
                               : set_intern(arena, set, str_from(str_copy(arena, str_from(text))));
}

static unsigned port_use(const struct action *action)
{
    if (action->protocol == PROTOCOL_UDP && action->kind == ACTION_BIND)
        return PORT_UDP_BOUND;
    if (action->protocol == PROTOCOL_UDP)
        return action->kind == ACTION_CONNECT ? PORT_UDP_CONNECTED : PORT_UDP_SENT;
    if (action->has_accepted)
        return PORT_ACCEPTED;
    if (action->kind == ACTION_BIND || action->kind == ACTION_LISTEN)
        return action->kind == ACTION_BIND ? PORT_BOUND : PORT_LISTENING;
    return PORT_CONNECTED | (action->is_loopback ? 0 : PORT_CONNECTED_OUTSIDE);
}

/* To rank the addresses of a name, resolvers connect a UDP socket to each, and send nothing. Some
 * programs do that to see whether there is a route, and take no for an answer. */
static bool only_ranks(const struct notes *notes, const struct action *action)
{
    if (action->protocol != PROTOCOL_UDP || action->kind != ACTION_CONNECT ||
        action->port == DNS_PORT)
        return false;
    return action->error || action->is_loopback ||
           namings_of(&notes->destinations.lookups, ANY_PROCESS, &action->address).count ||
           names_in_hosts_file(notes->arena, &action->address).count;
}

/* Tests connect to a port that they know to be free, which is another on each run. */
static bool tries_free_port(const struct notes *notes, const struct action *action)
{
    return action->kind == ACTION_CONNECT && action->protocol == PROTOCOL_TCP &&
           action->is_loopback && action->error && action->port >= FIRST_PICKED_PORT &&
           notes->ports[0] & PORT_BOUND && !(notes->ports[action->port] & PORT_LISTENING) &&
           !has_listener(action->thread, action->port);
}

/* Libraries bind port 0 of ::1 to learn whether the host has IPv6, and take no for an answer. Those
 * who bind that of IPv4 want a free port. Java lists the interfaces with a UDP socket. */
static bool cannot_do_without(const struct notes *notes, const struct action *action)
{
    if (action->kind == ACTION_BIND)
        return action->protocol == PROTOCOL_TCP && is_version_4_address(&action->address);
    return action->kind == ACTION_SOCKET && action->protocol == PROTOCOL_UDP &&
           !notes->needs_sockets && is_done_by(action, "*/bin/java");
}

/* A port that refused this time may answer the next, so attempts count. */
static void note_network(struct notes *notes, const struct action *action)
{
    bool is_aimless = tries_free_port(notes, action);
    notes->needs_sockets |= is_aimless || cannot_do_without(notes, action);
    if (is_aimless)
        return;
    note_destination(&notes->destinations, action);
    if (action->kind == ACTION_GREET || only_ranks(notes, action))
        return;
    if (action->protocol == PROTOCOL_UNIX)
        note_name(notes, action);
    if (action->kind == ACTION_SOCKET) {
        notes->used_other_protocol |= action->protocol == PROTOCOL_OTHER && !action->error;
    } else if (action->protocol == PROTOCOL_TCP || action->protocol == PROTOCOL_UDP) {
        notes->ports[action->port] |= (uint8_t)port_use(action);
    } else if (action->protocol == PROTOCOL_UNIX && !action->error &&
               !is_optional_read(action->path)) {
        remember(notes->arena,
                 action->kind == ACTION_BIND ? &notes->own_sockets : &notes->other_sockets,
                 action->path);
    }
}

void take_note(void *notes, const struct action *action)
{
    struct notes *taken = notes;
    if (is_network_action(action->kind))
        note_network(taken, action);
    else if (action->kind == ACTION_OBSERVE)
        taken->observed_others |= !action->error;
    else if (action->kind != ACTION_CALL)
        note_file(taken, action);
    else if (!action->error)
        remember(taken->arena, &taken->forbidden_calls, action->call);
}

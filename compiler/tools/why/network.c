/* Why an action on a socket failed. */
#include "compiler/base/buffer.h"
#include "compiler/tools/tracer/host_layout.h"
#include "compiler/tools/tracer/tracee.h"
#include "compiler/tools/why/denials.h"

#include <errno.h>
#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static bool lists_port(const struct values *ports, int port)
{
    for (size_t i = 0; i < ports->count; i++)
        if (ports->items[i].number == (uint64_t)port)
            return true;
    return false;
}

/* With no socket the process never names a host, but its command line often does. A URL of
 * this host may well be that of the run's own server. */
static void guess_hosts(struct arena *arena, pid_t thread, struct denial *denial)
{
    struct endpoints named = endpoints_in_command(arena, thread_file(arena, thread, "cmdline"));
    for (size_t i = 0; i < named.count; i++) {
        if (strcmp(named.items[i].host, "localhost") == 0)
            continue;
        ARRAY_PUSH(arena, &denial->hosts, named.items[i]);
        ARRAY_PUSH(arena, &denial->ports, named.items[i].port);
    }
}

static void deny_resolver(const struct inquiry *inquiry, struct arena *arena,
                          const struct action *action, struct denial *denial)
{
    denial->need = NEED_CONNECT;
    denial->operation = "look up a host name";
    denial->is_lookup = true;
    ARRAY_PUSH(arena, &denial->ports, DNS_PORT);
    if (inquiry->policy->net.mode.number != NET_PORTS)
        guess_hosts(arena, action->thread, denial);
}

/* Resolvers send through sockets that do not block. Those that do are mostly never used: they test
 * for IPv6, or rank addresses. */
static void judge_udp(const struct inquiry *inquiry, struct arena *arena,
                      const struct action *action, struct denial *denial)
{
    const struct policy *policy = inquiry->policy;
    bool blocks = !(action->socket_flags & SOCK_NONBLOCK);
    bool is_resolver = !blocks && inquiry->read_resolver_settings;
    denial->operation = is_resolver ? "look up a host name" : "open a UDP socket";
    denial->is_minor = blocks && (action->family == AF_INET6 || inquiry->read_address_ranking);
    if (is_resolver &&
        !(policy->net.mode.number == NET_PORTS && lists_port(&policy->net.connect, DNS_PORT)))
        deny_resolver(inquiry, arena, action, denial);
}

static bool is_never_admitted(const struct action *action)
{
    return action->protocol == PROTOCOL_OTHER && action->family != AF_INET &&
           action->family != AF_INET6;
}

static bool is_raw(const struct action *action)
{
    return action->family == AF_PACKET ||
           (action->socket_type == SOCK_RAW && action->family != AF_NETLINK &&
            action->family != AF_UNIX);
}

/* It takes a capability, which root gives up when confined. */
static void judge_raw_socket(const struct inquiry *inquiry, struct denial *denial)
{
    denial->operation = "open a raw socket";
    denial->is_beyond_hosts = true;
    if (geteuid() != 0)
        denial->need = NEED_PERMISSION;
    else if (inquiry->policy->confined)
        denial->need = NEED_NO_CONFINEMENT;
    else
        denial->need = denial->error == EPERM ? NEED_PERMISSION : NEED_NETWORK;
}

static const char *odd_socket_in_words(const struct action *action)
{
    if (action->protocol == PROTOCOL_INTERFACES)
        return "list the network interfaces";
    if (action->family != AF_NETLINK)
        return "open a socket that is neither TCP nor UDP";
    return action->socket_protocol == NETLINK_AUDIT ? "open an audit socket"
                                                    : "open a netlink socket";
}

static void judge_new_socket(const struct inquiry *inquiry, struct arena *arena,
                             const struct action *action, struct denial *denial)
{
    denial->need = NEED_NETWORK;
    if (action->protocol == PROTOCOL_UNIX) {
        denial->need = NEED_UNIX_SOCKETS;
        denial->operation = "open a Unix socket";
        /* With these flags glibc looks for a name-service cache, and does without one. */
        denial->is_minor = action->socket_flags == (SOCK_CLOEXEC | SOCK_NONBLOCK);
    } else if (action->protocol == PROTOCOL_TCP) {
        denial->need = NEED_CONNECT;
        denial->operation = "open a TCP socket";
        guess_hosts(arena, action->thread, denial);
    } else if (action->protocol == PROTOCOL_UDP) {
        judge_udp(inquiry, arena, action, denial);
    } else if (is_raw(action)) {
        judge_raw_socket(inquiry, denial);
    } else {
        denial->operation = odd_socket_in_words(action);
        denial->is_beyond_hosts = true;
        denial->is_minor = action->family == AF_NETLINK;
        if (inquiry->policy->confined && is_never_admitted(action))
            denial->need = NEED_NO_CONFINEMENT;
    }
}

static void judge_unix_address(const struct inquiry *inquiry, struct arena *arena,
                               const struct action *action, struct denial *denial)
{
    denial->operation = "connect to";
    denial->target = action->path;
    denial->is_minor = is_optional_read(action->path);
    if (action->kind == ACTION_BIND || !action->error)
        return; /* a socket's file is judged as any other */
    if (action->error != EACCES && action->error != EPERM &&
        !is_out_of_sight(inquiry, arena, action, action->path) &&
        !is_covered(arena, action->thread, action->path))
        return;
    if (action->path[0] == '@') {
        denial->need = inquiry->policy->confined ? NEED_NO_CONFINEMENT : NEED_PERMISSION;
        return;
    }
    struct path_answer answer = path_map_ask(&inquiry->map, action->path);
    if (is_decided_by(answer, PATH_HIDDEN)) {
        denial->need = NEED_NO_COVER;
        denial->obstacle = answer.rule;
    } else if (is_ordinarily_allowed(arena, action->thread, action->path, W_OK) &&
               inquiry->policy->confined && !answer.may_connect) {
        denial->need = NEED_SOCKET;
        denial->obstacle = is_decided_by(answer, PATH_TMPFS) ? answer.rule : NULL;
    } else {
        denial->need = NEED_PERMISSION;
    }
}

/* TCP is left to judge_hosts. A datagram may be lost with no error, and a resolver connects to the
 * addresses of a name only to rank them. */
static void judge_own_network(const struct inquiry *inquiry, struct arena *arena,
                              const struct action *action, struct denial *denial)
{
    bool ranks = action->kind == ACTION_CONNECT &&
                 namings_of(&inquiry->destinations.lookups, ANY_PROCESS, &action->address).count;
    bool is_kept_in =
        !action->is_loopback || action->error == ENETUNREACH || action->error == EACCES;
    if (action->port != DNS_PORT)
        denial->need =
            action->protocol != PROTOCOL_TCP && is_kept_in && !ranks ? NEED_NETWORK : NEED_NOTHING;
    else if (action->error && inquiry->policy->net.mode.number == NET_LOOPBACK)
        deny_resolver(inquiry, arena, action, denial);
}

/* Under `ports`, no line can name the port that the kernel will pick next time. */
static bool is_on_picked_port(const struct inquiry *inquiry, struct arena *arena,
                              const struct action *action)
{
    if (action->protocol != PROTOCOL_TCP || !action->is_loopback)
        return false;
    if (action->kind == ACTION_BIND)
        return action->port == 0 && !inquiry->policy->net.connect.count;
    return !lists_port(&inquiry->policy->net.bind, action->port) &&
           set_find(&inquiry->own_ports, str_from(arena_printf(arena, "%d", action->port))) !=
               SET_ABSENT;
}

static void judge_port(const struct inquiry *inquiry, struct arena *arena,
                       const struct action *action, struct denial *denial)
{
    const struct policy *policy = inquiry->policy;
    bool binds = action->kind == ACTION_BIND || action->kind == ACTION_LISTEN;
    bool is_tcp = action->protocol == PROTOCOL_TCP;
    bool is_unlisted = policy->net.mode.number == NET_PORTS &&
                       !lists_port(binds ? &policy->net.bind : &policy->net.connect, action->port);
    denial->operation = arena_printf(arena, "%s %s port %d", binds ? "listen on" : "connect to",
                                     is_tcp ? "TCP" : "UDP", action->port);
    if (!binds && has_own_network(policy))
        judge_own_network(inquiry, arena, action, denial);
    else if (action->error == EACCES)
        denial->need = !is_unlisted ? NEED_PERMISSION : binds ? NEED_BIND : NEED_CONNECT;
    if (!denial->ports.count)
        ARRAY_PUSH(arena, &denial->ports, action->port);
    denial->is_minor = !is_tcp && action->kind == ACTION_CONNECT && action->port != DNS_PORT;
    denial->is_own_talk = is_unlisted && is_on_picked_port(inquiry, arena, action);
    if (denial->is_own_talk) {
        denial->operation = binds ? "listen on any free port" : "connect to its own listener";
        denial->ports.count = 0;
    }
}

/* The filter answers for an unusual socket as a kernel without its protocol would. */
static bool is_refused_socket(const struct action *action)
{
    bool is_unusual = action->protocol == PROTOCOL_OTHER || action->protocol == PROTOCOL_INTERFACES;
    return action->error == EACCES ||
           (is_unusual && (action->error == EAFNOSUPPORT || action->error == EPROTONOSUPPORT));
}

void judge_network_action(const struct inquiry *inquiry, struct arena *scratch,
                          const struct action *action, struct denial *denial)
{
    uint64_t mode = inquiry->policy->net.mode.number;
    if (action->kind != ACTION_SOCKET)
        (action->protocol == PROTOCOL_UNIX ? judge_unix_address : judge_port)(inquiry, scratch,
                                                                              action, denial);
    else if (is_refused_socket(action) &&
             (mode != NET_ALLOW || action->protocol == PROTOCOL_UNIX ||
              (inquiry->policy->confined && is_never_admitted(action))))
        judge_new_socket(inquiry, scratch, action, denial);
    else if (action->error == EPERM)
        judge_raw_socket(inquiry, denial);
}

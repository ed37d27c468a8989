/* Why an action on a socket failed. */
#include "compiler/base/buffer.h"
#include "compiler/tools/tracer/host_layout.h"
#include "compiler/tools/tracer/tracee.h"
#include "compiler/tools/why/denials.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PORT_DNS = 53 };

static bool lists_port(const struct values *ports, int port)
{
    for (size_t i = 0; i < ports->count; i++)
        if (ports->items[i].number == (uint64_t)port)
            return true;
    return false;
}

/* Returns the port of a URL, or 0. */
static int port_of_url(struct str word)
{
    static const struct {
        const char *scheme;
        int port;
    } defaults[] = {{"http", 80}, {"https", 443}, {"ssh", 22}, {"git", 9418}};
    const char *mark = str_find(word, "://");
    uint64_t port = 0;
    if (!mark)
        return 0;
    struct str authority = {mark + 3, strcspn(mark + 3, "/?# \"'")};
    const char *colon = memrchr(authority.ptr, ':', authority.len);
    if (colon && str_to_number(str_between(colon + 1, authority.ptr + authority.len), 10, &port))
        return port <= UINT16_MAX ? (int)port : 0;
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (str_ends_with(str_between(word.ptr, mark), defaults[i].scheme))
            return defaults[i].port;
    return 0;
}

/* With no socket the process never names a port, but its command line often does. */
static void guess_ports(struct arena *arena, pid_t thread, struct ports *ports)
{
    for (struct str rest = thread_file(arena, thread, "cmdline"), word; rest.len;) {
        str_cut(rest, '\0', &word, &rest);
        int port = port_of_url(word);
        if (port)
            ARRAY_PUSH(arena, ports, port);
    }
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
    denial->is_harmless = blocks && (action->family == AF_INET6 || inquiry->read_address_ranking);
    if (!is_resolver ||
        (policy->net.mode.number == NET_PORTS && lists_port(&policy->net.connect, PORT_DNS)))
        return;
    denial->need = NEED_CONNECT;
    ARRAY_PUSH(arena, &denial->ports, PORT_DNS);
    if (policy->net.mode.number == NET_NONE)
        guess_ports(arena, action->thread, &denial->ports);
}

static void judge_new_socket(const struct inquiry *inquiry, struct arena *arena,
                             const struct action *action, struct denial *denial)
{
    denial->need = NEED_NETWORK;
    if (action->protocol == PROTOCOL_UNIX) {
        denial->need = NEED_UNIX_SOCKETS;
        denial->operation = "open a Unix socket";
        /* With these flags glibc looks for a name-service cache, and does without one. */
        denial->is_harmless = action->socket_flags == (SOCK_CLOEXEC | SOCK_NONBLOCK);
    } else if (action->protocol == PROTOCOL_TCP) {
        denial->need = NEED_CONNECT;
        denial->operation = "open a TCP socket";
        guess_ports(arena, action->thread, &denial->ports);
    } else if (action->protocol == PROTOCOL_UDP) {
        judge_udp(inquiry, arena, action, denial);
    } else {
        denial->operation = action->protocol == PROTOCOL_INTERFACES
                                ? "list the network interfaces"
                                : "open a socket that is neither TCP nor UDP";
        denial->is_harmless = action->family == AF_NETLINK;
    }
}

static void judge_unix_address(const struct inquiry *inquiry, struct arena *arena,
                               const struct action *action, struct denial *denial)
{
    denial->operation = "connect to";
    denial->target = action->path;
    denial->is_harmless = is_optional_read(action->path);
    if (action->kind == ACTION_BIND)
        return; /* a socket's file is judged as any other */
    if (action->error != EACCES && action->error != EPERM &&
        !is_out_of_sight(inquiry, arena, action, action->path) &&
        !is_covered_socket(arena, action->thread, action->path))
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

/* A private loopback refuses nothing; there is just nobody else on it. */
static bool found_no_listener(const struct inquiry *inquiry, const struct action *action)
{
    return inquiry->policy->net.mode.number == NET_LOOPBACK &&
           (action->error == ENETUNREACH ||
            (action->protocol == PROTOCOL_TCP && action->is_loopback &&
             (action->error == ECONNREFUSED || action->error == EINPROGRESS)));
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
    ARRAY_PUSH(arena, &denial->ports, action->port);
    if (action->error == EACCES)
        denial->need = !is_unlisted ? NEED_PERMISSION : binds ? NEED_BIND : NEED_CONNECT;
    else if (!binds && found_no_listener(inquiry, action))
        denial->need = is_tcp || action->port == PORT_DNS ? NEED_CONNECT : NEED_NETWORK;
    denial->is_harmless = !is_tcp && action->kind == ACTION_CONNECT && action->port != PORT_DNS;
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
    else if (is_refused_socket(action) && (mode != NET_ALLOW || action->protocol == PROTOCOL_UNIX))
        judge_new_socket(inquiry, scratch, action, denial);
}

/* net.mode = loopback without a network namespace. The run has ports of its own: where the host
 * holds one, another stands in for it, and a connection goes only to a listener of the run. */
#include "runtime/linux/broker/sockets.h"

struct endpoint {
    struct ip_address host;
    uint16_t port;
    bool is_only_version_6;
};

static struct endpoint endpoint_of(const struct socket_address *address, bool is_only_version_6)
{
    return (struct endpoint){ip_address_in(address), port_of(address), is_only_version_6};
}

static bool is_on_loopback(const struct ip_address *host)
{
    struct ip_address first = loopback_address(false);
    return is_wildcard_address(host) ||
           (is_version_4_address(host) ? host->bytes[VERSION_4_OFFSET] == 127
                                       : memcmp(host, &first, sizeof first) == 0);
}

/* Whether a socket that is bound to the one takes connections to the other. */
static bool takes_endpoint(const struct endpoint *bound, const struct endpoint *other)
{
    if (bound->port != other->port)
        return false;
    if (!is_wildcard_address(&bound->host))
        return memcmp(&bound->host, &other->host, sizeof bound->host) == 0;
    bool wants_version_4 = is_version_4_address(&other->host);
    return is_version_4_address(&bound->host) ? wants_version_4
                                              : !wants_version_4 || !bound->is_only_version_6;
}

static void set_loopback(struct socket_address *address, bool is_version_4)
{
    struct ip_address host = loopback_address(is_version_4);
    memcpy(address->version_6.sin6_addr, &host, sizeof host);
}

/* Many containers have no ::1, and a resolver that gets no UDP socket ranks that first all the
 * same. */
static void go_by_version_4(const struct known_socket *socket, struct socket_address *address)
{
    set_socket_option(socket->copy, IPPROTO_IPV6, IPV6_V6ONLY, false);
    set_loopback(address, true);
}

struct socket_address shown_name(const struct known_socket *socket)
{
    struct socket_address name = socket->name;
    if (socket->asked_port)
        set_port(&name, socket->asked_port);
    if (socket->stands_for_version_6)
        set_loopback(&name, false);
    return name;
}

static struct endpoint shown_endpoint(const struct known_socket *socket)
{
    struct socket_address name = shown_name(socket);
    return endpoint_of(&name, socket->is_only_version_6);
}

static bool reuses_address(const struct known_socket *socket)
{
    return socket->copy && socket_option(socket->copy, SOL_SOCKET, SO_REUSEADDR);
}

/* Applies the kernel's rules to the run's sockets alone. */
static bool is_in_use(const struct known_socket *socket, const struct endpoint *wanted)
{
    for (const struct known_socket *other = known_sockets; other; other = other->next) {
        struct endpoint held = shown_endpoint(other);
        if (other == socket || !is_internet(other->name.family) || !held.port ||
            !(takes_endpoint(&held, wanted) || takes_endpoint(wanted, &held)) ||
            (socket->shares_port && other->shares_port))
            continue;
        if (other->is_kept ? !(reuses_address(socket) && reuses_address(other))
                           : is_live_listener(other))
            return true;
    }
    return false;
}

/* With SO_REUSEADDR two runs could both bind one port, and the second would fail only to listen. */
static int64_t bind_exclusively(struct known_socket *socket, struct socket_address *address)
{
    bool reuses = reuses_address(socket);
    uint16_t port = port_of(address);
    set_socket_option(socket->copy, SOL_SOCKET, SO_REUSEADDR, false);
    int64_t result = SYS(bind, socket->copy, address, address->size);
    if (result == -EADDRINUSE || result == -EACCES) {
        set_port(address, 0);
        result = SYS(bind, socket->copy, address, address->size);
        socket->asked_port = result == 0 ? port : socket->asked_port;
    }
    set_socket_option(socket->copy, SOL_SOCKET, SO_REUSEADDR, reuses);
    return result;
}

static void note_binding(struct known_socket *socket)
{
    read_socket_name(socket);
    socket->is_only_version_6 = socket_option(socket->copy, IPPROTO_IPV6, IPV6_V6ONLY);
}

/* An address of IPv6 may end before its scope. */
static int64_t check_address(const struct known_socket *socket,
                             const struct socket_address *address)
{
    size_t least = socket->family == AF_INET ? sizeof address->version_4
                                             : offsetof(struct sockaddr_in6, sin6_scope_id);
    return address->size < least ? -EINVAL : address->family != socket->family ? -EAFNOSUPPORT : 0;
}

int64_t bind_to_loopback(struct known_socket *socket, struct socket_address *address)
{
    if (address->family == AF_UNSPEC && !memcmp(address->version_4.sin_addr, "\0\0\0", 4))
        address->family = AF_INET; /* the kernel excuses that for the wildcard */
    note_binding(socket);
    struct endpoint wanted = endpoint_of(address, socket->is_only_version_6);
    TRY_CALL(check_address(socket, address));
    if (!is_on_loopback(&wanted.host))
        return -EADDRNOTAVAIL;
    if (is_in_use(socket, &wanted))
        return -EADDRINUSE;
    int64_t result = bind_exclusively(socket, address);
    if (result == -EADDRNOTAVAIL && !is_version_4_address(&wanted.host)) {
        go_by_version_4(socket, address);
        result = bind_exclusively(socket, address);
        socket->stands_for_version_6 = result == 0;
    }
    note_binding(socket);
    return result;
}

int64_t listen_on_own_loopback(struct known_socket *socket, int backlog)
{
    note_binding(socket);
    struct endpoint wanted = shown_endpoint(socket);
    int64_t result = is_in_use(socket, &wanted) ? -EADDRINUSE : SYS(listen, socket->copy, backlog);
    note_binding(socket);
    return result;
}

/* To connect to the wildcard is to connect to 127.0.0.1 or ::1. */
int64_t connect_to_loopback(struct known_socket *socket, struct socket_address *address)
{
    struct endpoint wanted = endpoint_of(address, false);
    TRY_CALL(check_address(socket, address));
    if (!is_on_loopback(&wanted.host))
        return -ENETUNREACH;
    if (is_wildcard_address(&wanted.host))
        wanted.host = loopback_address(is_version_4_address(&wanted.host));
    for (const struct known_socket *other = known_sockets; other; other = other->next) {
        struct endpoint bound = shown_endpoint(other);
        if (is_internet(other->name.family) && takes_endpoint(&bound, &wanted) &&
            is_live_listener(other)) {
            set_port(address, port_of(&other->name));
            if (other->stands_for_version_6)
                go_by_version_4(socket, address);
            return connect_sealed(socket->copy, address);
        }
    }
    return -ECONNREFUSED;
}

int64_t answer_socket_name(const struct request *request, const struct known_socket *socket)
{
    struct socket_address name = shown_name(socket);
    if (!socket->asked_port && !socket->stands_for_version_6)
        return ANSWER_CONTINUE;
    return write_address(request, request->arguments[1], request->arguments[2], &name, name.size);
}

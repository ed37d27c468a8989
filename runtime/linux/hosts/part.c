/* What net.mode = hosts adds to the broker's private loopback. */
#include "runtime/linux/hosts/hosts.h"

static bool is_held_by_run(const struct relay_request *wanted)
{
    for (const struct known_socket *socket = known_sockets; socket; socket = socket->next) {
        struct socket_address name = shown_name(socket);
        if (socket->is_kept && is_internet(name.family) && port_of(&name) == wanted->port)
            return scope_of_address(&wanted->address) == SCOPE_LOOPBACK;
    }
    return false;
}

/* The program has its own ::1 and 127.0.0.1, so its listeners come before those of the host. */
static int64_t connect_to_host(const struct request *request, struct known_socket *socket,
                               struct socket_address *address)
{
    struct relay_request wanted = {CONNECT_SOCKET, ip_address_in(address), port_of(address),
                                   request->is_killable};
    int64_t result = connect_to_loopback(socket, address);
    if ((result != -ENETUNREACH && result != -ECONNREFUSED) || is_held_by_run(&wanted))
        return result;
    unseal_socket(socket->copy, socket->family);
    result = tell_relay(&wanted, socket->copy);
    if (result < 0) {
        if (seal_again(socket->copy, socket->family) < 0)
            stop_keeping(socket);
        return result;
    }
    struct disguise *disguise = add_disguise(socket->inode, socket->family);
    disguise->is_connected = true;
    disguise->may_repeat = !request->is_killable;
    disguise->peer = wanted.address;
    disguise->port = wanted.port;
    return 0;
}

/* These daemons would send a query on for any name, and answer with real addresses. */
static bool asks_host_to_resolve(const struct request *request)
{
    struct socket_address address;
    if (read_address(request, 1, &address) < 0 || address.family != AF_UNIX)
        return false;
    const char *path = address.local.sun_path, *rest = after_prefix(path, "/var");
    path = rest ? rest : path;
    return after_prefix(path, "/run/nscd/") || after_prefix(path, "/run/systemd/resolve/") ||
           after_prefix(path, "/run/avahi-daemon/");
}

/* The program of a gate can make a network namespace, as a launcher inside does. A socket that the
 * broker made would lead out of it. */
static bool is_in_own_namespace(const struct request *request)
{
    struct os_status own, callers;
    return request->plan->order->confined ||
           (os_status(OS_HERE, "/proc/self/ns/net", true, &own) == 0 &&
            os_status(OS_HERE, proc_path(request->thread, "ns/net", -1), true, &callers) == 0 &&
            is_same_file(&own, &callers));
}

static int64_t answer_internet_socket(const struct request *request)
{
    if (!request->own_descriptors || !is_in_own_namespace(request))
        return -EACCES;
    return (request->arguments[1] & SOCK_TYPE_MASK) == SOCK_DGRAM ? make_stand_in(request)
                                                                  : ANSWER_UNCLAIMED;
}

static int64_t answer_for_hosts(const struct request *request)
{
    const uint64_t *arguments = request->arguments;
    int number = request->number;
    bool is_shared = number == CALL_connect || number == CALL_bind || number == CALL_getsockname ||
                     (number == CALL_setsockopt && (int)arguments[1] == SOL_SOCKET);
    if (number == CALL_socket && is_internet((int)arguments[0]))
        return answer_internet_socket(request);
    if (!is_shared && number != CALL_setsockopt && number != CALL_getpeername &&
        number != CALL_sendto && number != CALL_recvfrom && number != CALL_recvmsg)
        return ANSWER_UNCLAIMED;
    struct disguise *disguise = find_disguise(request);
    if (disguise && disguise->is_stand_in)
        return answer_for_stand_in(request, disguise);
    if (disguise && number == CALL_getpeername)
        return answer_with_peer(request, disguise);
    if (disguise && number == CALL_getsockname)
        return ANSWER_CONTINUE;
    if (disguise && number == CALL_connect && disguise->may_repeat)
        return 0;
    if (number == CALL_connect && asks_host_to_resolve(request))
        return -ENOENT;
    return is_shared ? ANSWER_UNCLAIMED : ANSWER_CONTINUE;
}

const struct hosts_part hosts_part = {prepare_relay,      surround_namespace, watch_kept_sockets,
                                      check_kept_sockets, answer_for_hosts,   connect_to_host,
                                      finish_relay};

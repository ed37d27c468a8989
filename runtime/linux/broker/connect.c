/* Connecting for the program. A call that has to wait is put aside, and tried again from the start
 * whenever it may have got further. */
#include "runtime/linux/broker/sockets.h"

enum { RETRY_US = 10000 };

/* A socket that has failed stays, since the program may connect it again. */
static void end_handshake(struct socket_wait *wait, int events)
{
    struct known_socket *socket = wait->socket;
    wait->resume = NULL;
    socket->connecting = NULL;
    if (!(events & (POLLERR | POLLHUP)))
        stop_keeping(socket);
    else
        sweep_soon();
    release_socket(socket);
}

/* A copy of a connected socket would hide from the peer that the program has closed it. */
static void let_go_once_connected(struct known_socket *socket, int64_t result)
{
    if (socket->type != SOCK_STREAM && socket->type != SOCK_SEQPACKET)
        return;
    if (result == 0 || result == -EISCONN) {
        stop_keeping(socket);
    } else if ((result == -EINPROGRESS || result == -EALREADY) && socket->is_kept &&
               !socket->connecting) {
        socket->connecting = start_wait(end_handshake, socket->copy, POLLOUT, NO_DEADLINE);
        socket->connecting->socket = socket;
    }
}

static int64_t connect_by_family(const struct request *request, struct known_socket *socket,
                                 struct socket_address *address)
{
    if (socket->family == AF_UNIX)
        return connect_to_unix(request, socket, address);
    if (is_internet(socket->family) && address->family != AF_UNSPEC) {
        const struct hosts_part *hosts = request->plan->order->parts.hosts;
        if (request->socket_duties & DUTY_LOOPBACK)
            return hosts ? hosts->connect(request, socket, address)
                         : connect_to_loopback(socket, address);
        if (request->socket_duties & DUTY_PORTS &&
            !numbers_hold(&request->plan->order->connect_ports, port_of(address)))
            return -EACCES;
    }
    return connect_at_once(socket->copy, address);
}

/* Without DUTY_UNIX the program is trusted, or Landlock judges whatever socket it swaps in. */
static int64_t try_connect(const struct request *request, struct known_socket *socket)
{
    struct socket_address address;
    if (!(request->socket_duties & DUTY_UNIX) && !is_internet(socket->family))
        return ANSWER_CONTINUE;
    if (!socket->copy) /* the broker has let go of it, or the program has accepted it */
        return socket->family ? -EISCONN : -EACCES;
    int64_t result = read_address(request, 1, &address);
    if (result == 0)
        result = connect_by_family(request, socket, &address);
    if (address.family != AF_UNSPEC)
        let_go_once_connected(socket, result);
    return result;
}

static bool is_unfinished(int64_t result)
{
    return result == -EINPROGRESS || result == -EALREADY || result == -EAGAIN;
}

/* Returns ANSWER_SENT while the call is to go on waiting. */
static int64_t retry_connect(const struct request *request, int64_t deadline)
{
    struct known_socket *socket = NULL;
    int64_t result = take_socket(request, &socket);
    if (result < 0)
        return result;
    result = is_still_waiting(request) ? try_connect(request, socket) : -EINTR;
    release_socket(socket);
    if (!is_unfinished(result))
        return result == -EISCONN ? 0 : result;
    if (os_monotonic_us() >= deadline)
        return result == -EAGAIN ? result : -EINPROGRESS;
    if (has_signal(request))
        return deadline == NO_DEADLINE ? -ERESTARTSYS : -EINTR;
    return ANSWER_SENT;
}

static void resume_connect(struct socket_wait *wait, int events)
{
    int64_t answer = retry_connect(&wait->call.request, wait->call.deadline);
    if (wait->awaited.fd >= 0 && (events || answer != ANSWER_SENT)) {
        os_close(wait->awaited.fd);
        wait->awaited.fd = -1;
    }
    wait->wake_at = os_monotonic_us() + RETRY_US;
    if (answer == ANSWER_SENT)
        return;
    wait->resume = NULL;
    send_answer(&wait->call.request, answer);
}

static int64_t deadline_of_connect(int socket, int64_t now)
{
    struct timeval limit = {0};
    uint32_t size = sizeof limit;
    SYS(getsockopt, socket, SOL_SOCKET, SO_SNDTIMEO, &limit, &size);
    if (limit.tv_sec > INT32_MAX || (!limit.tv_sec && !limit.tv_usec))
        return NO_DEADLINE;
    return now + limit.tv_sec * 1000000 + limit.tv_usec;
}

/* No event says that a Unix listener has room again, and none that a signal has come. */
int64_t answer_connect(const struct request *request, struct known_socket *socket)
{
    int64_t result = try_connect(request, socket);
    if (!is_unfinished(result) || SYS(fcntl, socket->copy, F_GETFL) & O_NONBLOCK)
        return result;
    int64_t now = os_monotonic_us();
    int64_t copy = result == -EAGAIN ? -1 : copy_to_keep(socket->copy);
    struct socket_wait *wait = start_wait(resume_connect, (int)copy, POLLOUT, now + RETRY_US);
    wait->call.request = *request;
    wait->call.request.arguments =
        memcpy(wait->call.arguments, request->arguments, sizeof wait->call.arguments);
    wait->call.deadline = deadline_of_connect(socket->copy, now);
    return ANSWER_SENT;
}

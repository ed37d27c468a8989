/* Listening for the program, which is how the broker learns which listeners are the run's own. */
#include "runtime/linux/broker/sockets.h"

static bool has_listed_port(const struct order *order, struct known_socket *socket)
{
    read_socket_name(socket);
    return numbers_hold(&order->bind_ports, 0) ||
           numbers_hold(&order->bind_ports, port_of(&socket->name));
}

/* Listening on an unbound socket would pick a port behind Landlock's back. */
static int64_t listen_on_listed_port(const struct order *order, struct known_socket *socket,
                                     int backlog)
{
    if (!has_listed_port(order, socket))
        return -EACCES;
    int64_t result = SYS(listen, socket->copy, backlog);
    /* A socket that was connected and then dissolved still shows the port that it has given up. */
    if (result == 0 && !has_listed_port(order, socket)) {
        SYS(shutdown, socket->copy, SHUT_RDWR);
        return -EACCES;
    }
    return result;
}

/* Only under DUTY_PORTS would a program gain by swapping the socket: on the private loopback every
 * TCP socket is sealed. A gate trusts its program not to. */
static bool may_listen_unseen(const struct request *request, const struct known_socket *socket)
{
    uint32_t duties = request->socket_duties;
    if (socket->is_kept || socket->watch || (duties & DUTY_PORTS && request->plan->order->confined))
        return false;
    if (is_internet(socket->family))
        return !(duties & (DUTY_PORTS | DUTY_LOOPBACK));
    return !(duties & DUTY_UNIX && socket->copy);
}

static int64_t listen_on_copy(const struct request *request, struct known_socket *socket)
{
    int backlog = (int)request->arguments[1];
    if (socket->family == AF_UNIX)
        return listen_as_own(request, socket);
    if (request->socket_duties & DUTY_LOOPBACK)
        return listen_on_own_loopback(socket, backlog);
    if (request->socket_duties & DUTY_PORTS)
        return listen_on_listed_port(request->plan->order, socket, backlog);
    return SYS(listen, socket->copy, backlog);
}

int64_t answer_listen(const struct request *request, struct known_socket *socket)
{
    if (may_listen_unseen(request, socket))
        return ANSWER_CONTINUE;
    if (!socket->copy) /* a listener keeps the backlog that it has, and any other is connected */
        return is_live_listener(socket) ? 0 : socket->family ? -EINVAL : -EACCES;
    int64_t result = listen_on_copy(request, socket);
    return result < 0 ? result : watch_listener(socket);
}

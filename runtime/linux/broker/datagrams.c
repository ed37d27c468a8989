/* Unix datagrams below Landlock 9. A datagram socket can send to any address, which lies in memory
 * where no filter sees it. So the program never has one that can send. */
#include "runtime/linux/broker/sockets.h"

static uint32_t relay_count;

int64_t make_datagram_socket(const struct request *request)
{
    int64_t socket =
        SYS(socket, AF_UNIX, request->arguments[1] | SOCK_CLOEXEC, request->arguments[2]);
    if (socket < 0)
        return socket;
    if (SYS(shutdown, socket, SHUT_WR) == 0)
        return give_socket(request, socket);
    os_close(socket);
    return -EACCES;
}

/* Connecting a datagram socket sends nothing. */
static int64_t try_connecting(const struct socket_address *address)
{
    int64_t socket = SYS(socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (socket < 0)
        return socket;
    int64_t result = SYS(connect, socket, address, address->size);
    os_close(socket);
    return result;
}

/* A socket that is connected, even to itself, refuses all others with EPERM. Disconnecting it would
 * empty its queue. */
bool receives_at(int64_t socket, const struct socket_address *address)
{
    static const struct sockaddr_un nowhere = {.sun_family = AF_UNSPEC};
    struct pollfd queue = {.fd = (int)socket, .events = POLLIN};
    if (SYS(ppoll, &queue, 1, &(struct timespec){0}, NULL, 0) != 0 ||
        SYS(connect, socket, address, address->size) < 0)
        return false;
    bool has_refused = try_connecting(address) == -EPERM;
    SYS(connect, socket, &nowhere, sizeof nowhere);
    return has_refused && try_connecting(address) == 0;
}

/* Packets keep their bounds as datagrams do, but go only to the other end. */
int64_t make_packet_pair(int64_t flags, int ends[2])
{
    return SYS(socketpair, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | (flags & SOCK_NONBLOCK), 0,
               ends);
}

/* A descriptor cannot be taken back, so the place for their numbers is tried first. */
int64_t answer_datagram_pair(const struct request *request)
{
    int flags = (int)request->arguments[1], type = flags & SOCK_TYPE_MASK;
    int protocol = (int)request->arguments[2], ends[2] = {-1, -1}, given[2];
    if (flags & ~(SOCK_TYPE_MASK | SOCK_NONBLOCK | SOCK_CLOEXEC))
        return -EINVAL;
    TRY_CALL(read_memory(request, request->arguments[3], given, sizeof given));
    if (protocol != 0 && protocol != AF_UNIX)
        return -EPROTONOSUPPORT;
    if (type != SOCK_DGRAM && type != SOCK_RAW)
        return -ESOCKTNOSUPPORT;
    int64_t result = make_packet_pair(flags, ends);
    for (int i = 0; i < 2; i++) {
        if (result >= 0)
            result = add_descriptor(request, ends[i], flags);
        given[i] = (int)result;
        os_close(ends[i]);
    }
    if (result >= 0)
        result = write_memory(request, request->arguments[3], given, sizeof given);
    return result < 0 ? result : 0;
}

/* From then on the program's sends fail, as they would if the receiver had gone. */
static void end_relay(struct socket_wait *wait)
{
    os_close(wait->relay.source);
    os_close(wait->relay.destination);
    wait->resume = NULL;
    __atomic_sub_fetch(&relay_count, 1, __ATOMIC_SEQ_CST);
    wake_waiters(&relay_count);
}

/* An empty datagram reads just as the end does. */
static bool has_run_dry(const struct socket_wait *wait, int events)
{
    int queued = 0;
    SYS(ioctl, wait->relay.source, FIONREAD, &queued);
    return events & POLLHUP && queued == 0;
}

/* A datagram stays in its queue until it has been sent, so a slow receiver holds the sender up. */
static void relay_datagram(struct socket_wait *wait, int events)
{
    enum { LARGEST_DATAGRAM = 256 << 10 };
    static char *datagram;
    if (!datagram)
        datagram = allocate(LARGEST_DATAGRAM);
    int source = wait->relay.source, destination = wait->relay.destination;
    int64_t result = SYS(recvfrom, source, datagram, LARGEST_DATAGRAM,
                         MSG_PEEK | MSG_TRUNC | MSG_DONTWAIT, NULL, NULL);
    wait->awaited = (struct pollfd){.fd = source, .events = POLLIN};
    if (result == -EAGAIN)
        return;
    if (result < 0 || result > LARGEST_DATAGRAM || has_run_dry(wait, events))
        result = -EPIPE;
    else
        result = SYS(sendto, destination, datagram, result, MSG_DONTWAIT | MSG_NOSIGNAL, NULL, 0);
    if (result == -EAGAIN)
        wait->awaited = (struct pollfd){.fd = destination, .events = POLLOUT};
    else if (result < 0)
        end_relay(wait);
    else
        SYS(recvfrom, source, datagram, 0, MSG_DONTWAIT, NULL, NULL);
}

/* Puts one end of a pair in place of the program's socket; returns the other, or an error. */
static int64_t swap_for_pair(const struct request *request, const struct known_socket *socket)
{
    int ends[2] = {-1, -1};
    int64_t result = make_packet_pair(SYS(fcntl, socket->copy, F_GETFL), ends);
    if (result < 0)
        return result;
    int64_t kept = move_to_keep(ends[1]);
    if (kept >= 0)
        result = replace_descriptor(request, ends[0]);
    os_close(ends[0]);
    if (result < 0)
        os_close(kept);
    return result < 0 ? result : kept;
}

/* The relay goes one way, so a socket that has a name to be answered at is refused. */
int64_t connect_through_relay(const struct request *request, struct known_socket *socket,
                              const struct socket_address *address)
{
    read_socket_name(socket);
    if (socket->name.size > sizeof socket->name.family)
        return -EOPNOTSUPP;
    int64_t destination = move_to_keep(SYS(socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    if (destination < 0)
        return destination;
    int64_t result = SYS(connect, destination, address, address->size);
    int64_t source = result < 0 ? result : swap_for_pair(request, socket);
    if (source < 0) {
        os_close(destination);
        return source;
    }
    struct socket_wait *wait = start_wait(relay_datagram, (int)source, POLLIN, NO_DEADLINE);
    wait->relay.source = (int)source;
    wait->relay.destination = (int)destination;
    __atomic_add_fetch(&relay_count, 1, __ATOMIC_SEQ_CST);
    stop_keeping(socket);
    return 0;
}

void await_relays(void)
{
    enum { PATIENCE_US = 1000000 };
    uint32_t count = __atomic_load_n(&relay_count, __ATOMIC_SEQ_CST);
    int64_t deadline = count ? os_monotonic_us() + PATIENCE_US : 0;
    while (count && await_change(&relay_count, count, deadline))
        count = __atomic_load_n(&relay_count, __ATOMIC_SEQ_CST);
}

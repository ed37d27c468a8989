#include "runtime/linux/relay/channel.h"

struct parcel {
    struct cmsghdr header;
    int socket;
};

enum { PARCEL_LENGTH = sizeof(struct cmsghdr) + sizeof(int) };
enum { QUIET_SECONDS = 45, PROBE_SECONDS = 15 };

static int64_t move_request(int call, int channel, const struct relay_request *request,
                            struct parcel *parcel)
{
    struct iovec content = {(uintptr_t)request, sizeof *request};
    struct msghdr message = {.msg_iov = &content,
                             .msg_iovlen = 1,
                             .msg_control = parcel,
                             .msg_controllen = PARCEL_LENGTH};
    return call == CALL_sendmsg ? SYS(sendmsg, channel, &message, MSG_NOSIGNAL)
                                : SYS(recvmsg, channel, &message, MSG_DONTWAIT);
}

int64_t send_request(int channel, const struct relay_request *request, int64_t socket)
{
    struct parcel parcel = {{PARCEL_LENGTH, SOL_SOCKET, SCM_RIGHTS}, (int)socket};
    return move_request(CALL_sendmsg, channel, request, &parcel);
}

int64_t receive_request(int channel, struct relay_request *request, int *socket)
{
    struct parcel parcel = {.socket = -1};
    int64_t length = move_request(CALL_recvmsg, channel, request, &parcel);
    *socket = parcel.socket;
    return length;
}

/* The program has chosen when to send. An urgent byte must stay in its place, or a server could
 * read other bytes than were screened. A stream that is cut off, also by the death of the relay,
 * must not look complete. */
void suit_relay(int64_t socket)
{
    set_socket_option(socket, IPPROTO_TCP, TCP_NODELAY, true);
    set_socket_option(socket, SOL_SOCKET, SO_OOBINLINE, true);
    reset_on_close(socket, true);
    /* These keep a quiet connection through a NAT, and find an end that has gone. */
    set_socket_option(socket, SOL_SOCKET, SO_KEEPALIVE, true);
    set_socket_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, QUIET_SECONDS);
    set_socket_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, PROBE_SECONDS);
}

void reset_on_close(int64_t socket, bool resets)
{
    SYS(setsockopt, socket, SOL_SOCKET, SO_LINGER, ((int[]){resets, 0}), 2 * sizeof(int));
}

#include "runtime/linux/relay/channel.h"

struct parcel {
    struct cmsghdr header;
    int socket;
};

enum { PARCEL_LENGTH = sizeof(struct cmsghdr) + sizeof(int) };

int64_t send_request(int channel, const struct relay_request *request, int64_t socket)
{
    struct parcel parcel = {{PARCEL_LENGTH, SOL_SOCKET, SCM_RIGHTS}, (int)socket};
    struct iovec content = {(uintptr_t)request, sizeof *request};
    struct msghdr message = {.msg_iov = &content,
                             .msg_iovlen = 1,
                             .msg_control = &parcel,
                             .msg_controllen = PARCEL_LENGTH};
    return SYS(sendmsg, channel, &message, MSG_NOSIGNAL);
}

int64_t receive_request(int channel, struct relay_request *request, int *socket)
{
    struct parcel parcel = {.socket = -1};
    struct iovec content = {(uintptr_t)request, sizeof *request};
    struct msghdr message = {.msg_iov = &content,
                             .msg_iovlen = 1,
                             .msg_control = &parcel,
                             .msg_controllen = PARCEL_LENGTH};
    int64_t length = SYS(recvmsg, channel, &message, MSG_DONTWAIT);
    *socket = parcel.socket;
    return length;
}

/* The program has chosen when to send. An urgent byte must stay in its place, or a server could
 * read other bytes than were screened. */
void suit_relay(int64_t socket)
{
    set_socket_option(socket, IPPROTO_TCP, TCP_NODELAY, true);
    set_socket_option(socket, SOL_SOCKET, SO_OOBINLINE, true);
}

#include "runtime/linux/relay/channel.h"

#include "runtime/linux/sys/parcel.h"

enum { QUIET_SECONDS = 45, PROBE_SECONDS = 15 };

int64_t send_request(int channel, const struct relay_request *request, int64_t socket)
{
    struct parcel parcel;
    address_parcel(&parcel, request, sizeof *request);
    parcel.descriptor = (int)socket;
    return SYS(sendmsg, channel, &parcel.message, MSG_NOSIGNAL);
}

int64_t receive_request(int channel, struct relay_request *request, int *socket)
{
    struct parcel parcel;
    address_parcel(&parcel, request, sizeof *request);
    int64_t length = SYS(recvmsg, channel, &parcel.message, MSG_DONTWAIT);
    *socket = parcel.descriptor;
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

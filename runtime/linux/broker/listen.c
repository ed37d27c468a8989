/* net.mode = ports: listening on an unbound socket would pick a port behind Landlock's back. */
#include "runtime/linux/broker/broker.h"

static bool may_listen(const struct order *order, int64_t socket)
{
    struct {
        uint16_t family;
        uint8_t port[2], rest[124];
    } address = {0};
    uint32_t size = sizeof address;
    if (SYS(getsockname, socket, &address, &size) < 0)
        return false;
    return address.family == AF_UNIX || numbers_hold(&order->bind_ports, 0) ||
           numbers_hold(&order->bind_ports, (uint32_t)(address.port[0] << 8 | address.port[1]));
}

/* Where the socket cannot be copied, its kind can still be read. The program could swap it after
 * that, so this is for gates only. */
static int64_t continue_if_unix(const struct request *request)
{
    char protocol[32] = "";
    SYS(getxattr, proc_path(request->thread, "fd", (int)request->arguments[0]),
        "system.sockprotoname", protocol, sizeof protocol - 1);
    return !request->plan->order->confined && after_prefix(protocol, "UNIX") ? ANSWER_CONTINUE
                                                                             : -EACCES;
}

int64_t answer_socket_call(const struct request *request, const struct brokered_call *call)
{
    (void)call;
    const struct order *order = request->plan->order;
    int64_t process = SYS(pidfd_open, status_number(request->thread, "Tgid:\t"), 0);
    int64_t socket = process < 0 ? process : SYS(pidfd_getfd, process, request->arguments[0], 0);
    if (process >= 0)
        os_close(process);
    if (socket < 0)
        return socket == -EBADF ? socket : continue_if_unix(request);
    int64_t result = -EACCES;
    if (is_still_waiting(request) && may_listen(order, socket))
        result = SYS(listen, socket, request->arguments[1]);
    /* A socket that was connected and then dissolved still shows the port that it has given up. */
    if (result == 0 && !may_listen(order, socket)) {
        SYS(shutdown, socket, SHUT_RDWR);
        result = -EACCES;
    }
    os_close(socket);
    return result;
}

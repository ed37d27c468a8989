/* Making and binding sockets, and finding the part of the broker that any other call is for. */
#include "runtime/linux/broker/sockets.h"

int64_t read_address(const struct request *request, int index, struct socket_address *address)
{
    *address = (struct socket_address){.size = (uint32_t)request->arguments[index + 1]};
    if (address->size < sizeof address->family || address->size > sizeof address->bytes)
        return -EINVAL;
    return read_memory(request, request->arguments[index], address->bytes, address->size);
}

int64_t write_address(const struct request *request, uint64_t place, uint64_t place_of_size,
                      const struct socket_address *address, uint32_t size)
{
    uint32_t room = 0;
    TRY_CALL(read_memory(request, place_of_size, &room, sizeof room));
    if (room > INT32_MAX)
        return -EINVAL;
    TRY_CALL(
        write_memory(request, place, address->bytes, room < address->size ? room : address->size));
    TRY_CALL(write_memory(request, place_of_size, &size, sizeof size));
    return 0;
}

/* The filter has admitted the family, the type and the protocol. */
static int64_t answer_new_socket(const struct request *request)
{
    const uint64_t *arguments = request->arguments;
    int family = (int)arguments[0], type = (int)arguments[1] & SOCK_TYPE_MASK;
    if (family == AF_UNIX && type != SOCK_STREAM && type != SOCK_SEQPACKET)
        return make_datagram_socket(request);
    if (is_internet(family) && type != SOCK_STREAM && request->plan->order->net_mode != NET_ALLOW)
        return make_socket_for_questions(request);
    int64_t socket = SYS(socket, family, arguments[1] | SOCK_CLOEXEC, arguments[2]);
    if (socket < 0)
        return socket;
    if (is_internet(family) && request->socket_duties & DUTY_LOOPBACK &&
        seal_socket(socket, family) < 0) {
        os_close(socket);
        return -EACCES;
    }
    return give_socket(request, socket);
}

static bool is_name_of_copy(struct known_socket *socket, const struct socket_address *address)
{
    read_socket_name(socket);
    struct socket_address name = shown_name(socket);
    if (is_internet(address->family))
        return is_internet(name.family) && port_of(&name) && port_of(&name) == port_of(address);
    return memcmp(name.bytes, address->bytes, sizeof name.bytes) == 0;
}

/* The program may have closed a socket to free its name, which the broker's copy still holds. */
static void free_name(const struct socket_address *address)
{
    for (struct known_socket *socket = known_sockets; socket; socket = socket->next) {
        if (socket->is_kept && is_name_of_copy(socket, address)) {
            sweep_sockets();
            return;
        }
    }
}

/* Landlock must judge where a Unix socket is made, so without the file broker that call continues.
 * A thread that swaps in a TCP socket can bind it to any port, but gains nothing: listen and
 * connect are checked anew. */
static int64_t answer_bind(const struct request *request, struct known_socket *socket,
                           struct socket_address *address)
{
    bool is_judged =
        is_internet(socket->family) && request->socket_duties & (DUTY_LOOPBACK | DUTY_PORTS);
    if (!is_judged && !request->file_broker)
        return ANSWER_CONTINUE;
    if (!socket->copy)
        return -EINVAL;
    if (!is_judged)
        return request->file_broker->bind(request, socket->copy, address);
    if (request->socket_duties & DUTY_LOOPBACK)
        return bind_to_loopback(socket, address);
    if (!numbers_hold(&request->plan->order->bind_ports, port_of(address)))
        return -EACCES;
    return SYS(bind, socket->copy, address, address->size);
}

/* The filter sends only SO_REUSEPORT. Really set, it would join a group of the host's listeners. */
static int64_t answer_port_sharing(const struct request *request, struct known_socket *socket)
{
    int value = 0;
    if ((int)request->arguments[4] < (int)sizeof value)
        return -EINVAL;
    TRY_CALL(read_memory(request, request->arguments[3], &value, sizeof value));
    socket->shares_port = value != 0;
    return 0;
}

static int64_t answer_on_socket(const struct request *request, enum call_use use,
                                struct known_socket *socket, struct socket_address *address)
{
    if (!is_still_waiting(request))
        return -EPERM;
    switch (use) {
    case USE_CONNECT:
        return answer_connect(request, socket);
    case USE_BIND:
        return answer_bind(request, socket, address);
    case USE_LISTEN:
        return answer_listen(request, socket);
    case USE_NAME_SOCKET:
        return answer_socket_name(request, socket);
    default:
        return answer_port_sharing(request, socket);
    }
}

int64_t answer_socket_call(const struct request *request, const struct brokered_call *call)
{
    struct socket_address address;
    struct known_socket *socket = NULL;
    if (call->use == USE_MAKE_SOCKET)
        return answer_new_socket(request);
    if (call->use == USE_MAKE_PAIR)
        return answer_datagram_pair(request);
    int64_t fault = call->use == USE_BIND ? read_address(request, 1, &address) : 0;
    if (fault == 0 && call->use == USE_BIND)
        free_name(&address);
    int64_t answer = take_socket(request, &socket);
    if (answer != 0) /* a socket's name is no secret */
        return call->use == USE_NAME_SOCKET ? ANSWER_CONTINUE : answer;
    answer = fault ? fault : answer_on_socket(request, call->use, socket, &address);
    release_socket(socket);
    return answer;
}

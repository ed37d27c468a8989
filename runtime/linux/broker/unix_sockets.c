/* Unix sockets below Landlock 9: the program reaches its own listeners, and those of fs.socket. */
#include "runtime/linux/broker/sockets.h"

static bool is_abstract(const struct socket_address *address)
{
    return !address->local.sun_path[0];
}

/* Returns an address that leads to this very file, whatever becomes of its name. */
static struct socket_address address_of_file(int64_t file)
{
    struct socket_address address = {.local.sun_family = AF_UNIX, .size = sizeof address.local};
    const char *path = proc_path((int)SYS0(getpid), "fd", (int)file);
    memcpy(address.local.sun_path, path, strlen(path));
    return address;
}

/* Finds out whether anyone listens at an address, and reaches nobody. The kernel looks for the
 * listener first, and gives ECONNREFUSED if there is none; only then does it notice EISCONN. */
static int64_t knock(int type, const struct socket_address *address)
{
    int ends[2] = {-1, -1};
    int64_t result = SYS(socketpair, AF_UNIX, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends);
    if (result < 0)
        return result;
    result = SYS(connect, ends[0], address, address->size);
    os_close(ends[0]);
    os_close(ends[1]);
    return result;
}

/* The program can have made a socket only where it may write. */
static int64_t open_file_of_listener(const struct request *request, struct known_socket *socket)
{
    const char *path = socket->name.local.sun_path;
    struct target target = {.file =
                                move_to_keep(open_program_path(request, AT_FDCWD, path, false))};
    if (target.file < 0 || (lies_in_write_grant(request, &target) &&
                            os_status_of(target.file, &socket->file_status) == 0))
        return target.file;
    os_close(target.file);
    return -EACCES;
}

/* By now the name may lead to another's socket. The file is this socket's if it starts to listen
 * just when this one does. */
int64_t listen_as_own(const struct request *request, struct known_socket *socket)
{
    read_socket_name(socket);
    int64_t file = is_abstract(&socket->name) ? -ENOENT : open_file_of_listener(request, socket);
    if (file < 0)
        return SYS(listen, socket->copy, request->arguments[1]);
    struct socket_address address = address_of_file(file);
    bool was_silent = knock(socket->type, &address) == -ECONNREFUSED;
    int64_t result = SYS(listen, socket->copy, request->arguments[1]);
    if (result == 0 && was_silent && !socket->file && knock(socket->type, &address) == -EISCONN)
        socket->file = (int)file;
    else
        os_close(file);
    return result;
}

/* A datagram socket never listens, so its file is looked for when the first sender comes. */
static void find_datagram_receiver(const struct request *request, int64_t file)
{
    struct socket_address address = address_of_file(file);
    if (!lies_in_write_grant(request, &(struct target){.file = file}))
        return;
    for (struct known_socket *socket = known_sockets; socket; socket = socket->next) {
        if (socket->family != AF_UNIX || socket->type != SOCK_DGRAM || !socket->is_kept ||
            socket->file)
            continue;
        read_socket_name(socket);
        if (is_abstract(&socket->name) || !receives_at(socket->copy, &address))
            continue;
        int64_t copy = os_status_of(file, &socket->file_status) < 0 ? -EIO : copy_to_keep(file);
        socket->file = copy < 0 ? 0 : (int)copy;
    }
}

static bool is_own_file(int64_t file)
{
    struct os_status status;
    if (os_status_of(file, &status) < 0)
        return false;
    for (const struct known_socket *socket = known_sockets; socket; socket = socket->next)
        if (socket->file && is_same_file(&socket->file_status, &status))
            return true;
    return false;
}

/* Each type of socket has abstract names of its own, and anyone can take one that is free. */
static bool is_own_name(const struct socket_address *address, int type)
{
    for (struct known_socket *socket = known_sockets; socket; socket = socket->next) {
        if (socket->type != type || !(type == SOCK_DGRAM ? socket->is_kept : socket->watch))
            continue;
        read_socket_name(socket);
        if (socket->name.size == address->size &&
            memcmp(socket->name.bytes, address->bytes, address->size) == 0 &&
            (socket->is_kept || is_live_listener(socket)))
            return true;
    }
    return false;
}

static bool is_granted_socket(const struct request *request, int64_t file)
{
    char path[PATH_MAX];
    return find_real_path(request, file, path) && *path == '/' &&
           path_map_ask(&request->plan->grants.map, path).may_connect;
}

static int64_t connect_to_admitted(const struct request *request, struct known_socket *socket,
                                   const struct socket_address *address)
{
    return socket->type == SOCK_DGRAM ? connect_through_relay(request, socket, address)
                                      : connect_at_once(socket->copy, address);
}

/* Another process may have taken the listener's place at just the wrong moment. The peer's process
 * id, which comes first in its credentials, is that of whoever called listen. */
static int64_t connect_to_own(const struct request *request, struct known_socket *socket,
                              const struct socket_address *address)
{
    int64_t result = connect_to_admitted(request, socket, address);
    if (result < 0 || socket->type == SOCK_DGRAM ||
        socket_option(socket->copy, SOL_SOCKET, SO_PEERCRED) == SYS0(getpid))
        return result;
    SYS(shutdown, socket->copy, SHUT_RDWR);
    return -EACCES;
}

/* Programs remove a socket that refuses them, and then start their server. */
static int64_t refuse_foreign(const struct known_socket *socket,
                              const struct socket_address *address)
{
    bool is_stale =
        (socket->type != SOCK_DGRAM || !is_abstract(address)) &&
        knock(socket->type == SOCK_DGRAM ? SOCK_STREAM : socket->type, address) == -ECONNREFUSED;
    return is_stale ? -ECONNREFUSED : -EACCES;
}

static int64_t connect_to_path(const struct request *request, struct known_socket *socket,
                               const char *path)
{
    int64_t file = open_program_path(request, AT_FDCWD, path, true);
    if (file < 0)
        return file;
    struct socket_address address = address_of_file(file);
    if (socket->type == SOCK_DGRAM && !is_own_file(file))
        find_datagram_receiver(request, file);
    int64_t result = is_granted_socket(request, file)
                         ? connect_to_admitted(request, socket, &address)
                     : is_own_file(file) ? connect_to_own(request, socket, &address)
                                         : refuse_foreign(socket, &address);
    os_close(file);
    return result;
}

int64_t connect_to_unix(const struct request *request, struct known_socket *socket,
                        const struct socket_address *address)
{
    if (address->family == AF_UNSPEC && socket->type == SOCK_DGRAM)
        return 0; /* it has no peer to part from */
    if (address->family != AF_UNIX || address->size <= sizeof address->family ||
        address->size > sizeof address->local)
        return -EINVAL;
    if (!is_abstract(address))
        return connect_to_path(request, socket, address->local.sun_path);
    if (uses(request->plan, HAS_OWN_NETWORK))
        return connect_to_admitted(request, socket, address);
    return is_own_name(address, socket->type) ? connect_to_own(request, socket, address)
                                              : refuse_foreign(socket, address);
}

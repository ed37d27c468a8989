/* The calls that make sockets and name addresses. */
#include "compiler/base/buffer.h"
#include "compiler/tools/tracer/conversation.h"
#include "compiler/tools/tracer/lookup.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/xattr.h>

union address {
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
    char with_room_for_a_nul[sizeof(struct sockaddr_un) + 1];
};

bool is_socket_call(unsigned number)
{
    enum call_use use = row_of_call(number)->use;
    return use >= USE_MAKE_SOCKET && use <= USE_SEND_MESSAGE;
}

static enum protocol requested_protocol(int family, int type, int protocol)
{
    if (family == AF_UNIX)
        return PROTOCOL_UNIX;
    if (family == AF_NETLINK && protocol == NETLINK_ROUTE)
        return PROTOCOL_INTERFACES;
    if (family != AF_INET && family != AF_INET6)
        return PROTOCOL_OTHER;
    if (type == SOCK_STREAM && (protocol == 0 || protocol == IPPROTO_TCP))
        return PROTOCOL_TCP;
    return type == SOCK_DGRAM && (protocol == 0 || protocol == IPPROTO_UDP) ? PROTOCOL_UDP
                                                                            : PROTOCOL_OTHER;
}

static void report_socket(const struct tracee *tracee, const uint64_t *arguments, int error)
{
    int family = (int)arguments[0], flags = (int)arguments[1] & (SOCK_CLOEXEC | SOCK_NONBLOCK);
    enum protocol protocol =
        requested_protocol(family, (int)arguments[1] ^ flags, (int)arguments[2]);
    tell(tracee, (struct action){.kind = ACTION_SOCKET,
                                 .error = error,
                                 .protocol = protocol,
                                 .family = family,
                                 .socket_type = (int)arguments[1] ^ flags,
                                 .socket_flags = flags,
                                 .socket_protocol = (int)arguments[2]});
}

static enum protocol protocol_of(const struct tracee *tracee, int descriptor)
{
    char name[32] = "";
    getxattr(tracee_descriptor(tracee, descriptor), "system.sockprotoname", name, sizeof name - 1);
    if (strncmp(name, "TCP", 3) == 0)
        return PROTOCOL_TCP;
    return strncmp(name, "UDP", 3) == 0 ? PROTOCOL_UDP : PROTOCOL_OTHER;
}

static void find_socket(const struct tracee *tracee, const char *name, struct action *action)
{
    if (!name[0])
        action->path = arena_printf(tracee->arena, "@%s", name + 1);
    else if ((action->name = tracee_path(tracee, AT_FDCWD, name)))
        action->path = action->kind == ACTION_BIND
                           ? real_entry(tracee->arena, action->name)
                           : real_file(tracee->arena, action->name, true, NULL);
}

static struct ip_address ip_address_of(const union address *address)
{
    struct ip_address wide;
    if (address->v4.sin_family == AF_INET)
        return version_4_address((const uint8_t *)&address->v4.sin_addr);
    memcpy(wide.bytes, &address->v6.sin6_addr, sizeof wide.bytes);
    return wide;
}

static void report_address(const struct tracee *tracee, int descriptor, uint64_t pointer,
                           socklen_t length, struct action action)
{
    union address address = {.with_room_for_a_nul = ""};
    if (!pointer || length <= sizeof(sa_family_t) ||
        !read_tracee(tracee, pointer, &address,
                     length < sizeof address.local ? length : sizeof address.local))
        return;
    if (address.local.sun_family == AF_UNIX) {
        action.protocol = PROTOCOL_UNIX;
        find_socket(tracee, address.local.sun_path, &action);
        if (action.path)
            tell(tracee, action);
        if (action.path && action.kind == ACTION_BIND && action.path[0] == '/')
            tell(tracee, (struct action){
                             .kind = ACTION_CREATE, .error = action.error, .path = action.path});
    } else if (address.v4.sin_family == AF_INET || address.v4.sin_family == AF_INET6) {
        action.protocol = protocol_of(tracee, descriptor);
        action.port = ntohs(address.v4.sin_port);
        action.address = ip_address_of(&address);
        action.is_loopback = scope_of_address(&action.address) == SCOPE_LOOPBACK;
        begin_conversation(tracee, descriptor, &action);
        tell(tracee, action);
    }
}

/* In the kernel's table of TCP sockets, column 1 is ADDRESS:PORT in hex, column 3 the state and
 * column 9 the inode. Returns the port of the listener with this inode, or with this port; or 0. */
static int listener_in_table(struct str table, uint64_t inode, int wanted)
{
    for (struct str line, columns[10], host, digits; table.len;) {
        size_t count = 0;
        uint64_t number = 0, port = 0;
        str_cut(table, '\n', &line, &table);
        while (count < COUNT_OF(columns) && str_next_word(&line, &columns[count]))
            count++;
        if (count == COUNT_OF(columns) && str_to_number(columns[9], 10, &number) &&
            str_cut(columns[1], ':', &host, &digits) && str_to_number(digits, 16, &port) &&
            (inode ? number == inode : (int)port == wanted && str_is(columns[3], "0A")))
            return (int)port;
    }
    return 0;
}

static int find_listener(struct arena *arena, pid_t thread, uint64_t inode, int wanted)
{
    int port = listener_in_table(thread_file(arena, thread, "net/tcp"), inode, wanted);
    return port ? port : listener_in_table(thread_file(arena, thread, "net/tcp6"), inode, wanted);
}

bool has_listener(pid_t thread, int port)
{
    struct arena arena = {0};
    bool is_found = find_listener(&arena, thread, 0, port);
    arena_free(&arena);
    return is_found;
}

/* The table is slow to read, so only the first of a row of connections is reported. */
static void report_listener(const struct tracee *tracee, int descriptor, struct action action)
{
    struct stat status;
    ino_t *last = &tracee->conversations->last_accepting;
    if (protocol_of(tracee, descriptor) != PROTOCOL_TCP ||
        stat(tracee_descriptor(tracee, descriptor), &status) != 0 ||
        (action.has_accepted && status.st_ino == *last))
        return;
    if (action.has_accepted)
        *last = status.st_ino;
    action.kind = ACTION_LISTEN;
    action.protocol = PROTOCOL_TCP;
    action.port = find_listener(tracee->arena, tracee->thread, status.st_ino, 0);
    tell(tracee, action);
}

bool is_accepting(uint64_t number)
{
    return number == SYS_accept || number == SYS_accept4;
}

void report_acceptance(const struct tracee *tracee, const struct traced_call *call)
{
    report_listener(tracee, (int)call->arguments[0], (struct action){.has_accepted = true});
}

void report_socket_call(const struct tracee *tracee, const struct traced_call *call, int error)
{
    const uint64_t *arguments = call->arguments;
    struct action action = {.kind = ACTION_SEND, .error = error};
    enum call_use use = row_of_call(call->number)->use;
    int descriptor = (int)arguments[0];
    struct msghdr message;
    if (use == USE_MAKE_SOCKET) {
        report_socket(tracee, arguments, error);
    } else if (use == USE_LISTEN) {
        report_listener(tracee, descriptor, action);
    } else if (use == USE_CONNECT || use == USE_BIND) {
        action.kind = use == USE_BIND ? ACTION_BIND : ACTION_CONNECT;
        report_address(tracee, descriptor, arguments[1], (socklen_t)arguments[2], action);
    } else if (use == USE_SEND_TO) {
        report_address(tracee, descriptor, arguments[4], (socklen_t)arguments[5], action);
    } else if (read_tracee(tracee, arguments[1], &message, sizeof message)) {
        report_address(tracee, descriptor, (uintptr_t)message.msg_name, message.msg_namelen,
                       action);
    }
}

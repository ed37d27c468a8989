#include "runtime/linux/host/sockets.h"

struct ip_address ip_address_in(const struct socket_address *address)
{
    struct ip_address result = {0};
    if (address->family == AF_INET)
        return version_4_address(address->version_4.sin_addr);
    if (address->family == AF_INET6)
        memcpy(result.bytes, address->version_6.sin6_addr, sizeof result.bytes);
    return result;
}

struct socket_address socket_address_as(int family, const struct ip_address *address, uint16_t port)
{
    struct socket_address result = {.size = family == AF_INET ? sizeof result.version_4
                                                              : sizeof result.version_6};
    result.family = (uint16_t)family;
    set_port(&result, port);
    if (family == AF_INET)
        memcpy(result.version_4.sin_addr, address->bytes + VERSION_4_OFFSET, 4);
    else
        memcpy(result.version_6.sin6_addr, address->bytes, sizeof address->bytes);
    return result;
}

struct socket_address socket_address_for(const struct ip_address *address, uint16_t port)
{
    return socket_address_as(family_of(address), address, port);
}

struct ip_address loopback_address(bool is_version_4)
{
    static const struct ip_address addresses[] = {{{[15] = 1}},
                                                  {{[10] = 0xff, 0xff, 127, 0, 0, 1}}};
    return addresses[is_version_4];
}

bool is_wildcard_address(const struct ip_address *address)
{
    size_t index = is_version_4_address(address) ? VERSION_4_OFFSET : 0;
    while (index < sizeof address->bytes && !address->bytes[index])
        index++;
    return index == sizeof address->bytes;
}

void read_name_of(int64_t socket, struct socket_address *name)
{
    *name = (struct socket_address){.size = sizeof name->bytes};
    SYS(getsockname, socket, name, &name->size);
}

int socket_option(int64_t socket, int level, int name)
{
    int value = 0;
    uint32_t size = sizeof value;
    SYS(getsockopt, socket, level, name, &value, &size);
    return value;
}

int64_t set_socket_option(int64_t socket, int level, int name, int value)
{
    return SYS(setsockopt, socket, level, name, &value, sizeof value);
}

int64_t connect_at_once(int64_t socket, const struct socket_address *address)
{
    int64_t flags = SYS(fcntl, socket, F_GETFL);
    if (flags & O_NONBLOCK)
        return SYS(connect, socket, address, address->size);
    SYS(fcntl, socket, F_SETFL, flags | O_NONBLOCK);
    int64_t result = SYS(connect, socket, address, address->size);
    if (result == -EINPROGRESS) /* on this host the handshake is over already */
        result = SYS(connect, socket, address, address->size);
    SYS(fcntl, socket, F_SETFL, flags);
    return result;
}

bool is_ready_within(int64_t descriptor, short events, int64_t microseconds)
{
    struct pollfd polled = {.fd = (int)descriptor, .events = events};
    struct timespec limit = {microseconds / 1000000, microseconds % 1000000 * 1000};
    return SYS(ppoll, &polled, 1, &limit, NULL, 0) > 0;
}

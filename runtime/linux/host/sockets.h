/* Sockets and their addresses, as the broker and the relay both use them. */
#ifndef POSTERN_LINUX_HOST_SOCKETS_H
#define POSTERN_LINUX_HOST_SOCKETS_H

#include "runtime/base/address.h"
#include "runtime/linux/host/host.h"

/* Returns from the calling function if a call gives an error. */
#define TRY_CALL(call)                \
    do {                              \
        int64_t call_result = (call); \
        if (call_result < 0)          \
            return call_result;       \
    } while (0)

struct socket_address {
    union {
        uint16_t family;
        struct sockaddr_in version_4;
        struct sockaddr_in6 version_6;
        struct sockaddr_un local;
        char bytes[128];
    };
    uint32_t size;
};

static inline bool is_internet(int family)
{
    return family == AF_INET || family == AF_INET6;
}

static inline uint16_t port_of(const struct socket_address *address)
{
    return __builtin_bswap16(address->version_4.sin_port);
}

static inline void set_port(struct socket_address *address, uint16_t port)
{
    address->version_4.sin_port = __builtin_bswap16(port);
}

static inline int family_of(const struct ip_address *address)
{
    return is_version_4_address(address) ? AF_INET : AF_INET6;
}

/* An address that is neither of IPv4 nor of IPv6 reads as zeros. */
struct ip_address ip_address_in(const struct socket_address *address);

/* The first takes the address's own family. In the second, AF_INET needs an address of IPv4. */
struct socket_address socket_address_for(const struct ip_address *address, uint16_t port);
struct socket_address socket_address_as(int family, const struct ip_address *address,
                                        uint16_t port);

struct ip_address loopback_address(bool is_version_4);
bool is_wildcard_address(const struct ip_address *address);

void read_name_of(int64_t socket, struct socket_address *name);
int socket_option(int64_t socket, int level, int name);
int64_t set_socket_option(int64_t socket, int level, int name, int value);

/* Connects without waiting, whatever the socket's flags say. */
int64_t connect_at_once(int64_t socket, const struct socket_address *address);

/* Whether a descriptor has one of these events, or an error or a hang-up, by then. */
bool is_ready_within(int64_t descriptor, short events, int64_t microseconds);

#endif

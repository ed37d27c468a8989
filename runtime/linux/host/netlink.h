/* Asking the kernel about routes, and giving it routes and addresses (rtnetlink(7)). */
#ifndef POSTERN_LINUX_NETLINK_H
#define POSTERN_LINUX_NETLINK_H

#include "runtime/linux/host/sockets.h"

struct netlink_message {
    struct nlmsghdr header;
    union {
        struct rtmsg route;
        struct ifaddrmsg address;
        int error;
        char room[512];
    };
};

int64_t open_netlink(void);

/* Starts a message about the family of this address, with no attribute. */
struct netlink_message route_message(uint16_t type, uint16_t flags,
                                     const struct ip_address *address);

void add_attribute(struct netlink_message *message, uint16_t type, const void *value,
                   size_t length);
void add_address_attribute(struct netlink_message *message, uint16_t type,
                           const struct ip_address *address);

/* Sends a message, and puts the answer in its place; returns 0, or the error in either. */
int64_t exchange_netlink(int64_t socket, struct netlink_message *message);

#endif

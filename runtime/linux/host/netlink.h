/* Asking the kernel about routes, and giving it routes and addresses (rtnetlink(7)). */
#ifndef POSTERN_LINUX_NETLINK_H
#define POSTERN_LINUX_NETLINK_H

#include "runtime/linux/host/sockets.h"

struct netlink_message {
    struct nlmsghdr header;
    union {
        struct rtmsg route;
        struct ifaddrmsg address;
        struct ifinfomsg link;
        struct inet_diag_req_v2 socket;
        int error;
        char room[512];
    };
};

int64_t open_netlink(void);

/* Starts a message that asks for a route, or adds one, an address or a link. */
struct netlink_message start_netlink(uint16_t type, int family);

/* Returns the attribute. end_nest then makes all that has been added since a part of it. */
struct rtattr *add_attribute(struct netlink_message *message, uint16_t type, const void *value,
                             size_t length);
void end_nest(struct netlink_message *message, struct rtattr *attribute);
void add_address_attribute(struct netlink_message *message, uint16_t type,
                           const struct ip_address *address);

/* Sends a message, and puts the answer in its place; returns 0, or the error in either. */
int64_t exchange_netlink(int64_t socket, struct netlink_message *message);

#endif

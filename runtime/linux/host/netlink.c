#include "runtime/linux/host/netlink.h"

int64_t open_netlink(void)
{
    return SYS(socket, AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
}

struct netlink_message route_message(uint16_t type, uint16_t flags,
                                     const struct ip_address *address)
{
    return (struct netlink_message){
        .header = {.nlmsg_len =
                       sizeof(struct nlmsghdr) +
                       (type == RTM_NEWADDR ? sizeof(struct ifaddrmsg) : sizeof(struct rtmsg)),
                   .nlmsg_type = type,
                   .nlmsg_flags = NLM_F_REQUEST | flags},
        .route.rtm_family = is_version_4_address(address) ? AF_INET : AF_INET6};
}

/* Each value here is a multiple of four bytes long, and so needs no padding. */
void add_attribute(struct netlink_message *message, uint16_t type, const void *value, size_t length)
{
    struct rtattr attribute = {(uint16_t)(sizeof attribute + length), type};
    char *end = (char *)message + message->header.nlmsg_len;
    memcpy(end, &attribute, sizeof attribute);
    memcpy(end + sizeof attribute, value, length);
    message->header.nlmsg_len += attribute.rta_len;
}

void add_address_attribute(struct netlink_message *message, uint16_t type,
                           const struct ip_address *address)
{
    size_t start = is_version_4_address(address) ? VERSION_4_OFFSET : 0;
    add_attribute(message, type, address->bytes + start, sizeof address->bytes - start);
}

/* The kernel has answered by the time that the message is sent. */
int64_t exchange_netlink(int64_t socket, struct netlink_message *message)
{
    TRY_CALL(SYS(sendto, socket, message, message->header.nlmsg_len, 0, NULL, 0));
    TRY_CALL(SYS(recvfrom, socket, message, sizeof *message, MSG_DONTWAIT, NULL, NULL));
    return message->header.nlmsg_type == NLMSG_ERROR ? message->error : 0;
}

#include "runtime/linux/host/netlink.h"

int64_t open_netlink(void)
{
    return SYS(socket, AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
}

struct netlink_message start_netlink(uint16_t type, int family)
{
    size_t body = type == RTM_NEWADDR   ? sizeof(struct ifaddrmsg)
                  : type == RTM_NEWLINK ? sizeof(struct ifinfomsg)
                                        : sizeof(struct rtmsg);
    return (struct netlink_message){
        .header = {.nlmsg_len = (uint32_t)(sizeof(struct nlmsghdr) + body),
                   .nlmsg_type = type,
                   .nlmsg_flags =
                       NLM_F_REQUEST | (type == RTM_GETROUTE ? 0 : NLM_F_ACK | NLM_F_CREATE)},
        .room = {(char)family}};
}

static char *end_of_message(struct netlink_message *message)
{
    return (char *)message + message->header.nlmsg_len;
}

struct rtattr *add_attribute(struct netlink_message *message, uint16_t type, const void *value,
                             size_t length)
{
    struct rtattr *attribute = (void *)end_of_message(message);
    *attribute = (struct rtattr){(uint16_t)(sizeof *attribute + length), type};
    memcpy(attribute + 1, value, length);
    message->header.nlmsg_len += (attribute->rta_len + 3U) & ~3U;
    return attribute;
}

void end_nest(struct netlink_message *message, struct rtattr *attribute)
{
    attribute->rta_len = (uint16_t)(end_of_message(message) - (char *)attribute);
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

/* What the relay asks the kernel about the host. */
#include "runtime/linux/host/netlink.h"
#include "runtime/linux/relay/relay.h"

static int64_t route_socket, diagnosis_socket;

void open_kernel_sockets(void)
{
    route_socket = must(open_netlink(), "ask for the host's addresses");
    diagnosis_socket = SYS(socket, AF_NETLINK, SOCK_RAW, NETLINK_SOCK_DIAG);
}

/* The kernel knows all of them, also whole ranges. If it gives no answer, the worst is assumed. */
bool is_own_address(const struct ip_address *address)
{
    struct netlink_message message = start_netlink(RTM_GETROUTE, family_of(address));
    add_address_attribute(&message, RTA_DST, address);
    int64_t result = exchange_netlink(route_socket, &message);
    if (result == -ENETUNREACH || result == -EHOSTUNREACH || result == -EOPNOTSUPP)
        return false;
    return result < 0 || message.route.rtm_type != RTN_UNICAST;
}

/* This is sock_diag(7), which a kernel may lack. */
static bool has_listener_at(const struct ip_address *address, uint16_t port)
{
    size_t start = is_version_4_address(address) ? VERSION_4_OFFSET : 0;
    struct netlink_message message = {.header = {sizeof message.header + sizeof message.socket,
                                                 SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0},
                                      .socket = {.sdiag_family = (uint8_t)family_of(address),
                                                 .sdiag_protocol = IPPROTO_TCP,
                                                 .id = {.idiag_sport = __builtin_bswap16(port),
                                                        .idiag_cookie = {UINT32_MAX, UINT32_MAX}}}};
    memcpy(message.socket.id.idiag_src, address->bytes + start, sizeof address->bytes - start);
    return exchange_netlink(diagnosis_socket, &message) == 0;
}

bool host_serves(const struct ip_address *address, uint16_t port)
{
    struct socket_address name = socket_address_for(address, port);
    int64_t socket = SYS(socket, name.family, SOCK_STREAM, 0);
    set_socket_option(socket, SOL_SOCKET, SO_REUSEADDR, true);
    int64_t result = SYS(bind, socket, &name, name.size);
    os_close(socket);
    return result == -EADDRINUSE || (result == -EACCES && has_listener_at(address, port));
}

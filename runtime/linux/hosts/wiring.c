/* The addresses, routes and links of the namespaces in which the relay listens. */
#include "runtime/linux/host/netlink.h"
#include "runtime/linux/hosts/hosts.h"

/* The ends differ in number, or the kernel would take up to a second to see that they are up. */
enum { INNER_LINK = 1001, OUTER_LINK = 1002, LINK_PATIENCE_US = 1000000 };
#define LINK_NAME "postern"

/* glibc resolves a family only if the host has an address of it that is not the loopback's. */
static int64_t add_own_address(int64_t netlink, const struct ip_address *own, uint32_t interface)
{
    struct netlink_message message = start_netlink(RTM_NEWADDR, family_of(own));
    message.address.ifa_prefixlen = is_version_4_address(own) ? 32 : ADDRESS_BITS;
    message.address.ifa_flags = IFA_F_NODAD;
    message.address.ifa_index = interface;
    add_address_attribute(&message, IFA_LOCAL, own);
    return exchange_netlink(netlink, &message);
}

/* The route is for one address, or all of its family. By the loopback they become local. */
static int64_t add_route(int64_t netlink, const struct ip_address *address, bool is_for_all,
                         uint32_t interface)
{
    struct netlink_message message = start_netlink(RTM_NEWROUTE, family_of(address));
    bool is_local = interface == LOOPBACK_INTERFACE;
    message.route.rtm_table = RT_TABLE_LOCAL;
    message.route.rtm_scope = is_local ? RT_SCOPE_HOST : RT_SCOPE_LINK;
    message.route.rtm_type = is_local ? RTN_LOCAL : RTN_UNICAST;
    add_attribute(&message, RTA_OIF, &interface, sizeof interface);
    if (!is_for_all) {
        message.route.rtm_dst_len = is_version_4_address(address) ? 32 : ADDRESS_BITS;
        add_address_attribute(&message, RTA_DST, address);
    }
    return exchange_netlink(netlink, &message);
}

static int64_t route_family(const struct wiring *wiring, bool is_version_4)
{
    struct ip_address own = made_up_address(0, is_version_4);
    uint32_t way_out = wiring->outer ? INNER_LINK : LOOPBACK_INTERFACE;
    TRY_CALL(add_own_address(wiring->inner, &own, way_out));
    if (wiring->outer) {
        TRY_CALL(add_route(wiring->outer, &own, true, LOOPBACK_INTERFACE));
        TRY_CALL(add_route(wiring->outer, &own, false, OUTER_LINK));
    }
    return add_route(wiring->inner, &own, true, way_out);
}

/* Without ARP a link sends to its own hardware address, so both ends have the same. */
static void describe_end(struct netlink_message *message)
{
    static const uint8_t hardware[6] = {2, 0, 0, 0, 0, 1};
    add_attribute(message, IFLA_IFNAME, LINK_NAME, sizeof LINK_NAME);
    add_attribute(message, IFLA_ADDRESS, hardware, sizeof hardware);
    add_attribute(message, IFLA_MTU, &(uint32_t){UINT16_MAX}, sizeof(uint32_t));
}

static int64_t add_link(const struct wiring *wiring)
{
    struct netlink_message message = start_netlink(RTM_NEWLINK, AF_UNSPEC);
    struct ifinfomsg peer = {.ifi_index = INNER_LINK};
    message.link.ifi_index = OUTER_LINK;
    describe_end(&message);
    struct rtattr *information = add_attribute(&message, IFLA_LINKINFO, "", 0);
    add_attribute(&message, IFLA_INFO_KIND, "veth", sizeof "veth");
    struct rtattr *data = add_attribute(&message, IFLA_INFO_DATA, "", 0);
    struct rtattr *other_end = add_attribute(&message, VETH_INFO_PEER, &peer, sizeof peer);
    describe_end(&message);
    add_attribute(&message, IFLA_NET_NS_FD, &wiring->inner_namespace, sizeof(int));
    end_nest(&message, other_end);
    end_nest(&message, data);
    end_nest(&message, information);
    return exchange_netlink(wiring->outer, &message);
}

static int64_t raise_link(int64_t netlink, int interface)
{
    struct netlink_message message = start_netlink(RTM_NEWLINK, AF_UNSPEC);
    message.link.ifi_index = interface;
    message.link.ifi_flags = message.link.ifi_change = IFF_UP | IFF_NOARP;
    return exchange_netlink(netlink, &message);
}

/* Until a worker of the kernel has noticed the other end, a link drops all that is sent. */
static int64_t await_link(int64_t netlink)
{
    struct ifreq request = {.ifr_name = LINK_NAME};
    for (int64_t deadline = os_monotonic_us() + LINK_PATIENCE_US; os_monotonic_us() < deadline;) {
        TRY_CALL(SYS(ioctl, netlink, SIOCGIFFLAGS, &request));
        if (request.ifr_flags & IFF_RUNNING)
            return 0;
        is_ready_within(netlink, 0, 50);
    }
    return -ETIMEDOUT;
}

static int64_t join_namespaces(const struct wiring *wiring)
{
    TRY_CALL(raise_link(wiring->outer, LOOPBACK_INTERFACE));
    TRY_CALL(add_link(wiring));
    TRY_CALL(raise_link(wiring->outer, OUTER_LINK));
    TRY_CALL(raise_link(wiring->inner, INNER_LINK));
    TRY_CALL(await_link(wiring->outer));
    return await_link(wiring->inner);
}

void return_to_program(const struct wiring *wiring)
{
    must(SYS(setns, wiring->inner_namespace, CLONE_NEWNET), SURROUNDING);
    os_close(wiring->inner_namespace);
    os_close(wiring->outer);
}

/* The kernel may have no veth, or no room for a further namespace. */
static void try_outer_namespace(struct wiring *wiring)
{
    wiring->inner_namespace = (int)must(SYS(ioctl, wiring->inner, SIOCGSKNS), SURROUNDING);
    if (SYS(unshare, CLONE_NEWNET) < 0) {
        os_close(wiring->inner_namespace);
        return;
    }
    wiring->outer = must(open_netlink(), SURROUNDING);
    if (join_namespaces(wiring) == 0)
        return;
    return_to_program(wiring);
    wiring->outer = 0;
}

struct wiring wire_namespace(bool wants_outer)
{
    struct wiring wiring = {.inner = must(open_netlink(), SURROUNDING)};
    if (wants_outer)
        try_outer_namespace(&wiring);
    must(route_family(&wiring, true), SURROUNDING);
    wiring.family = route_family(&wiring, false) == 0 ? AF_INET6 : AF_INET;
    os_close(wiring.inner);
    return wiring;
}

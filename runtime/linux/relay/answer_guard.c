/* Whoever controls a listed name chooses its addresses, and must not gain the host's own services
 * or its neighbours by that. */
#include "runtime/linux/host/netlink.h"
#include "runtime/linux/relay/relay.h"

static int route_socket;

void open_route_socket(void)
{
    route_socket = (int)must(open_netlink(), "ask for the host's addresses");
}

/* The kernel knows all of them, also whole ranges. If it gives no answer, the worst is assumed. */
static bool is_own_address(const struct ip_address *address)
{
    struct netlink_message message = start_netlink(RTM_GETROUTE, family_of(address));
    add_address_attribute(&message, RTA_DST, address);
    int64_t result = exchange_netlink(route_socket, &message);
    if (result == -ENETUNREACH || result == -EHOSTUNREACH || result == -EOPNOTSUPP)
        return false;
    return result < 0 || message.route.rtm_type != RTN_UNICAST;
}

const char *fault_of_answer(const struct destination *destination, const struct ip_address *address)
{
    if (!destination->name || destination->name->is_static ||
        rule_for_address(address, destination->port))
        return NULL;
    enum address_scope scope = scope_of_address(address);
    if (scope == SCOPE_LINK)
        return "link-local or reserved";
    if (scope == SCOPE_LOOPBACK || is_own_address(address))
        return "this host's own";
    return scope == SCOPE_PRIVATE && destination->is_wildcard ? "private" : NULL;
}

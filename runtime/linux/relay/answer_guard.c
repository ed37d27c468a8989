/* Whoever controls a listed name chooses its addresses, and must not gain the host's own services
 * or its neighbours by that. */
#include "runtime/linux/relay/relay.h"

/* In the network namespace of an outer run every address is local, and each answer is made up. */
static bool is_from_outer_stub(const struct ip_address *address)
{
    struct ip_address first = made_up_address(0, true);
    return made_up_number(address) >= 0 && is_own_address(&first);
}

const char *fault_of_answer(const struct destination *destination, const struct ip_address *address)
{
    if (!destination->name || destination->name->is_static ||
        rule_for_address(address, destination->port) || is_from_outer_stub(address))
        return NULL;
    enum address_scope scope = scope_of_address(address);
    if (scope == SCOPE_LINK)
        return "link-local or reserved";
    if (scope == SCOPE_LOOPBACK || is_own_address(address))
        return "this host's own";
    return scope == SCOPE_PRIVATE && destination->is_wildcard ? "private" : NULL;
}

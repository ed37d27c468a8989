/* The `host` lines of [net]. */
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/learn/usable_proxy.h"
#include "compiler/tools/trial/trial.h"

#include <ifaddrs.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

static bool is_address_of(const struct sockaddr *own, const struct ip_address *address)
{
    if (own && own->sa_family == AF_INET6)
        return memcmp(&((const struct sockaddr_in6 *)own)->sin6_addr, address, sizeof *address) ==
               0;
    return own && own->sa_family == AF_INET && is_version_4_address(address) &&
           memcmp(&((const struct sockaddr_in *)own)->sin_addr, address->bytes + VERSION_4_OFFSET,
                  sizeof(struct in_addr)) == 0;
}

static bool is_on_this_host(const struct ip_address *address)
{
    static struct ifaddrs *interfaces;
    if (!interfaces && getifaddrs(&interfaces) != 0)
        interfaces = NULL;
    for (const struct ifaddrs *one = interfaces; one; one = one->ifa_next)
        if (is_address_of(one->ifa_addr, address))
            return true;
    return scope_of_address(address) == SCOPE_LOOPBACK;
}

static bool is_own_listener(const struct notes *notes, const struct destination *destination)
{
    return notes->ports[destination->port] & PORT_LISTENING && !destination->is_through_proxy &&
           is_on_this_host(&destination->address);
}

static const char *against_destination(const struct notes *notes,
                                       const struct destination *destination)
{
    if (destination->is_misnamed)
        return "the command connected to one host and asked it for another";
    if (is_own_listener(notes, destination) &&
        (destination->is_named_by_dns || scope_of_address(&destination->address) != SCOPE_LOOPBACK))
        return "the command reached its own listener from outside";
    return NULL;
}

static const char *against_lookups(const struct lookups *lookups)
{
    if (lookups->got_other_records)
        return "the command looked up DNS records other than addresses";
    for (size_t i = 0; i < lookups->all.count; i++) {
        const struct lookup *lookup = lookups->all.items[i];
        if (lookup->has_addresses && !is_host_name(lookup->meant, strlen(lookup->meant)))
            return "the command looked up a name that no line can have";
    }
    return NULL;
}

const char *against_hosts(const struct draft *draft)
{
    const struct destinations *all = &draft->notes->destinations;
    const char *obstacle = against_lookups(&all->lookups);
    bool met_proxy = false, passed_proxy = false;
    for (size_t i = 0; i < all->count && !obstacle; i++) {
        obstacle = against_destination(draft->notes, &all->items[i]);
        met_proxy |= all->items[i].is_proxy;
        passed_proxy |= all->items[i].is_through_proxy;
    }
    if (obstacle)
        return obstacle;
    if (all->used_odd_proxy || met_proxy != passed_proxy)
        return "the command used a proxy that hid the hosts";
    if (!relay_takes_proxies(environ))
        return "the relay cannot use the proxy that is set";
    return host_enforces(draft->arena, "[net]\nhost = localhost:1")
               ? NULL
               : "this host cannot enforce `mode = hosts`";
}

struct host_list {
    struct set lines, hosts;
};

static void list_host(struct draft *draft, struct host_list *list, struct endpoint endpoint)
{
    set_add(draft->arena, &list->hosts, str_from(endpoint.host));
    set_add(draft->arena, &list->lines, str_from(spell_host_line(draft->arena, endpoint)));
}

/* The relay refuses such an answer from DNS unless the address is listed too. */
static bool needs_its_address(const struct destination *destination)
{
    return destination->is_named_by_dns && (scope_of_address(&destination->address) == SCOPE_LINK ||
                                            is_on_this_host(&destination->address));
}

static void list_destination(struct draft *draft, struct host_list *list,
                             const struct destination *destination)
{
    for (size_t i = 0; i < destination->hosts.count; i++) {
        if (destination->is_proxy)
            set_add(draft->arena, &list->hosts, destination->hosts.items[i]);
        else
            list_host(draft, list,
                      (struct endpoint){destination->hosts.items[i].ptr, destination->port});
    }
    if (!destination->is_proxy && needs_its_address(destination))
        list_host(draft, list,
                  (struct endpoint){spell_address(draft->arena, &destination->address),
                                    destination->port});
}

/* A name that is not listed does not resolve. */
static struct strs lines_for_lookups(struct draft *draft, const struct set *listed)
{
    const struct lookups *lookups = &draft->notes->destinations.lookups;
    struct host_list list = {0};
    for (size_t i = 0; i < lookups->all.count; i++) {
        const struct lookup *lookup = lookups->all.items[i];
        if (lookup->has_addresses && set_find(listed, str_from(lookup->name)) == SET_ABSENT &&
            set_find(listed, str_from(lookup->stem)) == SET_ABSENT)
            list_host(draft, &list, (struct endpoint){lookup->meant, lookup->port});
    }
    return list.lines.members;
}

static void put_hosts(struct draft *draft, struct strs lines, const char *comment)
{
    strs_sort(&lines);
    if (lines.count)
        draft_comment(draft, "%s", comment);
    for (size_t i = 0; i < lines.count; i++)
        draft_setting(draft, "host", lines.items[i].ptr);
}

void draft_hosts(struct draft *draft)
{
    const struct destinations *all = &draft->notes->destinations;
    struct host_list list = {0};
    for (size_t i = 0; i < all->count; i++)
        if (!is_own_listener(draft->notes, &all->items[i]))
            list_destination(draft, &list, &all->items[i]);
    put_hosts(draft, list.lines.members,
              "TCP to these and no others; port 443 unless one is given");
    put_hosts(draft, lines_for_lookups(draft, &list.hosts),
              "these were only looked up; a name that is not listed does not resolve");
}

/* Which connections of the program the policy admits. */
#include "runtime/linux/relay/relay.h"

static struct {
    struct host_rule *first, *end;
} host_rules;

void read_rules(void)
{
    const struct list *lines = &relay.plan->order->hosts;
    host_rules.first = host_rules.end = allocate(lines->count * sizeof *host_rules.first);
    FOR_EACH (line, *lines)
        host_rules.end += read_host_rule(line, host_rules.end);
}

const struct host_rule *rule_for_name(const char *name, uint16_t port)
{
    const struct host_rule *found = NULL;
    for (const struct host_rule *rule = host_rules.first; rule < host_rules.end; rule++)
        if ((!found || rule->kind == HOST_NAME) && rule_admits_name(rule, name, port))
            found = rule;
    return found;
}

const struct host_rule *rule_for_address(const struct ip_address *address, uint16_t port)
{
    const struct host_rule *found = NULL;
    for (const struct host_rule *rule = host_rules.first; rule < host_rules.end; rule++)
        if ((!found || rule->kind == HOST_LOCAL) && rule_admits_address(rule, address, port))
            found = rule;
    return found;
}

struct known_name *static_name_at(const struct ip_address *address, uint16_t port, const char *text)
{
    for (struct known_name *name = static_names; name; name = name->next_static)
        if ((!text || strcmp(text, name->text) == 0) &&
            find_address(&name->addresses, address) >= 0 && rule_for_name(name->text, port))
            return name;
    return NULL;
}

const char *host_of(const struct destination *destination)
{
    static char text[ADDRESS_TEXT_SIZE];
    return destination->name       ? destination->name->text
           : destination->is_local ? "localhost"
                                   : write_ip_address(&destination->address, text);
}

/* A program that waits for its own server to start has been denied nothing. */
static int64_t deny_connection(struct destination *destination)
{
    bool is_loopback = scope_of_address(&destination->address) == SCOPE_LOOPBACK;
    if (!destination->name)
        destination->name = static_name_at(&destination->address, ANY_PORT, NULL);
    destination->is_local = is_local_host_address(&destination->address);
    if (!is_loopback || host_serves(&destination->address, destination->port))
        deny_host(host_of(destination), destination->port);
    return is_loopback ? -ECONNREFUSED : -EACCES;
}

/* The program finds a name of /etc/hosts by itself, and so comes with the real address. */
int64_t admit_connection(struct ip_address address, uint16_t port, struct destination *destination)
{
    if (is_wildcard_address(&address))
        address = loopback_address(is_version_4_address(&address));
    *destination =
        (struct destination){.name = name_at(&address), .address = address, .port = port};
    if (port == ANY_PORT)
        return -ECONNREFUSED;
    const struct host_rule *rule = destination->name ? NULL : rule_for_address(&address, port);
    if (!rule && !destination->name)
        destination->name = static_name_at(&address, port, NULL);
    if (destination->name)
        rule = rule_for_name(destination->name->text, port);
    destination->is_local = rule && rule->kind == HOST_LOCAL;
    destination->is_wildcard = rule && rule->kind == HOST_WILDCARD;
    destination->is_stub = !rule && port == DNS_PORT;
    return rule || destination->is_stub ? 0 : deny_connection(destination);
}

/* [net]: the narrowest mode that fits the run, and that this host can enforce. */
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/tracer/reach.h"
#include "compiler/tools/trial/trial.h"

enum { MOST_PORTS = 8, PORT_DISCARD = 9 };

/* To rank addresses, resolvers connect a UDP socket to each, and send nothing. A client also binds
 * port 0 before it sends. */
static bool is_real_udp(const struct notes *notes, int port)
{
    unsigned use = notes->ports[port];
    if (port == 0 || port == PORT_DNS)
        return port == PORT_DNS && use & PORT_UDP_USED;
    bool only_ranks =
        use & (PORT_CONNECTED | PORT_BOUND) || port == PORT_DISCARD || port == PORT_COUNT - 1;
    return use & PORT_UDP_USED || (use & PORT_UDP_CONNECTED && !only_ranks);
}

static bool connects(const struct notes *notes, int port)
{
    return port &&
           notes->ports[port] & (PORT_CONNECTED | (port == PORT_DNS ? PORT_UDP_CONNECTED : 0));
}

/* Libraries bind port 0, and never listen, to learn whether the host has IPv6. */
static bool binds(const struct notes *notes, int port)
{
    if (port)
        return notes->ports[port] & PORT_BOUND;
    for (int picked = 1; picked < PORT_COUNT; picked++)
        if ((notes->ports[picked] & (PORT_LISTENING | PORT_BOUND)) == PORT_LISTENING)
            return true;
    return false;
}

static bool reaches_picked_port(const struct notes *notes, int port)
{
    return (notes->ports[port] & (PORT_LISTENING | PORT_BOUND | PORT_CONNECTED)) ==
           (PORT_LISTENING | PORT_CONNECTED);
}

/* Whether this port is used by anything but the run talking to itself. */
static bool faces_outwards(const struct notes *notes, int port)
{
    unsigned use = notes->ports[port];
    return use & PORT_CONNECTED_OUTSIDE || is_real_udp(notes, port) ||
           connects(notes, port) != ((use & PORT_LISTENING) != 0);
}

static size_t count_ports(const struct notes *notes, bool (*counts)(const struct notes *, int))
{
    size_t count = 0;
    for (int port = 0; port < PORT_COUNT; port++)
        count += (notes->ports[port] || port == 0) && counts(notes, port);
    return count;
}

bool used_network(const struct notes *notes)
{
    return notes->used_other_protocol || count_ports(notes, is_real_udp) ||
           count_ports(notes, connects) || count_ports(notes, binds);
}

static bool awaits_others(const struct notes *notes, int port)
{
    return (notes->ports[port] & (PORT_LISTENING | PORT_CONNECTED)) == PORT_LISTENING;
}

bool serves_others(const struct notes *notes)
{
    return count_ports(notes, awaits_others) > 0;
}

/* Returns why `mode = ports` will not do, or null. */
static const char *against_ports(const struct draft *draft)
{
    const struct notes *notes = draft->notes;
    if (notes->used_other_protocol || count_ports(notes, is_real_udp))
        return "the command used more than TCP";
    if (count_ports(notes, reaches_picked_port))
        return "the command connected to a port that differs on each run";
    if (count_ports(notes, connects) + count_ports(notes, binds) > MOST_PORTS)
        return "the command used many ports";
    const char *trial = count_ports(notes, binds) ? "[net]\nmode = ports\nbind = 0"
                                                  : "[net]\nmode = ports\nconnect = 1";
    return host_enforces(draft->arena, trial) ? NULL : "this host cannot enforce `mode = ports`";
}

static void put_ports(struct draft *draft, const char *key,
                      bool (*counts)(const struct notes *, int))
{
    for (int port = 0; port < PORT_COUNT; port++)
        if (counts(draft->notes, port))
            draft_plain_setting(draft, key, arena_printf(draft->arena, "%d", port));
}

static void put_mode(struct draft *draft, const char *mode)
{
    draft->net_mode = mode;
    draft_plain_setting(draft, "mode", mode);
}

void draft_network(struct draft *draft)
{
    const struct notes *notes = draft->notes;
    const char *obstacle = NULL;
    begin_section(draft, "[net]");
    if (!draft->has_network) {
        put_mode(draft, "none");
    } else if (!notes->used_other_protocol && !count_ports(notes, faces_outwards) &&
               host_enforces(draft->arena, "[net]\nmode = loopback")) {
        draft_comment(draft, "the command talked only to itself, so it gets a network of its own");
        put_mode(draft, "loopback");
    } else if ((obstacle = against_ports(draft))) {
        draft_caution(draft, "this allows the whole network, because %s", obstacle);
        put_mode(draft, "allow");
    } else {
        draft_comment(draft, "these TCP ports, at any address%s",
                      connects(notes, PORT_DNS) ? "; 53 is for looking up names" : "");
        put_mode(draft, "ports");
        put_ports(draft, "connect", connects);
        put_ports(draft, "bind", binds);
    }
}

/* [net]: the narrowest mode that fits the run, and that this host can enforce. */
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/tracer/reach.h"
#include "compiler/tools/trial/trial.h"

enum { MOST_PORTS = 8, PORT_DISCARD = 9 };

/* A UDP socket that is connected and never sends may have shown the program its own address, which
 * takes a real network. A client binds port 0 before it sends. */
static bool is_real_udp(const struct notes *notes, int port)
{
    unsigned use = notes->ports[port];
    if (port == 0 || port == DNS_PORT)
        return port == DNS_PORT && use & PORT_UDP_BOUND;
    bool is_probe =
        use & (PORT_CONNECTED | PORT_BOUND) || port == PORT_DISCARD || port == PORT_COUNT - 1;
    return use & (PORT_UDP_BOUND | PORT_UDP_SENT) || (use & PORT_UDP_CONNECTED && !is_probe);
}

static bool connects(const struct notes *notes, int port)
{
    return port &&
           notes->ports[port] &
               (PORT_CONNECTED | (port == DNS_PORT ? PORT_UDP_CONNECTED | PORT_UDP_SENT : 0));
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

/* Nobody else knows a port that the kernel has picked, unless the run is seen to have a caller. */
static bool awaits_others(const struct notes *notes, int port)
{
    unsigned use = notes->ports[port];
    return (use & (PORT_LISTENING | PORT_CONNECTED)) == PORT_LISTENING &&
           use & (PORT_BOUND | PORT_ACCEPTED);
}

/* Whether this port is used by anything but the run talking to itself. */
static bool faces_outwards(const struct notes *notes, int port)
{
    unsigned use = notes->ports[port];
    return use & PORT_CONNECTED_OUTSIDE || is_real_udp(notes, port) || awaits_others(notes, port) ||
           (connects(notes, port) && !(use & PORT_LISTENING));
}

static size_t count_ports(const struct notes *notes, bool (*counts)(const struct notes *, int))
{
    size_t count = 0;
    for (int port = 0; port < PORT_COUNT; port++)
        count += (notes->ports[port] || port == 0) && counts(notes, port);
    return count;
}

static bool used_more_than_tcp(const struct notes *notes)
{
    return notes->used_other_protocol || count_ports(notes, is_real_udp);
}

static bool used_network(const struct notes *notes)
{
    return notes->needs_sockets || used_more_than_tcp(notes) || count_ports(notes, connects) ||
           count_ports(notes, binds);
}

bool serves_others(const struct notes *notes)
{
    return count_ports(notes, awaits_others) > 0;
}

void sort_network(struct draft *draft)
{
    const struct notes *notes = draft->notes;
    draft->has_network = used_network(notes);
    draft->reaches_out = notes->used_other_protocol || count_ports(notes, faces_outwards);
    if (!draft->reaches_out || used_more_than_tcp(notes) || serves_others(notes))
        return;
    draft->against_hosts = against_hosts(draft);
    draft->has_hosts = !draft->against_hosts;
}

/* Returns why `mode = ports` will not do, or null. */
static const char *against_ports(const struct draft *draft)
{
    const struct notes *notes = draft->notes;
    if (used_more_than_tcp(notes))
        return "the command used more than TCP";
    if (notes->ports[DNS_PORT] & PORT_UDP_SENT)
        return "the command's resolver cannot be told to use TCP";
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

static void draft_ports(struct draft *draft)
{
    const char *obstacle = against_ports(draft);
    if (obstacle) {
        draft_caution(draft, "this allows the whole network, because %s", obstacle);
        put_mode(draft, "allow");
        return;
    }
    if (draft->against_hosts)
        draft_caution(draft, "no list of hosts would do, because %s", draft->against_hosts);
    draft_comment(draft, "these TCP ports, at any address%s",
                  connects(draft->notes, DNS_PORT) ? "; 53 is for looking up names" : "");
    put_mode(draft, "ports");
    put_ports(draft, "connect", connects);
    put_ports(draft, "bind", binds);
}

void draft_network(struct draft *draft)
{
    begin_section(draft, "[net]");
    if (!draft->has_network) {
        put_mode(draft, "none");
    } else if (!draft->reaches_out && host_enforces(draft->arena, "[net]\nmode = loopback")) {
        draft_comment(draft, "the command talked only to itself, so it gets a network of its own");
        put_mode(draft, "loopback");
    } else if (draft->has_hosts) {
        put_mode(draft, "hosts");
        draft_hosts(draft);
    } else {
        draft_ports(draft);
    }
}

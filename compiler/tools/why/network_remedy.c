/* The narrowest change to [net] that allows what was denied. */
#include "compiler/tools/trial/trial.h"
#include "compiler/tools/why/remedy.h"

#include <string.h>

struct network_cure {
    struct inquiry *inquiry;
    struct remedy *remedy;
    struct {
        ARRAY_OF(struct denial *);
    } denials;
    struct buffer advice; /* for one denial */
};

static uint64_t present_mode(const struct network_cure *cure)
{
    return cure->inquiry->policy->net.mode.number;
}

static void advise(struct network_cure *cure, const char *key, const char *value)
{
    const char *line =
        add_new_line(cure->inquiry->arena, cure->remedy, (struct new_line){"net", key, value});
    bool is_first = !cure->advice.length;
    buffer_printf(&cure->advice, "%s%s", is_first ? "" : ", ",
                  line + (is_first ? 0 : strlen("[net] ")));
}

static void caution(struct network_cure *cure, const char *text)
{
    if (set_add(cure->inquiry->arena, &cure->remedy->known, str_from(text)))
        ARRAY_PUSH(cure->inquiry->arena, &cure->remedy->cautions, str_from(text));
}

static void advise_port(struct network_cure *cure, const char *key, int port)
{
    advise(cure, key, arena_printf(cure->inquiry->arena, "%d", port));
}

/* No other mode goes with `host` lines. Under `ports`, those hosts need theirs. */
static void give_up_hosts(struct network_cure *cure, bool keeps_ports)
{
    const struct values *lines = &cure->inquiry->policy->net.host;
    struct host_rule rule;
    for (size_t i = 0; i < lines->count; i++) {
        ARRAY_PUSH(cure->inquiry->arena, &cure->remedy->removals, &lines->items[i]);
        if (!keeps_ports || !read_host_rule(lines->items[i].text.ptr, &rule))
            continue;
        if (rule.kind == HOST_NAME || rule.kind == HOST_WILDCARD)
            advise_port(cure, "connect", DNS_PORT);
        advise_port(cure, "connect", rule.port);
    }
    if (keeps_ports)
        caution(cure, "this allows these ports at any address");
}

static void cure_by_allowing(struct network_cure *cure, const struct denial *denial)
{
    advise(cure, "mode", "allow");
    caution(
        cure,
        denial->need == NEED_CONNECT && !denial->ports.count
            ? "this allows the whole network; to see which ports would do, run again with --set net.mode=ports"
            : "this allows the whole network");
}

static void cure_by_ports(struct network_cure *cure, const struct denial *denial)
{
    if (present_mode(cure) != NET_PORTS)
        advise(cure, "mode", "ports");
    for (size_t i = 0; i < denial->ports.count; i++)
        advise_port(cure, denial->need == NEED_BIND ? "bind" : "connect", denial->ports.items[i]);
    for (size_t i = 0; i < denial->hosts.count; i++)
        if (denial->hosts.items[i].port && denial->kind == ACTION_LOOK_UP)
            advise_port(cure, "connect", denial->hosts.items[i].port);
}

static void cure_by_hosts(struct network_cure *cure, const struct denial *denial)
{
    if (present_mode(cure) != NET_HOSTS)
        advise(cure, "mode", "hosts");
    for (size_t i = 0; i < denial->hosts.count; i++) {
        advise(cure, "host", spell_host_line(cure->inquiry->arena, denial->hosts.items[i]));
        if (!denial->hosts.items[i].port)
            caution(
                cure,
                "a lookup names no port, so 443 is a guess; if it is wrong, ask again to see the right one");
    }
}

/* This admits nothing yet, but lets the program get as far as to name what it wants. */
static void cure_by_empty_list(struct network_cure *cure, const struct denial *denial)
{
    cure_by_hosts(cure, denial);
    caution(cure, "this admits no host yet; ask again to see the names that the program looks up");
}

static void cure_by_loopback(struct network_cure *cure, const struct denial *denial)
{
    (void)denial;
    advise(cure, "mode", "loopback");
    caution(cure,
            "this lets the run talk only to itself; if it needs more, ask again to see the hosts");
}

typedef void way_to_cure(struct network_cure *cure, const struct denial *denial);

/* A denial with no host and no port is of a TCP socket, and one with only a port is of a lookup. */
static way_to_cure *choose_way(const struct network_cure *cure)
{
    struct arena *arena = cure->inquiry->arena;
    bool fits_hosts = present_mode(cure) != NET_PORTS, fits_ports = true;
    bool has_host = false, has_port = false;
    for (size_t i = 0; i < cure->denials.count; i++) {
        const struct denial *denial = cure->denials.items[i];
        fits_hosts &= denial->need == NEED_CONNECT && !denial->is_beyond_hosts;
        fits_ports &= denial->need != NEED_NETWORK && denial->ports.count;
        has_host |= denial->hosts.count > 0;
        has_port |= denial->ports.count > 0;
    }
    if (fits_hosts &&
        (present_mode(cure) == NET_HOSTS || host_enforces(arena, "[net]\nhost = localhost:1")))
        return has_host ? cure_by_hosts : has_port ? cure_by_empty_list : cure_by_loopback;
    return fits_ports && (present_mode(cure) == NET_PORTS ||
                          host_enforces(arena, "[net]\nmode = ports\nconnect = 1"))
               ? cure_by_ports
               : cure_by_allowing;
}

const char *allow_network(struct inquiry *inquiry, bool is_harmless, struct remedy *remedy)
{
    struct network_cure cure = {.inquiry = inquiry, .remedy = remedy};
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        struct denial *denial = &inquiry->denials.items[i];
        if (needs_network(denial) && denial->is_harmless == is_harmless)
            ARRAY_PUSH(inquiry->arena, &cure.denials, denial);
    }
    if (!cure.denials.count)
        return NULL;
    way_to_cure *way = choose_way(&cure);
    for (size_t i = 0; i < cure.denials.count; i++) {
        cure.advice = (struct buffer){.arena = inquiry->arena};
        way(&cure, cure.denials.items[i]);
        cure.denials.items[i]->advice = buffer_text(&cure.advice).ptr;
    }
    cure.advice = (struct buffer){.arena = inquiry->arena};
    if (present_mode(&cure) == NET_HOSTS && (way == cure_by_ports || way == cure_by_allowing))
        give_up_hosts(&cure, way == cure_by_ports);
    return cure.denials.items[cure.denials.count - 1]->advice;
}

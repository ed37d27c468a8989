#include "compiler/lower/seatbelt.h"

#include "compiler/base/embedded.h"
#include "compiler/base/template.h"
#include "runtime/order/match.h"

#include <inttypes.h>

#define CONNECT_RULE "(allow network-outbound (remote %s))\n"
#define LISTEN_RULE "(allow network-bind network-inbound (local %s))\n"

enum { RESOLVER_PORT = 53 };

static const char *port_filter(struct arena *arena, uint32_t port)
{
    return arena_printf(arena, "tcp \"*:%" PRIu32 "\"", port);
}

/* `loopback` comes here only when it is excused, and gets the nearest thing: the host's own.
 * `hosts` is refused, and no rule is written for it meanwhile. */
static const char *network_rules(struct arena *arena, const struct order *order)
{
    struct buffer rules = {.arena = arena};
    if (order->net_mode == NET_NONE || order->net_mode == NET_HOSTS)
        return NULL;
    buffer_puts(&rules, "\n; The network.\n"
                        "(allow system-socket (socket-domain AF_INET) (socket-domain AF_INET6))\n");
    if (order->net_mode != NET_PORTS) {
        const char *filter = order->net_mode == NET_ALLOW ? "ip" : "ip \"localhost:*\"";
        buffer_printf(&rules, CONNECT_RULE LISTEN_RULE, filter, filter);
    }
    for (uint32_t index = 0; index < order->connect_ports.count; index++)
        buffer_printf(&rules, CONNECT_RULE, port_filter(arena, order->connect_ports.items[index]));
    for (uint32_t index = 0; index < order->bind_ports.count; index++)
        buffer_printf(&rules, LISTEN_RULE, port_filter(arena, order->bind_ports.items[index]));
    if (order->net_mode == NET_ALLOW || numbers_hold(&order->connect_ports, RESOLVER_PORT))
        buffer_puts(&rules, find_embedded_file("templates/macos/resolver.sb.in")->text);
    return buffer_text(&rules).ptr;
}

const char *lower_profile(struct arena *arena, const struct order *order)
{
    if (!order->confined && order->net_mode == NET_ALLOW)
        return NULL;
    const struct blank blanks[] = {{"NETWORK", network_rules(arena, order)}, {0}};
    const char *path =
        order->confined ? "templates/macos/confined.sb.in" : "templates/macos/gate.sb.in";
    return fill_blanks(arena, path, blanks).ptr;
}

static void describe_parameters(struct buffer *out, const char *kinds, const struct list *paths)
{
    FOR_EACH (path, *paths) {
        bool optional = *path == '-';
        buffer_printf(out, ";   %-22s%s%s\n", kinds,
                      terminal_safe(out->arena, str_from(path + optional)),
                      optional ? " (if it exists)" : "");
    }
}

void describe_profile(struct buffer *out, const struct order *order)
{
    buffer_puts(out, order->profile ? order->profile
                                    : "; No profile: this is a gate that allows the network.\n");
    if (!order->confined)
        return;
    buffer_puts(out, "\n; The parameters are made at launch, from:\n");
    describe_parameters(out, "READ", &order->readable);
    describe_parameters(out, "READ", &order->read_only);
    describe_parameters(out, "READ, LAYER, WRITABLE", &order->read_write);
    if (order->scratch) {
        const struct list scratch = {"{scratch}", 1};
        describe_parameters(out, "READ, LAYER, WRITABLE", &scratch);
        describe_parameters(out, "OWN_SOCKETS", &scratch);
    }
    describe_parameters(out, "SOCKET", &order->sockets);
    describe_parameters(out, "HIDDEN", &order->hide);
    for (uint32_t index = 0; index < order->path_patterns.count; index++) {
        const struct path_pattern *pattern = &order->path_patterns.items[index];
        describe_parameters(out, pattern->hides ? "HIDDEN_NAMES" : "KEPT_NAMES",
                            &(struct list){pattern->written + (*pattern->written == '-'), 1});
    }
    buffer_puts(out,
                "; and from the program, its interpreter, and {read} and {write} arguments. A\n"
                "; read_only path beneath a write grant is a LAYER too. Each write grant and\n"
                "; each directory above a carve-out is a PIN. The NAMES, of patterns and of\n"
                "; missing carve-outs, and all PARENTS are regular expressions.\n");
}

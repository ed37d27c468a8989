/* Connecting over TCP. */
#include "compiler/policy/host_parts.h"
#include "compiler/policy/host_spelling.h"
#include "compiler/tools/judge/judging.h"

#include <string.h>

enum { DNS_PORT = 53 };

struct host {
    const char *text; /* as a policy would have it, if one can */
    bool is_address, is_name;
    bool is_localhost; /* by name, so it stands for both of the loopback's addresses */
    struct ip_address address;
};

/* As inet_aton and the parsers of URLs read it: up to four numbers in any base of C, of which the
 * last fills the bytes that are left. */
static bool read_loose_address(struct str text, struct ip_address *address)
{
    uint8_t bytes[4] = {0};
    for (size_t count = 0; count < sizeof bytes; count++) {
        struct str label;
        uint64_t number;
        bool is_last = !str_cut(text, '.', &label, &text);
        unsigned base = str_take_prefix(&label, "0x") ? 16 : str_starts_with(label, "0") ? 8 : 10;
        size_t end = is_last ? sizeof bytes : count + 1;
        if (!str_to_number(label, base, &number) || number >> 8 * (end - count))
            return false;
        for (; end-- > count; number >>= 8)
            bytes[end] = (uint8_t)number;
        *address = version_4_address(bytes);
        if (is_last)
            return true;
    }
    return false;
}

static struct ip_address local_address(bool is_version_4)
{
    return is_version_4 ? version_4_address((uint8_t[]){127, 0, 0, 1})
                        : (struct ip_address){{[15] = 1}};
}

/* A connection to the address of all zeros goes to the loopback. */
static void take_address(struct arena *arena, struct host *host)
{
    char text[ADDRESS_TEXT_SIZE];
    bool is_version_4 = is_version_4_address(&host->address);
    if (strcmp(write_ip_address(&host->address, text), is_version_4 ? "0.0.0.0" : "::") == 0)
        host->address = local_address(is_version_4);
    host->text =
        arena_printf(arena, is_version_4 ? "%s" : "[%s]", write_ip_address(&host->address, text));
}

static struct host read_host(struct arena *arena, const char *given)
{
    char *lower = str_copy(arena, str_from(given));
    for (char *at = lower; *at; at++)
        *at = lower_case(*at);
    struct str text = str_from(lower);
    bool has_brackets = str_ends_with(text, "]") && str_take_prefix(&text, "[");
    text.len -= has_brackets || str_ends_with(text, ".");
    struct host host = {.text = has_brackets ? lower : str_copy(arena, text)};
    host.is_address = read_ip_address(text.ptr, text.len, &host.address) ||
                      (!has_brackets && read_loose_address(text, &host.address));
    host.is_name = !has_brackets && is_host_name(text.ptr, text.len);
    host.is_localhost =
        host.is_name && (str_is(text, "localhost") || str_ends_with(text, ".localhost"));
    if (host.is_address)
        take_address(arena, &host);
    return host;
}

struct static_name {
    const char *name;
    struct ip_address address;
};

struct static_names {
    ARRAY_OF(struct static_name);
};

static struct {
    struct arena *arena;
    struct static_names names;
} collecting;

static void collect_name(const char *name, const struct ip_address *address)
{
    ARRAY_PUSH(collecting.arena, &collecting.names, (struct static_name){name, *address});
}

static struct static_names read_static_names(struct arena *arena)
{
    collecting.arena = arena;
    collecting.names = (struct static_names){0};
    visit_static_names(collect_name);
    return collecting.names;
}

struct addresses {
    ARRAY_OF(struct ip_address);
};

/* Returns those that a run finds for a host without DNS. */
static struct addresses addresses_of(const struct judge *judge, const struct host *host,
                                     const struct static_names *names)
{
    struct addresses addresses = {0};
    if (host->is_address)
        ARRAY_PUSH(judge->arena, &addresses, host->address);
    for (int version_4 = 0; host->is_localhost && version_4 < 2; version_4++)
        ARRAY_PUSH(judge->arena, &addresses, local_address(version_4));
    for (size_t i = 0; host->is_name && !host->is_localhost && i < names->count; i++)
        if (strcmp(names->items[i].name, host->text) == 0 && judge_read(judge, "/etc/hosts").could)
            ARRAY_PUSH(judge->arena, &addresses, names->items[i].address);
    return addresses;
}

/* The relay lets a program come with the address that it has found for a listed name. */
static struct verdict judge_as_listed_name(const struct judge *judge,
                                           const struct ip_address *address, uint16_t port,
                                           const struct static_names *names)
{
    for (size_t i = 0; i < names->count; i++) {
        const struct static_name *entry = &names->items[i];
        const struct value *line = share_prefix(&entry->address, address, ADDRESS_BITS)
                                       ? line_admitting(judge->policy, entry->name, NULL, port)
                                       : NULL;
        if (!line)
            continue;
        struct verdict verdict = allowed(
            judge,
            "/etc/hosts gives its address to %s, which %s admits; TLS and HTTP must ask for that name",
            entry->name, quote_line(judge->arena, line));
        verdict.could = judge->is_about_run;
        return verdict;
    }
    return (struct verdict){0};
}

static struct verdict judge_by_hosts(const struct judge *judge, const struct host *host,
                                     uint16_t port)
{
    const struct value *line = host->is_name && !host->is_localhost
                                   ? line_admitting(judge->policy, host->text, NULL, port)
                                   : NULL;
    struct static_names names = line ? (struct static_names){0} : read_static_names(judge->arena);
    struct addresses addresses = addresses_of(judge, host, &names);
    for (size_t i = 0; !line && i < addresses.count; i++)
        line = line_admitting(judge->policy, NULL, &addresses.items[i], port);
    if (line)
        return allowed(judge, "it is admitted by %s", quote_line(judge->arena, line));
    struct verdict verdict = {0};
    for (size_t i = 0; !verdict.reason && i < addresses.count; i++)
        verdict = judge_as_listed_name(judge, &addresses.items[i], port, &names);
    if (verdict.reason)
        return verdict;
    line = host->is_address ? line_admitting(judge->policy, NULL, &host->address, ANY_PORT)
                            : line_admitting(judge->policy, host->text, NULL, ANY_PORT);
    return line ? denied(judge, "no line admits it; %s is for another port",
                         quote_line(judge->arena, line))
                : denied(judge, "no line admits it");
}

static const struct value *line_of_port(const struct policy *policy, uint16_t port)
{
    for (size_t i = 0; i < policy->net.connect.count; i++)
        if (policy->net.connect.items[i].number == port)
            return &policy->net.connect.items[i];
    return NULL;
}

static struct verdict judge_by_ports(const struct judge *judge, const struct host *host,
                                     uint16_t port)
{
    const struct value *line = line_of_port(judge->policy, port);
    if (!line) {
        struct verdict verdict = denied(judge, "no line admits that port");
        verdict.remedy = spell_addition(judge->arena, "net", "connect", decimal(port));
        return verdict;
    }
    bool needs_dns = host->is_name && !host->is_localhost && !line_of_port(judge->policy, DNS_PORT);
    return allowed(judge, "it is admitted by %s%s", quote_line(judge->arena, line),
                   needs_dns ? "; but without `connect = 53` a run cannot ask DNS for the name"
                             : "");
}

static const char *quote_mode(const struct judge *judge)
{
    const struct value *mode = &judge->policy->net.mode;
    return is_set(mode) ? quote_line(judge->arena, mode) : "default";
}

/* A `host` line selects its mode, and is an error beside another. Only Linux takes one. */
static const char *remedy_for(const struct judge *judge, const struct host *host, uint16_t port)
{
    const struct value *mode = &judge->policy->net.mode;
    const char *name = host->is_localhost ? "localhost" : host->text;
    const char *line = spell_addition(judge->arena, "net", "host",
                                      port == DEFAULT_HOST_PORT && host->is_name
                                          ? name
                                          : formatted("%s:%s", name, decimal(port)));
    if (!is_host_platform("linux") || (!host->is_name && !host->is_address))
        return NULL;
    return is_set(mode) && mode->number != NET_HOSTS
               ? arena_printf(judge->arena, "%s, in place of `mode = %s`", line, mode->text.ptr)
               : line;
}

static struct verdict judge_host(const struct judge *judge, const struct host *host, uint16_t port)
{
    enum net_mode mode = judge->plan.order->net_mode;
    if (judge->refusal)
        return denied_with_launch(judge);
    if (port == ANY_PORT)
        return denied(judge, "no connection can go to port 0");
    if (mode == NET_ALLOW)
        return allowed(judge, "a run has the whole network, by %s", quote_mode(judge));
    bool is_loopback = host->is_localhost ||
                       (host->is_address && scope_of_address(&host->address) == SCOPE_LOOPBACK);
    if (judge->unenforced & GUARANTEE_NETWORK &&
        !limits_network_all_the_same(&judge->plan, is_loopback))
        return allowed_without(judge, GUARANTEE_NETWORK);
    if (mode == NET_PORTS)
        return judge_by_ports(judge, host, port);
    struct verdict verdict =
        mode == NET_HOSTS ? judge_by_hosts(judge, host, port)
        : mode == NET_NONE
            ? denied(judge, "a run has no network, by %s", quote_mode(judge))
            : denied(judge, "a run reaches only its own listeners, and none of the host's, by %s",
                     quote_mode(judge));
    verdict.remedy = verdict.could ? NULL : remedy_for(judge, host, port);
    return verdict;
}

struct verdict judge_connect(const struct judge *judge, const char *name, uint16_t port)
{
    struct host host = read_host(judge->arena, name);
    struct verdict verdict = judge_host(judge, &host, port);
    verdict.subject = arena_printf(judge->arena, "%s:%u", shown(judge, host.text), port);
    return verdict;
}

bool judge_endpoint(const struct judge *judge, const char *text, struct verdict *verdict)
{
    struct host_parts parts = cut_host(str_from(text));
    uint64_t port = parts.scheme.ptr ? port_of_scheme(parts.scheme) : DEFAULT_HOST_PORT;
    const char *name = str_copy(judge->arena, parts.host);
    struct host host = read_host(judge->arena, name);
    if ((parts.port.ptr && !str_to_number(parts.port, 10, &port)) || port == ANY_PORT ||
        port > UINT16_MAX || parts.user.ptr || parts.bits.ptr || parts.is_port_unclear ||
        (parts.path.ptr && !str_find(str_from(text), "://")) ||
        !(host.is_address || (host.is_name && !parts.has_brackets)))
        return false;
    *verdict = judge_connect(judge, name, (uint16_t)port);
    return true;
}

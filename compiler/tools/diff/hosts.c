/* Which hosts one policy admits and the other does not. */
#include "compiler/tools/diff/comparison.h"
#include "runtime/order/host_rule.h"

#include <stdlib.h>
#include <string.h>

/* A port, a version of IP and an address, laid out so that memcmp orders them. */
struct endpoint {
    uint8_t port[2], is_version_4;
    struct ip_address address;
};

struct span {
    struct endpoint first, last;
};

struct spans {
    ARRAY_OF(struct span);
};

struct admitted_hosts {
    struct set lines;
    struct spans spans; /* in order, and no two of them touch */
    struct set ports;   /* on which `mode = ports` reaches every host */
};

static int compare_endpoints(const void *one, const void *other)
{
    return memcmp(one, other, sizeof(struct endpoint));
}

static struct span span_of(const struct ip_address *address, unsigned bits, uint16_t port)
{
    struct endpoint first = {
        {(uint8_t)(port >> 8), (uint8_t)port}, is_version_4_address(address), *address};
    struct span span = {first, first};
    for (; bits < ADDRESS_BITS; bits++)
        span.last.address.bytes[bits / 8] |= (uint8_t)(0x80 >> bits % 8);
    return span;
}

/* Returns how many spans a rule admits, which is none for a name. */
static size_t spans_of_rule(const struct host_rule *rule, struct span spans[2])
{
    if (rule->kind == HOST_ADDRESSES) {
        spans[0] = span_of(&rule->address, rule->prefix_bits, rule->port);
        return 1;
    }
    struct ip_address four = version_4_address((const uint8_t[]){127, 0, 0, 1}), six = {{[15] = 1}};
    spans[0] = span_of(&four, ADDRESS_BITS, rule->port);
    spans[1] = span_of(&six, ADDRESS_BITS, rule->port);
    return rule->kind == HOST_LOCAL ? 2 : 0;
}

static bool touches(const struct span *earlier, const struct span *later)
{
    struct endpoint next = earlier->last;
    size_t byte = sizeof next.address.bytes;
    while (byte > 0 && ++next.address.bytes[byte - 1] == 0)
        byte--;
    return compare_endpoints(&later->first, byte > 0 ? &next : &earlier->last) <= 0;
}

static void join_spans(struct spans *spans)
{
    if (!spans->count)
        return;
    qsort(spans->items, spans->count, sizeof *spans->items, compare_endpoints);
    struct span *joined = spans->items;
    for (const struct span *span = joined + 1; span < spans->items + spans->count; span++)
        if (!touches(joined, span))
            *++joined = *span;
        else if (compare_endpoints(&span->last, &joined->last) > 0)
            joined->last = span->last;
    spans->count = (size_t)(joined - spans->items) + 1;
}

static struct admitted_hosts admitted_by(struct arena *arena, const struct policy *policy)
{
    struct admitted_hosts admitted = {.lines = set_of_values(arena, &policy->net.host)};
    if (policy->net.mode.number == NET_PORTS)
        admitted.ports = set_of_values(arena, &policy->net.connect);
    for (size_t i = 0; i < policy->net.host.count; i++) {
        struct host_rule rule;
        struct span spans[2];
        read_host_rule(policy->net.host.items[i].text.ptr, &rule);
        for (size_t count = spans_of_rule(&rule, spans); count > 0; count--)
            ARRAY_PUSH(arena, &admitted.spans, spans[count - 1]);
    }
    join_spans(&admitted.spans);
    return admitted;
}

static int locate_in_span(const void *endpoint, const void *element)
{
    const struct span *span = element;
    return compare_endpoints(endpoint, &span->first) < 0
               ? -1
               : compare_endpoints(endpoint, &span->last) > 0;
}

static bool covers_span(const struct spans *spans, const struct span *wanted)
{
    const struct span *found = spans->count ? bsearch(&wanted->first, spans->items, spans->count,
                                                      sizeof *spans->items, locate_in_span)
                                            : NULL;
    return found && compare_endpoints(&wanted->last, &found->last) <= 0;
}

static bool has_wildcard_above(const struct set *lines, struct str line)
{
    char wildcard[LONGEST_HOST_NAME + sizeof "*.:65535"] = "*.";
    for (struct str label; str_cut(line, '.', &label, &line);) {
        memcpy(wildcard + strlen("*."), line.ptr, line.len);
        if (set_find(lines, (struct str){wildcard, strlen("*.") + line.len}) != SET_ABSENT)
            return true;
    }
    return false;
}

/* A name that only a wildcard admits may not resolve to a private address. */
static void note_own_line(const struct comparison *comparison, const char *line)
{
    const char *text =
        arena_printf(comparison->arena,
                     comparison->is_forward ? "now names %s, so its address may be private"
                                            : "no longer names %s, so its address must be public",
                     line);
    ARRAY_PUSH(comparison->arena, comparison->changes,
               (struct change){CHANGE_NEUTRAL, "net.host", text});
}

static void compare_host(const struct comparison *comparison, const struct admitted_hosts *admitted,
                         struct str line)
{
    if (set_find(&admitted->lines, line) != SET_ABSENT ||
        set_find(&admitted->ports, str_from(strrchr(line.ptr, ':') + 1)) != SET_ABSENT)
        return;
    struct host_rule rule;
    struct span spans[2];
    read_host_rule(line.ptr, &rule);
    size_t count = spans_of_rule(&rule, spans);
    bool is_covered = count > 0 || has_wildcard_above(&admitted->lines, line);
    for (size_t i = 0; i < count; i++)
        is_covered &= covers_span(&admitted->spans, &spans[i]);
    if (!is_covered)
        note_gain(comparison, "net.host", "connects to %s", line.ptr);
    else if (rule.kind == HOST_NAME)
        note_own_line(comparison, line.ptr);
}

void compare_hosts(const struct comparison *comparison)
{
    const struct values *hosts = &comparison->to->net.host;
    if (!hosts->count || comparison->from->net.mode.number == NET_ALLOW)
        return;
    struct admitted_hosts admitted = admitted_by(comparison->arena, comparison->from);
    for (size_t i = 0; i < hosts->count; i++)
        compare_host(comparison, &admitted, hosts->items[i].text);
}

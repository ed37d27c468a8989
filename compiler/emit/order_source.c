#include "compiler/emit/sources.h"

#include "compiler/base/embedded.h"
#include "compiler/base/template.h"
#include "compiler/base/version.h"
#include "compiler/emit/initialiser.h"
#include "compiler/emit/stamp.h"
#include "compiler/policy/canonical.h"

#include <ctype.h>

static void put_parts(struct writer *writer, const struct parts *parts)
{
#define PUT_PART(type, name) put_code(writer, "parts." #name, parts->name ? "&" #type : NULL);
    PARTS(PUT_PART)
}

static void put_guarantees(struct writer *writer, const char *name, uint32_t guarantees)
{
    static const char *const names[] = {GUARANTEE_NAMES};
    struct buffer code = {.arena = writer->out.arena};
    for (size_t bit = 0; bit < GUARANTEE_COUNT; bit++) {
        if (!(guarantees >> bit & 1))
            continue;
        buffer_puts(&code, code.length ? " | GUARANTEE_" : "GUARANTEE_");
        for (const char *letter = names[bit]; *letter; letter++)
            buffer_byte(&code, (char)toupper(*letter));
    }
    put_code(writer, name, guarantees ? buffer_text(&code).ptr : NULL);
}

/* Writes by name the values that would read badly as numbers, and clears them in `rest`. */
static void put_named_values(struct writer *writer, struct order *rest)
{
    static const char *const modes[] = {"NET_NONE", "NET_LOOPBACK", "NET_HOSTS", "NET_PORTS",
                                        "NET_ALLOW"};
    static const char *const uses[] = {NULL, "NAMESPACES_ALWAYS", "NAMESPACES_NEVER"};
    static const char *const hidings[] = {NULL, "HIDING_IF_POSSIBLE", "HIDING_ALWAYS"};
    static const char *const outlets[] = {"RECEIPT_STDERR", "RECEIPT_FAILURE", "RECEIPT_NONE",
                                          "RECEIPT_SYSLOG", "RECEIPT_FILE"};
    put_guarantees(writer, "needed", rest->needed);
    put_guarantees(writer, "without", rest->without);
    put_code(writer, "net_mode", modes[rest->net_mode]);
    put_code(writer, "namespaces", uses[rest->namespaces]);
    put_code(writer, "hide_processes", hidings[rest->hide_processes]);
    put_code(writer, "receipt_to", outlets[rest->receipt_to]);
    rest->needed = rest->without = 0;
    rest->net_mode = 0;
    rest->namespaces = 0;
    rest->hide_processes = 0;
    rest->receipt_to = 0;
}

static void put_stamp(struct writer *writer, const struct policy *policy,
                      const struct target *target, const struct order *order)
{
    struct stamp stamp = {
        .version = STR(POSTERN_VERSION),
        .target = str_from(target->name),
        .pin = str_from(order->locked_sha256 ? order->locked_sha256 : ""),
        .digest = str_from(order->policy_sha256),
        .policy = policy_canonical(writer->out.arena, policy),
    };
    buffer_puts(&writer->out, "    .canonical =");
    append_stamp_source(&writer->out, &stamp);
    buffer_puts(&writer->out, ",\n");
}

struct str order_members(struct arena *arena, const struct policy *policy,
                         const struct target *target, const struct order *order)
{
    struct writer *writer = &(struct writer){.out = {.arena = arena}, .depth = 1};
    struct order rest = *order;
    rest.info =
        with_digest(arena, str_from(order->policy_sha256), policy_canonical_masked(arena, policy));
    rest.canonical = NULL; /* the stamp takes its place */
    put_parts(writer, &order->parts);
    put_named_values(writer, &rest);
#define PUT_FIELD(type, name) PUT_MEMBER(writer, rest, name);
    ORDER_FIELDS(PUT_FIELD)
    put_stamp(writer, policy, target, order);
    return buffer_text(&writer->out);
}

/* An order.c is compiled alone, so it holds the one header that order.h includes. */
static const char *order_header(struct arena *arena)
{
    static const char include[] = "#include \"runtime/base/automaton.h\"\n";
    const char *text = find_embedded_file("runtime/order/order.h")->text;
    const char *line = str_find(str_from(text), include);
    return arena_printf(arena, "%.*s%s%s", (int)(line - text), text,
                        find_embedded_file("runtime/base/automaton.h")->text,
                        line + sizeof include - 1);
}

struct str order_source(struct arena *arena, struct str members)
{
    const struct blank blanks[] = {
        {"VERSION", POSTERN_VERSION},
        {"ORDER_H", order_header(arena)},
        {"MEMBERS", members.ptr},
        {0},
    };
    return fill_blanks(arena, "templates/order.c.in", blanks);
}

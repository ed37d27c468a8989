#include "compiler/emit/sources.h"

#include "compiler/base/embedded.h"
#include "compiler/base/template.h"
#include "compiler/base/version.h"
#include "compiler/emit/initialiser.h"
#include "compiler/emit/stamp.h"
#include "compiler/policy/canonical.h"

#include <ctype.h>

#define PUT(name) PUT_MEMBER(writer, *order, name)

static void put_stages(struct writer *writer, const struct stages *stages)
{
#define PUT_STAGE(name) put_code(writer, "stages." #name, stages->name ? #name : NULL);
    STAGES(PUT_STAGE)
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

static void put_execution(struct writer *writer, const struct order *order)
{
    PUT(program);
    PUT(workdir);
    PUT(timeout_ms);
    PUT(grace_ms);
    PUT(keep_leftovers);
    PUT(keep_fd);
    PUT(sha256);
    PUT(locked_sha256);
    PUT(lock);
    PUT(lock_wait_ms);
    PUT(user);
    PUT(umask);
    PUT(refusal_code);
    PUT(roots);
    PUT(denied_roots);
    PUT(search);
    PUT(memory);
    PUT(file_size);
    PUT(cpu_seconds);
    PUT(open_files);
}

static void put_arguments(struct writer *writer, const struct order *order)
{
    PUT(fixed);
    PUT(allow);
    PUT(allow_extra);
    PUT(match);
    PUT(deny);
    PUT(options);
    PUT(under);
    PUT(forms);
    PUT(template);
    PUT(max);
    PUT(admitted);
}

static void put_environment(struct writer *writer, const struct order *order)
{
    PUT(inherit_environment);
    PUT(pass);
    PUT(remove);
    PUT(set);
}

static void put_records(struct writer *writer, const struct order *order)
{
    static const char *const outlets[] = {"RECEIPT_STDERR", "RECEIPT_FAILURE", "RECEIPT_NONE",
                                          "RECEIPT_FILE"};
    put_code(writer, "receipt_to", outlets[order->receipt_to]);
    PUT(receipt_path);
    PUT(receipt_is_fixed);
    PUT(log);
    PUT(log_unsynced);
    PUT(records_optional);
    PUT(redact);
    PUT(record);
    PUT(inputs);
    PUT(outputs);
}

static void put_sandbox(struct writer *writer, const struct order *order)
{
    static const char *const modes[] = {"NET_NONE", "NET_LOOPBACK", "NET_PORTS", "NET_ALLOW"};
    static const char *const uses[] = {NULL, "NAMESPACES_ALWAYS", "NAMESPACES_NEVER"};
    put_code(writer, "net_mode", modes[order->net_mode]);
    PUT(connect_ports);
    PUT(bind_ports);
    PUT(confined);
    PUT(readable);
    PUT(read_only);
    PUT(read_write);
    PUT(tmpfs);
    PUT(hide);
    PUT(sockets);
    put_guarantees(writer, "needed", order->needed);
    put_guarantees(writer, "without", order->without);
    put_code(writer, "namespaces", uses[order->namespaces]);
    PUT(hide_processes);
    PUT(new_session);
    PUT(filter);
    PUT(profile);
}

static void put_descriptions(struct writer *writer, const struct policy *policy,
                             const struct target *target, const struct order *order)
{
    struct arena *arena = writer->out.arena;
    struct stamp stamp = {
        .version = STR(POSTERN_VERSION),
        .target = str_from(target->name),
        .pin = str_from(order->locked_sha256 ? order->locked_sha256 : ""),
        .digest = str_from(order->policy_sha256),
        .policy = policy_canonical(arena, policy),
    };
    put_string(writer, "info",
               with_digest(arena, stamp.digest, policy_canonical_masked(arena, policy)));
    buffer_puts(&writer->out, "    .canonical =");
    append_stamp_source(&writer->out, &stamp);
    buffer_puts(&writer->out, ",\n");
}

struct str order_members(struct arena *arena, const struct policy *policy,
                         const struct target *target, const struct order *order)
{
    struct writer *writer = &(struct writer){.out = {.arena = arena}, .depth = 1};
    PUT(name);
    PUT(policy_sha256);
    put_stages(writer, &order->stages);
    put_execution(writer, order);
    put_arguments(writer, order);
    put_environment(writer, order);
    put_records(writer, order);
    put_sandbox(writer, order);
    put_descriptions(writer, policy, target, order);
    return buffer_text(&writer->out);
}

struct str order_source(struct arena *arena, struct str members)
{
    const struct blank blanks[] = {
        {"VERSION", POSTERN_VERSION},
        {"ORDER_H", find_embedded_file("runtime/order/order.h")->text},
        {"MEMBERS", members.ptr},
        {0},
    };
    return fill_blanks(arena, "templates/order.c.in", blanks);
}

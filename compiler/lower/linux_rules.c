#include "compiler/lower/linux_rules.h"

#include "compiler/lower/call_rules.h"
#include "compiler/policy/values.h"
#include "runtime/order/host_rule.h"
#include "runtime/order/match.h"

#include <inttypes.h>
#include <string.h>

static void describe_paths(struct buffer *out, const char *effect, const struct list *paths)
{
    FOR_EACH (path, *paths) {
        bool optional = *path == '-';
        buffer_printf(out, "  %-14s%s%s\n", effect,
                      terminal_safe(out->arena, str_from(path + optional)),
                      optional ? " (if it exists)" : "");
    }
}

static void describe_ports(struct buffer *out, const char *effect, const struct numbers *ports)
{
    for (uint32_t index = 0; index < ports->count; index++)
        buffer_printf(out, "  %-14sTCP port %" PRIu32 "\n", effect, ports->items[index]);
}

static void describe_landlock(struct buffer *out, const struct order *order)
{
    if (!order->confined && order->net_mode != NET_PORTS)
        return;
    buffer_printf(out, "Landlock: denies all other %s\n",
                  !order->confined               ? "ports"
                  : order->net_mode == NET_PORTS ? "files and ports"
                                                 : "files");
    describe_paths(out, "read, execute", &order->readable);
    describe_paths(out, "read, execute", &order->read_only);
    describe_paths(out, "read, write", &order->read_write);
    describe_paths(out, "connect", &order->sockets);
    describe_ports(out, "connect", &order->connect_ports);
    describe_ports(out, "bind", &order->bind_ports);
    if (order->scratch && order->confined)
        buffer_puts(out, "  read, write   {scratch}\n");
    if (order->confined)
        buffer_puts(out,
                    "  at launch     the program, its interpreter, its descriptors, and {read} "
                    "and {write} arguments\n"
                    "  scopes        signals and abstract sockets, from Landlock 6\n");
}

static void describe_namespaces(struct buffer *out, const struct order *order)
{
    struct buffer lines = {.arena = out->arena};
    describe_paths(&lines, "tmpfs", &order->tmpfs);
    if (order->hide.count > 0 || order->read_only.count > 0)
        buffer_puts(&lines, "  covered       the carve-outs, unless the file broker keeps them\n");
    if (order->confined)
        buffer_puts(&lines,
                    "  mount, IPC    read-only but for the write grants; its own /dev/shm and "
                    "/dev/pts;\n                without Landlock or the broker, only the grants\n");
    if (order->hide_processes)
        buffer_puts(&lines, "  PID           with its own /proc\n");
    if (order->net_mode == NET_LOOPBACK)
        buffer_puts(&lines, "  network       with a loopback interface only\n");
    if (order->net_mode == NET_HOSTS)
        buffer_puts(&lines,
                    "  network       without the broker, a loopback on which the relay listens\n");
    if (order->namespaces == NAMESPACES_ALWAYS)
        buffer_printf(&lines, "  always        mount, IPC, UTS%s\n",
                      order->net_mode == NET_NONE ? ", network" : "");
    if (lines.length == 0)
        return;
    buffer_printf(out, "Namespaces%s:\n%s",
                  order->namespaces == NAMESPACES_NEVER ? " (forbidden by sandbox.namespaces)"
                                                        : " (where usable)",
                  buffer_text(&lines).ptr);
}

static void describe_file_broker(struct buffer *out, const struct order *order)
{
    if (!order->parts.file_broker)
        return;
    buffer_puts(out,
                "File broker (where mounts do not suffice): makes the calls that change files, "
                "and\n  to hide anything, also those that open them\n");
    FOR_EACH (path, order->hide)
        buffer_printf(out, "  hidden        %s\n",
                      terminal_safe(out->arena, granted_path(str_from(path))));
    for (uint32_t index = 0; index < order->path_patterns.count; index++) {
        const struct path_pattern *pattern = &order->path_patterns.items[index];
        buffer_printf(out, "  %-14s%s (a pattern of %" PRIu32 " states)\n",
                      pattern->hides ? "hidden" : "read-only",
                      terminal_safe(out->arena, granted_path(str_from(pattern->written))),
                      pattern->rest.state_count);
    }
    if (order->read_only.count > 0)
        buffer_puts(out, "  read-only     any read_only path that lies beneath a write grant\n");
    if (order->tmpfs.count > 0)
        buffer_puts(out, "  private       for tmpfs = /tmp, only the entries that the run made\n");
    if (order->hide_processes == HIDING_ALWAYS)
        buffer_puts(out, "  hidden        all beneath other processes' numbers in /proc\n");
}

static void describe_relay(struct buffer *out, const struct order *order)
{
    static const char effects[][16] = {[HOST_NAME] = "name",
                                       [HOST_WILDCARD] = "names beneath",
                                       [HOST_ADDRESSES] = "address",
                                       [HOST_LOCAL] = "this host"};
    if (order->net_mode != NET_HOSTS)
        return;
    buffer_puts(out,
                "Relay: resolves and connects for the program, by TCP; denies all other hosts\n");
    struct host_rule rule;
    FOR_EACH (line, order->hosts)
        if (read_host_rule(line, &rule))
            buffer_printf(out, "  %-14s%s\n", effects[rule.kind],
                          line + (rule.kind == HOST_WILDCARD ? strlen("*.") : 0));
}

#define RULE_TEXT(name, scope, text) text,
static const char *const rule_texts[] = {CALL_RULES(RULE_TEXT)};

static void describe_calls(struct buffer *out, const struct order *order, const char *text)
{
    enum { WIDTH = 80 };
    size_t column = 0;
    for (const struct call_rule *row = call_rules; row < call_rules + call_rule_count; row++) {
        if (strcmp(rule_texts[row->rule], text) != 0 || !rule_applies(row, order))
            continue;
        if (column == 0)
            buffer_printf(out, "  %s", text);
        if (column == 0 || column + strlen(row->call) >= WIDTH) {
            buffer_puts(out, "\n     ");
            column = 5;
        }
        buffer_printf(out, " %s", row->call);
        column += 1 + strlen(row->call);
    }
    if (column > 0)
        buffer_byte(out, '\n');
}

static void describe_seccomp(struct buffer *out, const struct order *order)
{
    if (order->filter.count == 0)
        return;
    buffer_printf(out,
                  "seccomp: no new privileges; %" PRIu32 " instructions; allows all other calls\n",
                  order->filter.count);
    if (order->noexec)
        buffer_puts(out, "  EACCES, but for the start of the program\n      execve execveat\n");
    for (size_t rule = 0; rule < RULE_COUNT; rule++)
        if (rule == 0 || strcmp(rule_texts[rule], rule_texts[rule - 1]) != 0)
            describe_calls(out, order, rule_texts[rule]);
    if (order->confined)
        buffer_printf(out,
                      "  ENOSYS for 32-bit calls, and for numbers from %" PRIu32 " on\n"
                      "Capabilities: root keeps chown, fowner and dac_override, and "
                      "net_bind_service for a low port\n",
                      first_unknown_call);
}

static void describe_tracer(struct buffer *out, const struct order *order)
{
    if (order->processes.set)
        buffer_printf(out,
                      "Tracer: no new privileges; a second filter stops fork, vfork and clone\n"
                      "  EAGAIN while the tree has %" PRIu64 " processes; ENOSYS for clone3\n",
                      order->processes.value);
}

static void describe_limit(struct buffer *out, const char *name, const struct setting *limit)
{
    if (limit->set)
        buffer_printf(out, "%s: %" PRIu64 "\n", name, limit->value);
}

void describe_linux_rules(struct buffer *out, const struct order *order)
{
    buffer_puts(out, "Supervisor: a subreaper; the program dies with it\n");
    describe_landlock(out, order);
    describe_namespaces(out, order);
    describe_file_broker(out, order);
    describe_relay(out, order);
    describe_seccomp(out, order);
    describe_tracer(out, order);
    describe_limit(out, "Bytes past which the sampled tree is killed", &order->total_memory);
    describe_limit(out, "RLIMIT_DATA", &order->memory);
    describe_limit(out, "RLIMIT_FSIZE", &order->file_size);
    describe_limit(out, "RLIMIT_CPU", &order->cpu_seconds);
    describe_limit(out, "RLIMIT_NOFILE", &order->open_files);
}

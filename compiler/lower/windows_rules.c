#include "compiler/lower/windows_rules.h"

#include "compiler/base/set.h"
#include "compiler/lower/tables.h"

#include <inttypes.h>

#define CONFINED_REFUSAL                                                                    \
    "Windows cannot enforce files, metadata, sockets, signals or syscalls, so it takes no " \
    "confined policy; use one that names a program and has no [fs], preset, {read} or {write}"

static const char *refuse_keys(struct arena *arena, const struct policy *policy,
                               const struct order *order)
{
    const struct {
        bool is_used;
        const char *key, *cause, *cure;
    } keys[] = {
        {is_set(&policy->exec.grace_ms) && order->grace_ms > 0, "exec.grace_ms",
         "it has no TERM, so a timeout ends the tree at once", "set it to 0"},
        {order->keep_fd.count > 0, "exec.keep_fd", "it has no descriptors above 2",
         "pass a file's name"},
        {order->net_mode == NET_HOSTS, "net.host", "it has no way to restrict a run's network",
         "overrule it with --allow-network, but then the program reaches every host"},
        {order->user != NULL, "exec.user", "a launcher cannot log another user on",
         "start the launcher as that user"},
        {order->umask.set, "exec.umask", "new files take their directory's access list",
         "set that list"},
        {order->file_size.set, "limits.file_size", "a Job Object has no such limit",
         "use a disk quota"},
        {order->open_files.set, "limits.open_files", "a Job Object has no such limit", NULL},
        {order->namespaces == NAMESPACES_ALWAYS, "sandbox.namespaces = always",
         "it has no namespaces", NULL},
        {order->receipt_to == RECEIPT_SYSLOG, "receipt.to = syslog", "it has no /dev/log",
         "name a file"},
        {order->new_session, "sandbox.new_session",
         "a program cannot leave the console and keep its streams", NULL},
    };
    struct buffer out = {.arena = arena};
    for (size_t index = 0; index < COUNT_OF(keys); index++)
        if (keys[index].is_used)
            buffer_printf(&out, "%sWindows cannot enforce %s: %s; remove the key%s%s",
                          out.length ? ". " : "", keys[index].key, keys[index].cause,
                          keys[index].cure ? ", or " : "",
                          keys[index].cure ? keys[index].cure : "");
    return out.length ? buffer_text(&out).ptr : NULL;
}

/* The canonical form does not say which of two spellings came last. */
static const char *refuse_twins(struct arena *arena, const struct values *assignments)
{
    struct set names = {0};
    struct strs values = {0};
    for (size_t index = 0; index < assignments->count; index++) {
        struct str name, value;
        str_cut(assignments->items[index].text, '=', &name, &value);
        size_t number = set_intern(arena, &names, in_upper_case(arena, name));
        if (number >= values.count)
            ARRAY_PUSH(arena, &values, value);
        else if (!str_equal(values.items[number], value))
            return arena_printf(arena,
                                "env.set gives %s two values, since Windows ignores the case of "
                                "names; keep one",
                                terminal_safe(arena, name));
    }
    return NULL;
}

/* The runtime folds ASCII only, so another spelling of such a name would get through. */
static const char *refuse_foreign_removals(struct arena *arena, const struct values *names)
{
    for (size_t index = 0; index < names->count; index++)
        for (const char *at = names->items[index].text.ptr; *at; at++)
            if ((unsigned char)*at >= 0x80)
                return arena_printf(arena,
                                    "on Windows env.remove takes only ASCII names, not %s; put * "
                                    "for the other letters, or use env.mode = clean",
                                    terminal_safe(arena, names->items[index].text));
    return NULL;
}

/* Winsock, the system's cryptography and most language runtimes fail to start without it. */
static bool pass_system_root(struct arena *arena, const struct policy *policy, struct order *order)
{
    struct values names = policy->env.pass;
    names.capacity = names.count; /* so that the policy's array is not written */
    ARRAY_PUSH(arena, &names, (struct value){.text = STR("SystemRoot")});
    return lower_names(arena, &names, policy->automata.pass, true, &order->pass);
}

const char *lower_for_windows(struct arena *arena, const struct policy *policy, struct order *order)
{
    const char *refusal = order->confined ? CONFINED_REFUSAL : refuse_keys(arena, policy, order);
    order->parts.client = NULL; /* its pipes cannot be waited on for a hang-up */
    if (!refusal)
        refusal = refuse_twins(arena, &policy->env.set);
    if (!refusal)
        refusal = refuse_foreign_removals(arena, &policy->env.remove);
    if (!refusal && !pass_system_root(arena, policy, order))
        refusal = "env.pass has too many wildcards; use fewer or simpler ones";
    return refusal;
}

static void describe_job(struct buffer *out, const struct order *order)
{
    buffer_puts(out, "Job Object: the program starts inside it, and no process may break away\n");
    buffer_printf(out, "  JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE%s\n",
                  order->keep_leftovers ? ", until the program exits" : "");
    if (order->memory.set)
        buffer_printf(out, "  JOB_OBJECT_LIMIT_PROCESS_MEMORY: %" PRIu64 " bytes committed\n",
                      order->memory.value);
    if (order->cpu_seconds.set)
        buffer_printf(out, "  JOB_OBJECT_LIMIT_PROCESS_TIME: %" PRIu64 " s in user mode\n",
                      order->cpu_seconds.value);
    if (order->timeout_ms)
        buffer_printf(out, "  terminated after %" PRIu64 " ms\n", order->timeout_ms);
}

void describe_windows_rules(struct buffer *out, const struct order *order)
{
    static const char *const names[] = {GUARANTEE_NAMES};
    describe_job(out, order);
    buffer_puts(out,
                "Inherited handles: standard input, output and error\n"
                "Environment: names compare without case; SystemRoot is passed unless removed\n");
    for (size_t bit = 0; bit < GUARANTEE_COUNT; bit++)
        if ((order->needed & ~(uint32_t)GUARANTEE_TREE) >> bit & 1)
            buffer_printf(out, "Not enforced: %s\n", names[bit]);
}

#include "compiler/lower/lower.h"

#include "compiler/lower/admitted.h"
#include "compiler/lower/tables.h"
#include "compiler/policy/canonical.h"
#include "compiler/policy/losses.h"
#include "runtime/order/match.h"

enum { DNS_PORT = 53 };

static struct setting lower_setting(const struct value *value)
{
    return is_set(value) && value->text.ptr ? (struct setting){true, value->number}
                                            : (struct setting){0};
}

static void lower_execution(struct arena *arena, const struct policy *policy, struct order *order)
{
    order->program = policy->exec.program.text.ptr;
    order->workdir = policy->exec.workdir.text.ptr;
    order->timeout_ms = policy->exec.timeout_ms.number;
    order->grace_ms = policy->exec.grace_ms.number;
    order->keep_leftovers = policy->exec.leftovers.number == LEFTOVERS_KEEP;
    order->keep_fd = lower_numbers(arena, &policy->exec.keep_fd);
    order->sha256 = lower_list(arena, &policy->exec.sha256);
    order->lock = policy->exec.lock.text.ptr;
    order->lock_wait_ms = policy->exec.lock_wait_ms.number;
    order->user = policy->exec.user.text.ptr;
    order->umask = lower_setting(&policy->exec.umask);
    order->refusal_code = (uint32_t)policy->exec.refusal_code.number;

    order->roots = lower_list(arena, &policy->path.root);
    order->denied_roots = lower_list(arena, &policy->path.deny);
    order->search = lower_list(arena, &policy->path.search);

    order->memory = lower_setting(&policy->limits.memory);
    order->file_size = lower_setting(&policy->limits.file_size);
    order->cpu_seconds = lower_setting(&policy->limits.cpu_seconds);
    order->open_files = lower_setting(&policy->limits.open_files);
}

static void lower_arguments(struct arena *arena, const struct policy *policy, struct order *order)
{
    order->fixed = lower_list(arena, &policy->args.fixed);
    order->allow = lower_table(arena, &policy->args.allow);
    order->allow_extra = policy->args.allow_extra.number;
    order->match = policy->automata.match;
    order->deny = policy->automata.deny;
    order->options = policy->automata.options;
    order->under = lower_list(arena, &policy->args.under);
    order->forms = policy->automata.forms;
    order->template = lower_list(arena, &policy->args.template);
    order->max = lower_setting(&policy->args.max);
    order->admitted = describe_admitted(arena, policy);
}

static void lower_sandbox(struct arena *arena, const struct policy *policy, struct order *order)
{
    order->net_mode = (enum net_mode)policy->net.mode.number;
    if (order->net_mode == NET_PORTS) {
        order->connect_ports = lower_numbers(arena, &policy->net.connect);
        order->bind_ports = lower_numbers(arena, &policy->net.bind);
    }

    order->confined = policy->confined;
    order->readable = lower_list(arena, &policy->fs.readable);
    order->read_only = lower_list(arena, &policy->fs.read_only);
    order->read_write = lower_list(arena, &policy->fs.read_write);
    order->tmpfs = lower_list(arena, &policy->fs.tmpfs);
    order->hide = lower_list(arena, &policy->fs.hide);
    order->sockets = lower_list(arena, &policy->fs.socket);

    for (size_t index = 0; index < policy->sandbox.without.count; index++)
        order->without |= 1U << policy->sandbox.without.items[index].number;
    order->namespaces = (enum namespace_use)policy->sandbox.namespaces.number;
    order->hide_processes = policy->sandbox.hide_processes.number;
    order->new_session = policy->sandbox.new_session.number;
}

/* `ports` allows no UDP, so names resolve only if the resolver is told to use TCP. */
static struct values with_tcp_resolver(struct arena *arena, const struct values *assignments)
{
    struct values result = {0};
    struct value options = {.text = STR("RES_OPTIONS=use-vc")};
    for (size_t index = 0; index < assignments->count; index++) {
        struct value assignment = assignments->items[index];
        if (!str_starts_with(assignment.text, "RES_OPTIONS="))
            ARRAY_PUSH(arena, &result, assignment);
        else if (str_find(assignment.text, "use-vc"))
            options = assignment;
        else
            options.text = str_from(arena_printf(arena, "%s use-vc", assignment.text.ptr));
    }
    ARRAY_PUSH(arena, &result, options);
    return result;
}

static bool lower_environment(struct arena *arena, const struct policy *policy,
                              const struct target *target, struct order *order)
{
    struct values set = policy->env.set;
    if (numbers_hold(&order->connect_ports, DNS_PORT))
        set = with_tcp_resolver(arena, &set);
    order->set = lower_list(arena, &set);
    order->inherit_environment = policy->env.mode.number == ENV_INHERIT;
    return lower_names(arena, &policy->env.pass, policy->automata.pass, target->folds_case,
                       &order->pass) &&
           lower_names(arena, &policy->env.remove, policy->automata.remove, target->folds_case,
                       &order->remove);
}

static void lower_records(struct arena *arena, const struct policy *policy, struct order *order)
{
    order->receipt_to = (enum receipt_to)policy->receipt.to.number;
    if (order->receipt_to == RECEIPT_FILE)
        order->receipt_path = policy->receipt.to.text.ptr;
    order->receipt_is_fixed = is_set(&policy->receipt.to) || policy->args.from.number == FROM_SSH;
    order->log = policy->receipt.log.text.ptr;
    order->log_unsynced = !policy->receipt.sync.number;
    order->records_optional = !policy->receipt.required.number;
    order->redact = policy->automata.redact;
    order->record = lower_list(arena, &policy->receipt.record);
    order->inputs = lower_list(arena, &policy->receipt.inputs);
    order->outputs = lower_list(arena, &policy->receipt.outputs);
}

static uint32_t needed_guarantees(const struct order *order)
{
    uint32_t needed = GUARANTEE_TREE;
    if (order->net_mode != NET_ALLOW)
        needed |= GUARANTEE_NETWORK;
    if (order->confined)
        needed |= GUARANTEE_FILES | GUARANTEE_METADATA | GUARANTEE_SOCKETS | GUARANTEE_SIGNALS |
                  GUARANTEE_SYSCALLS;
    if (order->hide.count)
        needed |= GUARANTEE_CARVE_OUTS;
    if (order->tmpfs.count)
        needed |= GUARANTEE_TMPFS;
    if (order->hide_processes)
        needed |= GUARANTEE_PROCESSES;
    return needed;
}

static struct stages needed_stages(const struct policy *policy, const struct order *order)
{
    bool has_patterns = policy->args.match.count || policy->args.deny.count ||
                        order->options.count || order->under.count || order->forms.count ||
                        order->max.set;
    bool has_sandbox = order->confined || order->net_mode == NET_LOOPBACK ||
                       order->net_mode == NET_PORTS || order->hide_processes ||
                       order->namespaces == NAMESPACES_ALWAYS;
    bool has_limits = order->memory.set || order->file_size.set || order->cpu_seconds.set ||
                      order->open_files.set;
    bool has_scratch = policy->exec.scratch.number;
#define STAGE(name, is_needed) .name = (is_needed) ? name : NULL
    return (struct stages){
        STAGE(read_ssh_command, policy->args.from.number == FROM_SSH),
        STAGE(admit_patterns, has_patterns),
        STAGE(fill_template, order->template.count),
        STAGE(search_listed, order->search.count),
        STAGE(check_roots, order->roots.count || order->denied_roots.count),
        STAGE(check_pin, order->sha256.count),
        STAGE(find_user, order->user),
        STAGE(take_lock, order->lock),
        STAGE(name_scratch, has_scratch),
        STAGE(create_scratch, has_scratch),
        STAGE(record_context, order->record.count),
        STAGE(record_inputs, order->inputs.count),
        STAGE(record_outputs, order->outputs.count),
        STAGE(log_start, order->log),
        STAGE(log_end, order->log),
        STAGE(grant_policy, order->confined),
        STAGE(grant_run, order->confined),
        STAGE(os_plan_process, order->user || order->umask.set || has_limits),
        STAGE(os_plan_sandbox, has_sandbox),
    };
}

static const char *refuse_guarantees(struct arena *arena, const struct target *target,
                                     uint32_t missing)
{
    static const char *const names[] = {GUARANTEE_NAMES};
    struct buffer listed = {.arena = arena}, flags = {.arena = arena};
    for (size_t bit = 0; bit < GUARANTEE_COUNT; bit++) {
        if (!(missing >> bit & 1))
            continue;
        buffer_printf(&listed, "%s%s", listed.length ? ", " : "", names[bit]);
        buffer_printf(&flags, " --without %s", names[bit]);
    }
    return arena_printf(
        arena,
        "%s cannot enforce %s; %sgo without, by sandbox.without in the policy or%s, but then %s",
        target->name, buffer_text(&listed).ptr,
        missing == GUARANTEE_NETWORK ? "set net.mode = allow, or " : "", buffer_text(&flags).ptr,
        describe_losses(arena, missing));
}

const char *lower_policy(struct arena *arena, const struct policy *policy,
                         const struct target *target, struct order *order)
{
    *order = (struct order){
        .name = policy->name.text.ptr,
        .policy_sha256 = policy_digest(arena, policy_canonical(arena, policy)),
    };
    lower_execution(arena, policy, order);
    lower_arguments(arena, policy, order);
    lower_sandbox(arena, policy, order);
    lower_records(arena, policy, order);
    if (!lower_environment(arena, policy, target, order))
        return "env.pass or env.remove has too many wildcards; use fewer or simpler ones";
    order->needed = needed_guarantees(order);
    order->stages = needed_stages(policy, order);

    const char *refusal = target->lower ? target->lower(arena, policy, order) : NULL;
    uint32_t missing = order->needed & ~target->guarantees & ~order->without;
    return refusal || !missing ? refusal : refuse_guarantees(arena, target, missing);
}

void pin_order(struct order *order, const char *sha256)
{
    order->locked_sha256 = sha256;
    order->stages.check_pin = check_pin;
}

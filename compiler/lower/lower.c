#include "compiler/lower/lower.h"

#include "compiler/lower/admitted.h"
#include "compiler/lower/standard_files.h"
#include "compiler/lower/tables.h"
#include "compiler/policy/argument_numbers.h"
#include "compiler/policy/canonical.h"
#include "compiler/policy/keys.h"
#include "compiler/policy/losses.h"
#include "compiler/policy/proxy_variables.h"
#include "runtime/base/path.h"
#include "runtime/order/match.h"
#include "runtime/plan/grants.h"

enum { DNS_PORT = 53 };

/* The key's row was checked against the field's type when it was compiled. */
static void lower_plain_key(struct arena *arena, const struct key *key, const struct policy *policy,
                            struct order *order)
{
    void *field = (char *)order + key->into.offset;
    const struct values values = key_values(key, policy);
    const struct value value = values.count ? values.items[0] : (struct value){0};
    switch (key->into.type) {
    case FIELD_NONE:
        break;
    case FIELD_BOOLEAN:
        *(bool *)field = value.number;
        break;
    case FIELD_NUMBER_32:
        *(uint32_t *)field = (uint32_t)value.number;
        break;
    case FIELD_NUMBER_64:
        *(uint64_t *)field = value.number;
        break;
    case FIELD_SETTING:
        *(struct setting *)field = (struct setting){values.count > 0, value.number};
        break;
    case FIELD_STRING:
        *(const char **)field = value.text.ptr;
        break;
    case FIELD_NUMBERS:
        *(struct numbers *)field = lower_numbers(arena, &values);
        break;
    case FIELD_LIST:
        *(struct list *)field = lower_list(arena, &values);
        break;
    case FIELD_TABLE:
        *(struct table *)field = lower_table(arena, &values);
        break;
    }
}

static void lower_arguments(struct arena *arena, const struct policy *policy, struct order *order)
{
    order->match = policy->automata.match;
    order->deny = policy->automata.deny;
    order->options = policy->automata.options;
    order->forms = policy->automata.forms;
    describe_admitted(arena, policy, order);
}

static void lower_sandbox(struct arena *arena, const struct policy *policy, struct order *order)
{
    if (order->net_mode == NET_PORTS) {
        order->connect_ports = lower_numbers(arena, &policy->net.connect);
        order->bind_ports = lower_numbers(arena, &policy->net.bind);
    }
    order->confined = policy->confined;
    order->path_patterns = policy->automata.paths;
    order->files = lower_standard_files(arena, policy);
    order->without = excused_guarantees(policy);
}

bool resolves_over_tcp(const struct policy *policy)
{
    for (size_t index = 0; index < policy->net.connect.count; index++)
        if (policy->net.connect.items[index].number == DNS_PORT)
            return policy->net.mode.number == NET_PORTS;
    return false;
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

/* The relay goes through the caller's proxy, and the program must not try to. */
static struct values removed_variables(struct arena *arena, const struct policy *policy)
{
    struct values names = {0};
    for (size_t i = 0; i < policy->env.remove.count; i++)
        ARRAY_PUSH(arena, &names, policy->env.remove.items[i]);
    for (size_t i = 0; policy->net.mode.number == NET_HOSTS && i < COUNT_OF(proxy_variables); i++)
        ARRAY_PUSH(arena, &names, (struct value){.text = str_from(proxy_variables[i])});
    return names;
}

static bool lower_environment(struct arena *arena, const struct policy *policy,
                              const struct target *target, struct order *order)
{
    struct values set = policy->env.set, removed = removed_variables(arena, policy);
    if (resolves_over_tcp(policy))
        set = with_tcp_resolver(arena, &set);
    order->set = lower_list(arena, &set);
    return lower_names(arena, &policy->env.pass, policy->automata.pass, target->folds_case,
                       &order->pass) &&
           lower_names(arena, &removed, policy->automata.remove, target->folds_case,
                       &order->remove);
}

static void lower_records(const struct policy *policy, struct order *order)
{
    order->receipt_to = (enum receipt_to)policy->receipt.to.number;
    if (order->receipt_to == RECEIPT_FILE)
        order->receipt_path = policy->receipt.to.text.ptr;
    order->receipt_is_fixed = is_set(&policy->receipt.to) || order->from_ssh;
    order->log_unsynced = !policy->receipt.sync.number;
    order->records_optional = !policy->receipt.required.number;
    order->redact = policy->automata.redact;
}

static bool hides_anything(const struct order *order)
{
    for (uint32_t index = 0; index < order->path_patterns.count; index++)
        if (order->path_patterns.items[index].hides)
            return true;
    return order->hide.count > 0;
}

static uint32_t needed_guarantees(const struct order *order)
{
    uint32_t needed = GUARANTEE_TREE;
    if (order->net_mode != NET_ALLOW)
        needed |= GUARANTEE_NETWORK;
    if (order->confined)
        needed |= GUARANTEE_FILES | GUARANTEE_METADATA | GUARANTEE_SOCKETS | GUARANTEE_SIGNALS |
                  GUARANTEE_SYSCALLS;
    if (hides_anything(order))
        needed |= GUARANTEE_CARVE_OUTS;
    if (order->tmpfs.count)
        needed |= GUARANTEE_TMPFS;
    if (order->hide_processes == HIDING_ALWAYS)
        needed |= GUARANTEE_PROCESSES;
    if (order->noexec)
        needed |= GUARANTEE_NOEXEC;
    if (order->processes.set || order->total_memory.set)
        needed |= GUARANTEE_LIMITS;
    return needed;
}

/* Only the launch can tell a file from a directory, unless the path is written as only a directory
 * can be. The presets name devices, and otherwise have only optional `readable` lines. */
static bool may_name_file(const struct list *paths, bool counts_optional)
{
    FOR_EACH (written, *paths) {
        const char *path = written + (*written == '-'), *name = path_name(path);
        if ((counts_optional || path == written) && *name && strcmp(name, ".") != 0 &&
            strcmp(name, "..") != 0 && strcmp(path, "~") != 0 && !path_within(path, "/dev"))
            return true;
    }
    return false;
}

static bool may_follow_names(const struct order *order)
{
    return order->confined &&
           (order->net_mode > NET_HOSTS || order->hide.count || order->path_patterns.count ||
            may_name_file(&order->read_write, true) || may_name_file(&order->read_only, true) ||
            may_name_file(&order->readable, false) ||
            has_write_word(&order->forms, &order->options));
}

static struct parts needed_parts(const struct policy *policy, const struct order *order)
{
    bool has_patterns = policy->args.match.count || policy->args.deny.count ||
                        order->options.count || order->under.count || order->forms.count ||
                        order->max.set || order->template.count || order->from_ssh;
    bool has_audit =
        order->sha256.count || order->log || order->inputs.count || order->outputs.count;
    bool has_sandbox = order->confined || judges_connections(order->net_mode) ||
                       order->hide_processes || order->namespaces == NAMESPACES_ALWAYS;
    bool may_carve = order->hide.count || order->path_patterns.count ||
                     (order->read_only.count && order->read_write.count) || may_keep_start(order);
    bool has_file_broker = order->confined && (may_carve || order->tmpfs.count ||
                                               order->hide_processes == HIDING_ALWAYS);
    bool expands_wildcards = order->from_ssh && has_word(&order->forms, word_expands);
    return (struct parts){.file_broker = has_file_broker ? &file_broker_part : NULL,
                          .following = may_follow_names(order) ? &following_part : NULL,
                          .patterns = has_patterns ? &pattern_part : NULL,
                          .choice = order->choices.count ? &choice_part : NULL,
                          .wildcards = expands_wildcards ? &wildcard_part : NULL,
                          .grants = order->confined ? &grant_part : NULL,
                          .audit = has_audit ? &audit_part : NULL,
                          .rotation = order->log ? &rotation_part : NULL,
                          .syslog = order->receipt_to == RECEIPT_SYSLOG ? &syslog_part : NULL,
                          .client = order->from_ssh ? &client_part : NULL,
                          .argument_files = records_arguments(policy) ? &argument_file_part : NULL,
                          .temporaries = order->confined || order->scratch ? &temporary_part : NULL,
                          .hosts = order->net_mode == NET_HOSTS ? &hosts_part : NULL,
                          .noexec = order->noexec ? &noexec_part : NULL,
                          .limits = order->needed & GUARANTEE_LIMITS ? &limits_part : NULL,
                          .sandbox = has_sandbox ? &sandbox_part : NULL};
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
    *order = (struct order){0};
    if (!target->only_judges || is_set(&policy->receipt.log))
        order->policy_sha256 = policy_digest(arena, policy_canonical(arena, policy));
    FOR_EACH_KEY (key)
        lower_plain_key(arena, key, policy, order);
    lower_arguments(arena, policy, order);
    lower_sandbox(arena, policy, order);
    lower_records(policy, order);
    if (!lower_environment(arena, policy, target, order))
        return "env.pass or env.remove has too many wildcards; use fewer or simpler ones";
    order->needed = needed_guarantees(order);
    order->parts = needed_parts(policy, order);

    const char *refusal = target->lower ? target->lower(arena, policy, order) : NULL;
    uint32_t missing = order->needed & ~target->guarantees & ~order->without;
    return refusal || !missing ? refusal : refuse_guarantees(arena, target, missing);
}

void pin_order(struct order *order, const char *sha256)
{
    order->locked_sha256 = sha256;
    order->parts.audit = &audit_part;
}

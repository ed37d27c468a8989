#include "compiler/cli/complain.h"
#include "compiler/cli/open_policy.h"
#include "compiler/cli/plan_report.h"
#include "compiler/cli/prepare.h"
#include "compiler/lint/summary.h"
#include "compiler/lower/lower.h"
#include "compiler/policy/canonical.h"
#include "compiler/tools/records/lock.h"

static void append_stamp_member(struct buffer *out, const char *before, struct str value)
{
    buffer_puts(out, before);
    if (value.len)
        buffer_json(out, value);
    else
        buffer_puts(out, "null");
}

/* A launcher's digest is that of the text inside it, whichever version of Postern wrote that. */
static struct str canonical_of(struct arena *arena, const struct opened_policy *opened)
{
    return opened->is_launcher ? opened->stamp.policy
                               : policy_canonical(arena, &opened->loaded->policy);
}

static void append_json(struct buffer *out, const struct opened_policy *opened, struct str rules)
{
    const char *digest = opened->loaded->status == LOAD_OK
                             ? policy_digest(out->arena, canonical_of(out->arena, opened))
                             : NULL;
    buffer_puts(out, "{\n");
    append_summary(out, opened->loaded, digest);
    if (opened->is_launcher) {
        append_stamp_member(out, ",\n  \"launcher\": {\"version\": ", opened->stamp.version);
        append_stamp_member(out, ", \"target\": ", opened->stamp.target);
        append_stamp_member(out, ", \"toolchain\": ", opened->stamp.toolchain);
        append_stamp_member(out, ", \"pin\": ", opened->stamp.pin);
        buffer_byte(out, '}');
    }
    if (rules.ptr)
        append_stamp_member(out, ",\n  \"native_rules\": ", rules);
    buffer_puts(out, "\n}\n");
}

static void append_comment(struct buffer *out, const char *label, struct str value)
{
    if (value.len)
        buffer_printf(out, "# %-14s %s\n", label, terminal_safe(out->arena, value));
}

static void append_text(struct buffer *out, const struct opened_policy *opened)
{
    const struct policy *policy = &opened->loaded->policy;
    append_comment(out, opened->is_launcher ? "launcher" : "policy",
                   str_from(opened->loaded->name));
    append_comment(out, "postern", opened->stamp.version);
    append_comment(out, "target", opened->stamp.target);
    append_comment(out, "toolchain", opened->stamp.toolchain);
    append_comment(out, "program pin", opened->stamp.pin);
    append_comment(out, "kind", policy->confined ? STR("confined") : STR("gate"));
    append_comment(out, "policy_sha256",
                   str_from(policy_digest(out->arena, canonical_of(out->arena, opened))));
    buffer_byte(out, '\n');
    buffer_append(out, policy_canonical_file(out->arena, policy));
}

static int describe_rules(struct buffer *out, const struct loaded_policy *loaded,
                          const char *platform)
{
    const struct target *target = platform_target(platform);
    struct order order = {0};
    if (!target)
        return complain(STATUS_TARGET, "this postern has no target for %s", platform);
    const char *refusal = lower_policy(out->arena, &loaded->policy, target, &order);
    if (refusal)
        return complain(STATUS_TARGET, "%s: %s", loaded->name, refusal);
    target->describe(out, &order);
    /* On macOS the rules are a profile, which must stay one. */
    if (target == host_target() && !order.profile)
        append_plan(out, &order, own_variables());
    buffer_text(out);
    return STATUS_OK;
}

static int demand_lock(struct arena *arena, const struct invocation *invocation,
                       const struct policy_request *request, const struct opened_policy *opened)
{
    const char *lock_path = NULL, *pin = NULL;
    if (opened->is_launcher)
        usage_error(invocation->command, "a launcher has no lock; `postern verify` checks one");
    const char *stale = check_lock(arena, request, opened->loaded, true,
                                   chosen_target(invocation)->name, &lock_path, &pin);
    return stale ? complain(STATUS_INVALID, "%s", stale) : STATUS_OK;
}

static int show(struct arena *arena, const struct invocation *invocation,
                const struct policy_request *request, const struct opened_policy *opened)
{
    struct buffer out = {.arena = arena}, rules = {.arena = arena};
    const char *platform = invocation->value[FLAG_PLATFORM];
    bool is_json = invocation->value[FLAG_JSON], is_valid = opened->loaded->status == LOAD_OK;
    int status = STATUS_OK;
    if (!is_json)
        print_problems(arena, opened->loaded, stderr);
    if (is_valid && invocation->value[FLAG_LOCKED])
        status = demand_lock(arena, invocation, request, opened);
    if (is_valid && platform && status == STATUS_OK)
        status = describe_rules(&rules, opened->loaded, platform);
    if (status != STATUS_OK)
        return status;
    if (is_json)
        append_json(&out, opened, (struct str){rules.bytes, rules.length});
    else if (is_valid && platform)
        out = rules;
    else if (is_valid)
        append_text(&out, opened);
    buffer_flush(&out, stdout);
    return is_valid ? STATUS_OK : STATUS_INVALID;
}

static int run(const struct invocation *invocation)
{
    static struct arena arena;
    const char *path = invocation->value[FLAG_POLICY];
    if (path && invocation->operand_count)
        usage_error(invocation->command, "give FILE or --policy FILE, not both");
    struct policy_request request =
        request_from(&arena, invocation, path ? path : invocation->operands[0]);
    if (!request.path && !request.overlays.count)
        usage_error(invocation->command, "give a policy or a launcher");
    request.is_fragment = invocation->value[FLAG_FRAGMENT];
    struct opened_policy opened;
    int status = open_policy(&arena, request, &opened);
    return status == STATUS_OK ? show(&arena, invocation, &request, &opened) : status;
}

const struct command inspect_command = {
    .name = "inspect",
    .usage = "[--json] [--platform PLATFORM] FILE",
    .summary = "Print the merged policy of a policy or a launcher.",
    .details = "The output is itself a policy, with includes, presets and flags merged in.\n"
               "A launcher is read and never run; only `postern verify` proves that it does\n"
               "what the policy inside it says. With flags and no FILE, it shows what\n"
               "`postern run` would use with no policy.",
    .flags = TAKES(POLICY) | TAKES(JSON) | TAKES(PLATFORM) | TAKES(FRAGMENT) | POLICY_FLAGS,
    .max_operands = 1,
    .run = run,
};

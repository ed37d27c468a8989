/* The receipt's text. */
#include "runtime/record/json.h"
#include "runtime/record/records.h"

void describe_caller(struct result *result)
{
    if (!result->caller.host)
        os_describe_caller(&result->caller);
}

static void append_request(struct text *text, const struct plan *plan)
{
    static const char net_modes[][9] = {NET_MODE_NAMES};
    const struct order *order = plan->order;
    struct strings names = variable_names(&plan->environment);
    text_put(text, "{");
    json_text(text, "policy_name", order->name);
    json_text(text, "program", plan->admission.program);
    json_text(text, "resolved_path", plan->program.real);
    json_name(text, "args");
    json_strings(text, QUOTE_JSON, &plan->admission.recorded);
    json_text(text, "env_mode", order->inherit_environment ? "inherit" : "clean");
    json_name(text, "effective_env_keys");
    json_strings(text, QUOTE_JSON, &names);
    json_text(text, "net_declared", net_modes[order->net_mode]);
    json_integer(text, "timeout_ms", (int64_t)order->timeout_ms);
}

static void append_outcome(struct text *text, const struct result *result)
{
    static const char outcomes[][10] = {"refused", "failed", "exited", "timed_out"};
    bool has_code = result->outcome == OUTCOME_EXITED && !result->signal;
    json_integer(text, "duration_ms", (result->ended_us - result->started_us) / 1000);
    json_text(text, "outcome", outcomes[result->outcome]);
    json_integer(text, "exit_code", has_code ? result->exit_code : -1);
    json_integer(text, "signal", result->signal ? result->signal : -1);
    json_text(text, "reason", result->reason);
}

static void append_origin(struct text *text, const struct plan *plan, struct result *result)
{
    describe_caller(result);
    json_name(text, "started_at");
    append_timestamp(text, result->started_unix_ms);
    json_text(text, "host", result->caller.host);
    json_integer(text, "uid", result->caller.uid);
    json_integer(text, "login_uid", result->caller.login_uid);
    json_text(text, "cwd", plan->anchors.cwd);
    json_text(text, "policy_sha256", plan->order->policy_sha256);
    json_text(text, "program_sha256", plan->program.sha256);
}

static void json_guarantees(struct text *text, const char *name, uint32_t guarantees)
{
    json_name(text, name);
    text_put(text, "[");
    append_guarantees(text, QUOTE_JSON, ",", guarantees);
    text_put(text, "]");
}

/* By now the plan's choice has been mended for all that the host turned out to lack. */
static void append_evidence(struct text *text, const struct choice *choice,
                            const struct result *result)
{
    uint32_t lacking =
        choice->lacking | (result->has_survivors ? GUARANTEE_TREE : 0U) | result->lost_guarantees;
    json_integer(text, "cpu_ms", result->cpu_us / 1000);
    json_integer(text, "max_rss_kb", result->max_rss_kb);
    json_integer(text, "leftovers_killed", result->leftovers_killed);
    json_guarantees(text, "enforced", program_ran(result) ? choice->needed & ~lacking : 0);
    json_guarantees(text, "not_enforced", lacking);
    json_integer(text, "receipt_version", 1);
}

static bool are_utf8(const struct strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        if (!is_utf8(strings->items[i]))
            return false;
    return true;
}

static void append_ending(struct text *text, const struct records *records)
{
    const struct plan *plan = records->plan;
    if (sudo_caller(plan->call))
        json_text(text, "sudo_user", sudo_caller(plan->call));
    if (!are_utf8(&plan->admission.recorded)) {
        json_name(text, "args_hex");
        json_strings(text, QUOTE_HEX, &plan->admission.recorded);
    }
    if (plan->order->record.count) {
        json_name(text, "context");
        text_put(text, "{");
        FOR_EACH (name, plan->order->record)
            json_text(text, name, caller_variable(plan->call, name));
        text_put(text, "}");
    }
    const char *const members[] = {records->inputs, records->outputs, records->result->traffic,
                                   "}"};
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        if (members[i])
            text_put(text, members[i]);
}

struct text compose_receipt(const struct records *records)
{
    struct text text = {0};
    append_request(&text, records->plan);
    append_outcome(&text, records->result);
    append_origin(&text, records->plan, records->result);
    append_evidence(&text, &records->plan->choice, records->result);
    append_ending(&text, records);
    return text;
}

struct text compose_start(const struct records *records)
{
    struct text text = {0};
    append_request(&text, records->plan);
    append_origin(&text, records->plan, records->result);
    append_ending(&text, records);
    return text;
}

/* The receipt's text. */
#include "runtime/base/escape.h"
#include "runtime/launch.h"

void append_timestamp(struct text *text, int64_t unix_ms)
{
    /* Counted from 1 March of the year 0, a leap day is the last day of each cycle. */
    int days = (int)(unix_ms / 86400000) + 719468, ms = (int)(unix_ms % 86400000);
    int centuries = (4 * days + 3) / 146097;
    days -= 146097 * centuries / 4;
    int years = (4 * days + 3) / 1461;
    days -= 1461 * years / 4;
    int months = (5 * days + 2) / 153;
    days -= (153 * months + 2) / 5;
    int year = 100 * centuries + years + (months >= 10), month = (months + 2) % 12 + 1;
    text_format(text, QUOTE_JSON, "\"%04d-%02d-%02dT%02d:%02d:%02d.%03dZ\"", year, month, days + 1,
                ms / 3600000, ms / 60000 % 60, ms / 1000 % 60, ms % 1000);
}

void append_arguments(struct text *text, enum quoting quoting, const struct launch *launch)
{
    for (size_t i = 0; i < launch->recorded.count; i++)
        text_format(text, quoting, &",%s"[i == 0], launch -> recorded.items[i]);
}

void append_variable_names(struct text *text, const struct launch *launch)
{
    for (size_t i = 0; i < launch->environment.count; i++) {
        const char *variable = launch->environment.items[i];
        text_format(text, QUOTE_JSON, &",%s"[i == 0], substring(variable, name_length(variable)));
    }
}

bool is_utf8(const char *string)
{
    for (size_t left = strlen(string), size; left > 0; string += size, left -= size)
        if (!(size = utf8_sequence(string, left)))
            return false;
    return true;
}

static bool arguments_are_utf8(const struct launch *launch)
{
    for (size_t i = 0; i < launch->recorded.count; i++)
        if (!is_utf8(launch->recorded.items[i]))
            return false;
    return true;
}

static void append_request(struct text *text, const struct launch *launch)
{
    static const char net_modes[][9] = {NET_MODE_NAMES};
    const struct order *order = launch->order;
    text_format(text, QUOTE_JSON,
                "{\"policy_name\":%s,\"program\":%s,\"resolved_path\":%s,\"args\":[", order->name,
                order->program, launch->real_program);
    append_arguments(text, QUOTE_JSON, launch);
    text_format(text, QUOTE_JSON, "],\"env_mode\":%s,\"effective_env_keys\":[",
                order->inherit_environment ? "inherit" : "clean");
    append_variable_names(text, launch);
    text_format(text, QUOTE_JSON, "],\"net_declared\":%s,\"timeout_ms\":%lld",
                net_modes[order->net_mode], (long long)order->timeout_ms);
}

static void append_outcome(struct text *text, const struct launch *launch)
{
    static const char outcomes[][10] = {"refused", "failed", "exited", "timed_out"};
    const struct result *result = &launch->result;
    bool has_code = result->outcome == OUTCOME_EXITED && !result->signal;
    text_format(
        text, QUOTE_JSON,
        ",\"duration_ms\":%lld,\"outcome\":%s,\"exit_code\":%lld,\"signal\":%d,\"reason\":%s",
        (long long)((launch->ended_us - launch->started_us) / 1000), outcomes[result->outcome],
        has_code ? (long long)result->exit_code : -1, result->signal ? result->signal : -1,
        launch->reason);
}

static void append_origin(struct text *text, const struct launch *launch)
{
    text_format(text, QUOTE_JSON, ",\"started_at\":");
    append_timestamp(text, launch->started_unix_ms);
    text_format(text, QUOTE_JSON,
                ",\"host\":%s,\"uid\":%lld,\"login_uid\":%lld,\"cwd\":%s,\"policy_sha256\":%s"
                ",\"program_sha256\":%s",
                launch->caller.host, (long long)launch->caller.uid,
                (long long)launch->caller.login_uid, launch->cwd, launch->order->policy_sha256,
                launch->program_sha256);
}

static void append_evidence(struct text *text, const struct launch *launch)
{
    const struct result *result = &launch->result;
    text_format(text, QUOTE_JSON,
                ",\"cpu_ms\":%lld,\"max_rss_kb\":%lld,\"leftovers_killed\":%d,\"enforced\":[",
                (long long)(result->cpu_us / 1000), (long long)result->max_rss_kb,
                result->leftovers_killed);
    append_guarantees(text, QUOTE_JSON,
                      program_ran(launch) ? result->needed & ~result->lacking : 0);
    text_format(text, QUOTE_JSON, "],\"not_enforced\":[");
    append_guarantees(text, QUOTE_JSON, result->lacking);
    text_format(text, QUOTE_JSON, "],\"receipt_version\":1");
}

static void append_ending(struct text *text, const struct launch *launch)
{
    if (!arguments_are_utf8(launch)) {
        text_format(text, QUOTE_JSON, ",\"args_hex\":[");
        append_arguments(text, QUOTE_HEX, launch);
        text_append(text, "]", 1);
    }
    text_format(text, QUOTE_NOTHING, "%s}", launch->extras.bytes ? launch->extras.bytes : "");
}

void compose_receipt(struct launch *launch)
{
    append_request(&launch->receipt, launch);
    append_outcome(&launch->receipt, launch);
    append_origin(&launch->receipt, launch);
    append_evidence(&launch->receipt, launch);
    append_ending(&launch->receipt, launch);
}

void compose_start(struct text *text, struct launch *launch)
{
    while_running(launch);
    append_request(text, launch);
    append_origin(text, launch);
    append_ending(text, launch);
}

void record_context(struct launch *launch)
{
    const char *format = ",\"context\":{%s:%s";
    FOR_EACH (name, launch->order->record) {
        text_format(&launch->extras, QUOTE_JSON, format, name, caller_variable(launch, name));
        format = ",%s:%s";
    }
    text_append(&launch->extras, "}", 1);
}

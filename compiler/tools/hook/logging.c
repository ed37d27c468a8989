/* The `verdict` record of receipt.log. */
#include "compiler/tools/hook/hearing.h"
#include "compiler/tools/hook/spelling.h"
#include "runtime/order/match.h"
#include "runtime/record/json.h"
#include "runtime/record/records.h"

#include <string.h>

#define REDACTED "[redacted]"

enum { MOST_BYTES = 200, MOST_SUBJECTS = 100 };

static bool is_secret(const struct order *order, struct str text)
{
    return automaton_accepts(&order->redact, text.ptr, text.len);
}

/* A pattern was written for an argument, which here may be a word within a command, or a path that
 * has since been made absolute. */
static bool holds_secret(const struct order *order, struct str text)
{
    if (!order->redact.next)
        return false;
    bool holds = is_secret(order, text);
    for (struct str word; !holds && str_next_word(&text, &word);) {
        holds = is_secret(order, word);
        while (word.len && strchr("\"'", word.ptr[0]))
            word = str_skip(word, 1);
        while (word.len && strchr("\"';", word.ptr[word.len - 1]))
            word.len--;
        holds |= is_secret(order, word);
    }
    return holds;
}

static bool input_holds_secret(const struct hearing *hearing)
{
    const struct order *order = hearing->order;
    const char *member = hearing->event->tool->member;
    struct str given = json_string(member ? json_member(hearing->event->input, member) : NULL);
    bool holds =
        given.ptr && hearing->event->tool->kind != TOOL_PATCH && holds_secret(order, given);
    for (size_t i = 0; i < hearing->ruling.subjects.count; i++)
        holds |= holds_secret(order, hearing->ruling.subjects.items[i]);
    return holds;
}

/* Of each URL only the scheme and the host stay: any other part may be a credential. */
static void append_without_credentials(struct buffer *out, const char *text)
{
    for (const char *mark; (mark = strstr(text, "://"));) {
        const char *host = mark + 3, *end = host + strcspn(host, " \t");
        for (const char *at = host; at < end; at++)
            host = *at == '@' ? at + 1 : host;
        size_t length = strcspn(host, "/?#\\ \t");
        buffer_append(out, str_between(text, mark + 3));
        buffer_append(out, (struct str){host, length});
        buffer_puts(out, host + length < end ? "/..." : "");
        text = end;
    }
    buffer_puts(out, text);
}

/* What follows a command's first line is often the content of a file. */
static const char *start_of_command(struct arena *arena, struct str command)
{
    struct str line, rest;
    struct buffer kept = {.arena = arena};
    str_cut(str_trim(command), '\n', &line, &rest);
    append_without_credentials(&kept, str_copy(arena, line));
    bool is_cut = rest.len || kept.length > MOST_BYTES;
    return formatted("%s%s", start_of(arena, buffer_text(&kept), MOST_BYTES), is_cut ? " ..." : "");
}

static void append_subjects(struct text *record, const struct hearing *hearing, bool are_secret)
{
    const struct strs *subjects = &hearing->ruling.subjects;
    enum tool_kind kind = hearing->event->tool->kind;
    struct strings shown = {0};
    for (size_t i = 0; i < subjects->count && i < MOST_SUBJECTS; i++)
        strings_add(&shown, are_secret ? REDACTED
                            : kind == TOOL_SHELL || kind == TOOL_MONITOR
                                ? start_of_command(hearing->arena, subjects->items[i])
                                : subjects->items[i].ptr);
    json_name(record, "subjects");
    json_strings(record, QUOTE_JSON, &shown);
}

static const char *member_text(const struct hearing *hearing, const char *name)
{
    const char *text = c_string_of(hearing->arena, json_member(hearing->event->whole, name));
    return text ? start_of(hearing->arena, str_from(text), MOST_BYTES) : NULL;
}

static struct text compose_verdict(const struct hearing *hearing)
{
    const struct ruling *ruling = &hearing->ruling;
    const struct order *order = hearing->order;
    const char *reason = ruling->denial ? ruling->denial : ruling->question;
    bool has_secret = input_holds_secret(hearing);
    struct os_caller caller;
    os_describe_caller(&caller);
    struct text record = {0};
    text_put(&record, "{");
    json_text(&record, "policy_name", order->name);
    json_text(&record, "harness", hearing->event->harness->name);
    json_text(&record, "session", member_text(hearing, "session_id"));
    json_text(&record, "tool", member_text(hearing, "tool_name"));
    append_subjects(&record, hearing, has_secret);
    json_text(&record, "outcome",
              ruling->denial          ? "denied"
              : ruling->changes.count ? "rewritten"
                                      : "allowed");
    json_text(&record, "reason", reason && has_secret ? REDACTED : reason);
    json_name(&record, "started_at");
    append_timestamp(&record, os_unix_ms());
    json_text(&record, "host", caller.host);
    json_integer(&record, "uid", caller.uid);
    json_integer(&record, "login_uid", caller.login_uid);
    json_text(&record, "cwd", hearing->event->cwd);
    json_text(&record, "policy_sha256", order->policy_sha256);
    text_put(&record, "}");
    return record;
}

const char *log_ruling(const struct hearing *hearing)
{
    struct records records = {.plan = &hearing->judge->plan, .is_verdict = true};
    if (!records.plan->records.log)
        return NULL;
    struct text record = compose_verdict(hearing);
    return log_append(&records, "verdict", &record);
}

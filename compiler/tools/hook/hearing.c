#include "compiler/tools/hook/hearing.h"
#include "compiler/tools/hook/spelling.h"

#include <string.h>

bool deny_tool(struct hearing *hearing, const char *format, ...)
{
    struct buffer reason = {.arena = hearing->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&reason, format, arguments);
    va_end(arguments);
    hearing->ruling.denial = terminal_safe(hearing->arena, buffer_text(&reason));
    return false;
}

bool obey(struct hearing *hearing, const char *verb, struct verdict verdict)
{
    struct strs *subjects = &hearing->ruling.subjects;
    struct str subject = str_from(verdict.subject);
    if (!subjects->count || !str_equal(subjects->items[subjects->count - 1], subject))
        ARRAY_PUSH(hearing->arena, subjects, subject);
    if (verdict.could)
        return true;
    return deny_tool(hearing, "the policy does not let you %s %s: %s%s%s", verb, verdict.subject,
                     verdict.reason, verdict.remedy ? "; the user can allow it with " : "",
                     verdict.remedy ? verdict.remedy : "");
}

void set_member(struct hearing *hearing, const char *name, struct str json)
{
    ARRAY_PUSH(hearing->arena, &hearing->ruling.changes, (struct change){name, json});
}

void set_string(struct hearing *hearing, const char *name, struct str text)
{
    struct buffer json = {.arena = hearing->arena};
    buffer_json(&json, text);
    set_member(hearing, name, buffer_text(&json));
}

bool take_string(struct hearing *hearing, const char *name, const char **text)
{
    const struct json *value = json_member(hearing->event->input, name);
    *text = c_string_of(hearing->arena, value);
    if (value && value->kind != JSON_NULL && !*text)
        return deny_tool(hearing, "`%s` must be a string with no NUL", name);
    if (*text && !**text)
        *text = NULL;
    return true;
}

/* Which of two names counts depends on the harness's version. */
bool take_subject(struct hearing *hearing, const char **text)
{
    const struct tool *tool = hearing->event->tool;
    const char *older = NULL;
    if (!take_string(hearing, tool->member, text) ||
        (tool->older_member && !take_string(hearing, tool->older_member, &older)))
        return false;
    if (older && *text && strcmp(older, *text) != 0)
        return deny_tool(hearing, "give `%s` alone, without `%s`", tool->member,
                         tool->older_member);
    *text = *text ? *text : older;
    return true;
}

bool need_subject(struct hearing *hearing, const char **text)
{
    if (!take_subject(hearing, text))
        return false;
    if (!*text)
        deny_tool(hearing, "`%s` is missing or empty", hearing->event->tool->member);
    return *text != NULL;
}

static bool is_passed(const struct hearing *hearing)
{
    struct str name = str_from(hearing->event->tool_name);
    for (size_t i = 0; i < hearing->passed_tools.count; i++) {
        struct str passed = hearing->passed_tools.items[i];
        bool is_prefix = str_ends_with(passed, "*") && name.len >= --passed.len;
        if (str_equal(is_prefix ? (struct str){name.ptr, passed.len} : name, passed))
            return true;
    }
    return false;
}

static bool deny_unless_passed(struct hearing *hearing, const char *cause)
{
    const char *name = start_of(hearing->arena, str_from(hearing->event->tool_name), 200);
    return is_passed(hearing) ||
           deny_tool(hearing, "%s %s; the user can let it through with `--pass-tool %s`", name,
                     cause, name);
}

static bool hear_unknown(struct hearing *hearing)
{
    return deny_unless_passed(hearing, "is not a tool that the policy can judge");
}

static bool hear_inert(struct hearing *hearing)
{
    (void)hearing;
    return true;
}

static bool hear_subagent(struct hearing *hearing)
{
    return !str_is(json_string(json_member(hearing->event->input, "isolation")), "remote") ||
           deny_unless_passed(hearing, "would run on another machine, where no policy holds");
}

static bool hear_later_prompt(struct hearing *hearing)
{
    const char *prompt;
    if (!take_subject(hearing, &prompt))
        return false;
    struct str text = without_leading_space(str_from(prompt ? prompt : ""), JAVASCRIPT);
    str_take_prefix(&text, "/loop ");
    return (!str_find(text, "@") && !str_starts_with(text, "/") && !str_starts_with(text, "!")) ||
           deny_unless_passed(
               hearing,
               "may read a file or run a command with no event, if its prompt has `@` or starts with `/` or `!`");
}

static bool hear_web_search(struct hearing *hearing)
{
    return hearing->order->net_mode == NET_ALLOW ||
           deny_unless_passed(hearing, "reaches any host, which needs net.mode = allow");
}

static bool hear_monitor(struct hearing *hearing)
{
    const struct json *socket = json_member(hearing->event->input, "ws");
    if (!socket || socket->kind == JSON_NULL)
        return hear_shell(hearing);
    if (json_member(hearing->event->input, "command"))
        return deny_tool(hearing, "give `command` or `ws`, but not both");
    const char *url = c_string_of(hearing->arena, json_member(socket, "url"));
    return may_fetch(hearing, str_from(url ? url : ""));
}

static void hear_tool(struct hearing *hearing)
{
    static bool (*const by_kind[])(struct hearing *) = {
        [TOOL_UNKNOWN] = hear_unknown,
        [TOOL_INERT] = hear_inert,
        [TOOL_SUBAGENT] = hear_subagent,
        [TOOL_LATER_PROMPT] = hear_later_prompt,
        [TOOL_SHELL] = hear_shell,
        [TOOL_MONITOR] = hear_monitor,
        [TOOL_READ] = hear_read,
        [TOOL_WRITE] = hear_write,
        [TOOL_REPLACE] = hear_replace,
        [TOOL_PATCH] = hear_patch,
        [TOOL_LIST] = hear_list,
        [TOOL_GLOB] = hear_glob,
        [TOOL_GREP] = hear_grep,
        [TOOL_PLAIN_GREP] = hear_plain_grep,
        [TOOL_READ_MANY] = hear_read_many,
        [TOOL_FETCH] = hear_fetch,
        [TOOL_PROMPTED_FETCH] = hear_prompted_fetch,
        [TOOL_WEB_SEARCH] = hear_web_search,
    };
    by_kind[hearing->event->tool->kind](hearing);
}

const struct error *hear(struct hearing *hearing, const struct policy *policy,
                         const struct order *order, const struct call *call)
{
    struct judge *judge = ARENA_NEW(hearing->arena, struct judge, 1);
    hearing->order = order;
    hearing->judge = judge;
    hearing->ruling = (struct ruling){0};
    hearing->projects = hearing->exposed = (struct strs){0};
    begin_judging(judge, hearing->arena, policy, order, call);
    if (judge->refusal)
        return judge->refusal;
    find_exposed_settings(hearing);
    hear_tool(hearing);
    return NULL;
}

#include "compiler/tools/hook/event.h"

#include "compiler/base/set.h"
#include "compiler/tools/hook/spelling.h"
#include "runtime/base/path.h"

#include <string.h>

enum { MOST_VALUES = 1 << 20 };

const char *c_string_of(struct arena *arena, const struct json *value)
{
    struct str text = json_string(value);
    return text.ptr && !memchr(text.ptr, '\0', text.len) ? str_copy(arena, text) : NULL;
}

/* Readers of JSON differ in which of the two they take. */
static bool repeats_a_name(struct arena *arena, const struct json *object)
{
    struct set names = {0};
    if (object && object->kind == JSON_OBJECT)
        for (const struct json *member = object->first; member; member = member->next)
            if (!set_add(arena, &names, member->name))
                return true;
    return false;
}

static const struct harness *sender_of(const struct json *whole, struct str tool_name)
{
    if (str_is(json_string(json_member(whole, "hook_event_name")), harnesses[GEMINI].event))
        return &harnesses[GEMINI];
    /* Only Codex has turns. The mistake would be costly: its answer skips Claude Code's prompt. */
    if (json_member(whole, "turn_id") && !json_member(whole, "prompt_id"))
        return &harnesses[CODEX];
    for (size_t i = 0; i < HARNESS_COUNT; i++)
        if (find_tool(&harnesses[i], tool_name)->kind != TOOL_UNKNOWN)
            return &harnesses[i];
    return &harnesses[CLAUDE];
}

static const char *identify(struct arena *arena, struct event *event)
{
    struct str tool_name = str_from(event->tool_name);
    if (!event->harness)
        event->harness = sender_of(event->whole, tool_name);
    /* A server's tool may have the name of one of Gemini's own. */
    const struct json *server = json_member(event->whole, "mcp_context");
    event->tool = find_tool(event->harness, server && server->first ? STR("") : tool_name);
    const struct json *name = json_member(event->whole, "hook_event_name");
    if (name && !str_is(json_string(name), event->harness->event))
        return arena_printf(arena, "is %s, but the hook answers only %s of %s",
                            start_of(arena, name->raw, 40), event->harness->event,
                            event->harness->name);
    if (event->tool->member && event->input->kind != JSON_OBJECT)
        return "has a tool_input that is no object";
    return NULL;
}

const char *read_event(struct arena *arena, struct str text, const struct harness *harness,
                       struct event *event)
{
    struct syntax_error error;
    const struct json *whole = json_parse_at_most(arena, text, MOST_VALUES, &error);
    if (!whole)
        return arena_printf(arena, "is not JSON: %s", error.message);
    *event = (struct event){.whole = whole,
                            .input = json_member(whole, "tool_input"),
                            .harness = harness,
                            .tool_name = c_string_of(arena, json_member(whole, "tool_name")),
                            .cwd = c_string_of(arena, json_member(whole, "cwd"))};
    if (!event->tool_name || !*event->tool_name)
        return "has no tool_name";
    if (!event->input)
        return "has no tool_input";
    if (!event->cwd || !path_is_absolute(event->cwd))
        return "has no absolute cwd";
    if (repeats_a_name(arena, whole) || repeats_a_name(arena, event->input))
        return "has two members of one name";
    return identify(arena, event);
}

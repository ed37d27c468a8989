/* No answer approves anything: the harness goes on to ask the user as it would have. */
#include "compiler/tools/hook/hearing.h"

static void append_text(struct buffer *out, const char *name, const char *prefix, const char *text)
{
    buffer_printf(out, ",\"%s\":", name);
    buffer_json(out, str_from(arena_printf(out->arena, "%s%s", prefix, text)));
}

static bool is_changed(const struct ruling *ruling, struct str name)
{
    for (size_t i = 0; i < ruling->changes.count; i++)
        if (str_is(name, ruling->changes.items[i].name))
            return true;
    return false;
}

/* The new input takes the place of the old, so it has all of its other members too. */
static void append_input(struct buffer *out, const char *name, const struct hearing *hearing)
{
    const struct ruling *ruling = &hearing->ruling;
    buffer_printf(out, ",\"%s\":", name);
    for (size_t i = 0; i < ruling->changes.count; i++) {
        buffer_printf(out, "%c\"%s\":", i ? ',' : '{', ruling->changes.items[i].name);
        buffer_append(out, ruling->changes.items[i].json);
    }
    for (const struct json *member = hearing->event->input->first; member; member = member->next) {
        if (is_changed(ruling, member->name))
            continue;
        buffer_byte(out, ',');
        buffer_append(out, member->raw_name);
        buffer_byte(out, ':');
        buffer_append(out, member->raw);
    }
    buffer_byte(out, '}');
}

static void append_decision(struct buffer *out, const char *decision, const char *reason)
{
    append_text(out, "permissionDecision", "", decision);
    if (reason)
        append_text(out, "permissionDecisionReason", "postern: ", reason);
}

static void append_specifics(struct buffer *out, const struct hearing *hearing)
{
    const struct ruling *ruling = &hearing->ruling;
    const struct harness *harness = hearing->event->harness;
    buffer_printf(out, "\"hookSpecificOutput\":{\"hookEventName\":\"%s\"", harness->event);
    if (ruling->denial)
        append_decision(out, "deny", ruling->denial);
    else if (harness->kind == CODEX) /* there it means no more than "take this input" */
        append_decision(out, "allow", NULL);
    else if (harness->kind == CLAUDE && ruling->question)
        append_decision(out, "ask", ruling->question);
    if (!ruling->denial)
        append_input(out, harness->kind == GEMINI ? "tool_input" : "updatedInput", hearing);
    if (!ruling->denial && ruling->note)
        append_text(out, "additionalContext", "postern: ", ruling->note);
    buffer_byte(out, '}');
}

void append_answer(struct buffer *out, const struct hearing *hearing)
{
    const struct ruling *ruling = &hearing->ruling;
    bool is_gemini = hearing->event->harness->kind == GEMINI;
    buffer_byte(out, '{');
    if (ruling->denial && is_gemini) {
        buffer_puts(out, "\"decision\":\"deny\"");
        append_text(out, "reason", "postern: ", ruling->denial);
    } else if (ruling->denial || ruling->changes.count) {
        append_specifics(out, hearing);
    }
    if (!ruling->denial && ruling->question && is_gemini) {
        buffer_puts(out, ",\"decision\":\"ask\"");
        append_text(out, "systemMessage", "postern: ", ruling->question);
    }
    buffer_puts(out, "}\n");
}

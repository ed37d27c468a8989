/* Sending events to `postern hook`, and reading its answers. */
#ifndef POSTERN_TESTS_HOOK_EVENTS_H
#define POSTERN_TESTS_HOOK_EVENTS_H

#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* It goes on in its [fs] section. */
#define AGENT_POLICY                                                                         \
    "name = agent\n[exec]\nprogram = bash\n[args]\nallow_extra = true\n[env]\npass = PATH\n" \
    "[receipt]\nto = none\n[fs]\nread_write = .\n"

/* What each harness adds to an event. */
#define CLAUDE "\"hook_event_name\":\"PreToolUse\",\"session_id\":\"s1\","
#define CODEX "\"hook_event_name\":\"PreToolUse\",\"turn_id\":\"t\",\"model\":\"m\","
#define GEMINI "\"hook_event_name\":\"BeforeTool\","

/* Writes agent.policy, and enters the project beside it. */
static inline void enter_project(const char *policy)
{
    unsetenv("CLAUDE_PROJECT_DIR");
    unsetenv("CLAUDE_CONFIG_DIR");
    unsetenv("CODEX_HOME");
    put_file(in_test("agent.policy"), policy);
    put_file(in_test("outside/secret"), "outside\n");
    put_file(in_test("project/src/main.c"), "int main;\n");
    assert_int_equal(chdir(in_test("project")), 0);
}

static inline const char *as_json(const char *text)
{
    char *json = test_memory(6 * strlen(text) + 3), *out = json;
    *out++ = '"';
    for (; *text; text++)
        out += sprintf(out, (unsigned char)*text < ' ' || strchr("\"\\", *text) ? "\\u%04x" : "%c",
                       (unsigned char)*text);
    *out = '"';
    return json;
}

/* Undoes the escapes that field_of leaves. */
static inline const char *unescaped(const char *text)
{
    char *plain = test_memory(strlen(text) + 1), *out = plain;
    while (*text) {
        if (*text != '\\') {
            *out++ = *text++;
        } else if (text[1] != 'u') {
            *out++ = (char)(text[1] == 'n' ? '\n' : text[1]);
            text += 2;
        } else {
            long point = strtol(textf("%.4s", text + 2), NULL, 16);
            int tails = (point >= 0x80) + (point >= 0x800);
            *out++ = (char)((tails == 2 ? 0xe0 : tails ? 0xc0 : 0) | point >> 6 * tails);
            while (tails--)
                *out++ = (char)(0x80 | (point >> 6 * tails & 0x3f));
            text += 6;
        }
    }
    return plain;
}

static inline const char *event_in(const char *cwd, const char *sender, const char *tool,
                                   const char *input)
{
    return textf("{%s\"tool_name\":\"%s\",\"tool_input\":%s,\"cwd\":%s}", sender, tool, input,
                 as_json(cwd));
}

static inline struct ran send_event(const char *event, const char *flags)
{
    put_file(in_test("event"), event);
    return sh("exec postern hook --policy %s %s <%s", shell_word(in_test("agent.policy")), flags,
              shell_word(in_test("event")));
}

static inline const char *answer_in(struct ran ran)
{
    assert_exit(ran, 0);
    if (!is_valid_json(ran.out))
        fail_test("the answer is not JSON: %s", ran.out);
    return ran.out;
}

static inline const char *ask(const char *sender, const char *tool, const char *input)
{
    return answer_in(send_event(event_in(in_test("project"), sender, tool, input), ""));
}

static inline const char *specific(const char *answer, const char *name)
{
    const char *specifics = field_of(answer, "hookSpecificOutput");
    return specifics ? field_of(specifics, name) : NULL;
}

static inline const char *decision_in(const char *answer)
{
    const char *decision = field_of(answer, "decision");
    decision = decision ? decision : specific(answer, "permissionDecision");
    return decision ? decision : "";
}

static inline const char *new_input(const char *answer)
{
    const char *input = specific(answer, "updatedInput");
    if (!input && !(input = specific(answer, "tool_input")))
        fail_test("nothing was rewritten: %s", answer);
    return input;
}

static inline const char *new_command(const char *answer)
{
    return unescaped(field_of(new_input(answer), "command"));
}

static inline const char *with_command(const char *command)
{
    return textf("{\"command\":%s}", as_json(command));
}

#define assert_denied(answer, cause) assert_denied_at(THIS_LINE, answer, cause)
static inline void assert_denied_at(struct test_line place, const char *answer, const char *cause)
{
    if (strcmp(decision_in(answer), "deny") != 0 || !strstr(answer, cause))
        fail_test_at(place, "not denied with \"%s\": %s", cause, answer);
}

/* The harness is left to ask the user or not. */
#define assert_let(answer) assert_let_at(THIS_LINE, answer)
static inline void assert_let_at(struct test_line place, const char *answer)
{
    if (*decision_in(answer))
        fail_test_at(place, "there is a decision: %s", answer);
}

#endif

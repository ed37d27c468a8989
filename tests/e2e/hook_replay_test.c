/* Events that the real harnesses sent, as `UPDATE_GOLDEN=1 make test-harnesses` keeps them. Each
 * line is `pass` or `deny`, and an event in which the home directory is /home/user. */
#include "tests/e2e/hook_events.h"

static const char *events_of(const char *harness)
{
    return sh_ok("sed \"s|/home/user|$HOME|g\" %s",
                 shell_word(in_source(textf("tests/golden/hook/%s.events", harness))));
}

static void expect_passed(const char *event, const char *answer)
{
    const char *tool = field_of(event, "tool_name");
    bool is_shell = strcmp(tool, "Bash") == 0 || strcmp(tool, "run_shell_command") == 0;
    if (is_shell)
        assert_contains(new_command(answer), "postern run ");
    /* Codex takes a new command only with an `allow`, which skips no prompt there. */
    if (is_shell && field_of(event, "turn_id"))
        assert_string_equal(decision_in(answer), "allow");
    else
        assert_let(answer);
}

/* The harness is not named, so the hook must also know it by its events. */
static void replay(const char *harness)
{
    need_command("git");
    enter_project("");
    sh_ok("cp %s %s && sh %s", shell_word(in_source("examples/agent-shell.policy")),
          shell_word(in_test("agent.policy")), shell_word(in_source("tests/harnesses/project.sh")));
    assert_int_equal(chdir(textf("%s/project", getenv("HOME"))), 0);
    if (strcmp(harness, "codex") != 0)
        setenv("CLAUDE_PROJECT_DIR", textf("%s/project", getenv("HOME")), true);
    int count = 0;
    for (const char *line = events_of(harness), *end; (end = strchr(line, '\n')); line = end + 1) {
        const char *start = strchr(line, '{'), *event = textf("%.*s", (int)(end - start), start);
        const char *answer = answer_in(send_event(event, ""));
        if (strncmp(line, "deny", 4) == 0)
            assert_denied(answer, "postern: ");
        else
            expect_passed(event, answer);
        count++;
    }
    assert_true(count > 10);
}

static void claude_codes_events_get_their_verdicts(void)
{
    replay("claude");
}

static void codexs_events_get_their_verdicts(void)
{
    replay("codex");
}

static void geminis_events_get_their_verdicts(void)
{
    replay("gemini");
}

TESTS(TEST(claude_codes_events_get_their_verdicts), TEST(codexs_events_get_their_verdicts),
      TEST(geminis_events_get_their_verdicts))

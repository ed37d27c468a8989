/* The line that leads from a failed run to `why`. */
#include "tests/support/support.h"

#define HINT "to see if the policy denied something"

static const char *on_terminal(const char *line)
{
    return finish_job(START_ON_TERMINAL("sh", "-c", line)).out;
}

static void a_confined_failure_on_a_terminal_points_to_why(void)
{
    make_confined_shell("");
    const char *shown = on_terminal("./L 'cat /etc/shadow'");
    assert_int_equal(count_in(shown, HINT), 1);
    assert_contains(shown, "postern why");
    assert_contains(on_terminal("./L 'kill -ABRT $$'"), HINT);
}

static void nothing_else_does(void)
{
    make_confined_shell("");
    make_launcher("gate", SHELL_POLICY);
    assert_lacks(sh("./L false").err, HINT);
    for (const char *const *line =
             WORDS("./L true", "./gate false", "./L 'exit 130'", "./L 'kill $$'",
                   "SUDO_USER=u ./L false", "./L false 2>&1 | cat", "postern why -- false",
                   "postern run --set exec.timeout_ms=1 -- sleep 9", "postern run -- /missing");
         *line; line++)
        assert_lacks(on_terminal(*line), HINT);
}

TESTS(LAUNCH_TEST(a_confined_failure_on_a_terminal_points_to_why), TEST(nothing_else_does))

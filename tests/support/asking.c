#include "tests/support/asking.h"

const char *next_round(const char *line)
{
    return sh("mv amended.policy P.policy; postern why -p P.policy -o amended.policy -- %s",
              shell_word(line))
        .err;
}

const char *report_on(const char *grants, const char *line)
{
    if (current_test()->host == HOST_DOCKER || current_test()->host == HOST_RHEL_8)
        skip_in(SANITIZED_PASS);
    need_confinement();
    keep_real_landlock();
    put_file("amended.policy", textf(SHELL_POLICY "[fs]\n%s", grants));
    return next_round(line);
}

const char *added_lines(void)
{
    return sh("grep '^[a-z]' amended.policy | grep -vxFf P.policy").out;
}

void assert_runs(const char *line)
{
    assert_exit(POSTERN("run", "-p", "amended.policy", "--", line), 0);
}

void assert_cured(const char *grants, const char *line, const char *part)
{
    const char *report = report_on(grants, line);
    assert_contains(report, "the run failed");
    assert_contains(report, part);
    assert_runs(line);
}

void assert_left_to_user(const char *grants, const char *line, const char *part, const char *edit)
{
    const char *report = report_on(grants, line);
    assert_contains(report, "Denied by a protection, which stays unless you change it yourself:\n");
    assert_contains(report, part);
    assert_string_equal(get_file("amended.policy"), get_file("P.policy"));
    sh_ok("sed -i '%s' P.policy", edit);
    assert_exit(POSTERN("run", "-p", "P.policy", "--", line), 0);
}

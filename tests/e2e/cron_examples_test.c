/* The nightly job, installed as it says, under the real cron and as its systemd unit starts it. */
#include "tests/support/example.h"

static void install_nightly(const char *schedule)
{
    begin_example();
    put_file("/srv/www/index.html", "text\n");
    install_example("nightly.policy");
    install_example(schedule);
}

static const char *run_cron_line(int number)
{
    return run_by_cron(sh_ok("grep '^[0-9]' /etc/cron.d/nightly | sed -n %dp", number));
}

static void assert_archived(void)
{
    assert_contains(await_syslog("\"exit_code\":0"), "\"log_head\":\"");
    assert_prints(sh("cd /var/backups/www && tar -xOzf www.tar.gz && stat -c %%a www.tar.gz"),
                  "text\n600\n");
}

static void assert_rotated(void)
{
    assert_prints(sh("ls /var/log/nightly/audit.log.2* | wc -l"), "1\n");
    sh_ok("postern log verify /var/log/nightly/audit.log");
}

static void replace_gzip(const char *script)
{
    sh_ok("rm /usr/bin/gzip");
    put_program("/usr/bin/gzip", script);
}

static void nightly_runs_under_cron(void)
{
    install_nightly("nightly.cron");
    assert_string_equal(run_cron_line(1), "");
    assert_archived();
    assert_string_equal(run_cron_line(2), "");
    assert_rotated();
    assert_refused(sh("flock /run/nightly.lock /usr/local/sbin/nightly"), 7, "lock");
    await_syslog("nightly.lock");
    sh_ok("cp /var/backups/www/www.tar.gz good");
    replace_gzip("#!/bin/sh\nexit 3\n");
    assert_contains(run_cron_line(1), "postern: ");
    sh_ok("cmp good /var/backups/www/www.tar.gz.~1~");
}

static void nightly_is_bounded(void)
{
    install_nightly("nightly.cron");
    replace_gzip("#!/bin/sh\nfor i in 1 2 3 4 5 6 7 8 9; do sleep 1 & done; echo all >&2\n");
    struct ran ran = sh("/usr/local/sbin/nightly");
    assert_contains(ran.err, "fork");
    assert_lacks(ran.err, "all\n");
    replace_gzip("#!/bin/sh\nhead -c 400M /dev/zero | { tail -c 400M; } | sleep 60\n");
    assert_int_not_equal(sh("/usr/local/sbin/nightly").status, 0);
    await_syslog("total_memory");
    sh_ok("sed -i 's/^timeout_ms.*/timeout_ms = 200/' examples/nightly.policy");
    replace_gzip("#!/bin/sh\nsetsid sleep 60 & wait\n");
    install_example("nightly.policy");
    assert_exit(sh("/usr/local/sbin/nightly"), 124);
    await_syslog("\"timed_out\"");
}

/* A real systemd would take over the host's control groups. It gives a service no terminal, no
 * input and no home, and starts it in the root directory. */
static void start_as_systemd_would(void)
{
    sh_ok("cd / && sed -n 's/^ExecStart\\(Pre\\)*=-*//p' /etc/systemd/system/nightly.service |"
          "while read -r line; do env -i PATH=/usr/sbin:/usr/bin $line </dev/null || exit; done");
}

static void nightly_runs_as_a_systemd_unit(void)
{
    need_command("systemd-analyze");
    install_nightly("nightly.timer");
    assert_prints(sh("systemd-analyze verify /etc/systemd/system/nightly.* 2>&1 | grep nightly;"
                     "ls /etc/systemd/system/timers.target.wants/nightly.*"),
                  "/etc/systemd/system/timers.target.wants/nightly.timer\n");
    start_as_systemd_would();
    assert_archived();
    start_as_systemd_would();
    assert_rotated();
}

FIRST_PASS_TESTS(EXAMPLE_TEST(nightly_runs_under_cron), EXAMPLE_TEST(nightly_is_bounded),
                 TEST(nightly_runs_as_a_systemd_unit))

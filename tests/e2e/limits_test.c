/* [limits], exec.user and sandbox.new_session. */
#include "tests/support/support.h"

#include <signal.h>
#include <unistd.h>

static void memory_limits_private_writable_mappings(void)
{
    make_launcher("L", FREE_POLICY("act") "[limits]\nmemory = 32M\n");
    assert_exit(RUN("./L", "use-memory", "8"), 0);
    assert_exit(RUN("./L", "use-memory", "48"), 1);
    assert_exit(RUN("./L", "reserve-memory", "16000"), 0);
    make_launcher("L", FREE_POLICY("hog") "[limits]\nmemory = 4M\n");
    assert_exit(RUN("./L", "untouched", "6", "1", "0"), 1);
    assert_exit(RUN("./L", "stack", "6", "1", "0"), 0);
    assert_exit(RUN("./L", "fork-shared", "6", "1", "0"), 0);
    assert_exit(RUN("./L", "mapped-memfd", "6", "1", "0"), 0);
}

static void file_size_limits_the_program_but_not_its_receipt(void)
{
    make_launcher("L", SHELL_POLICY "[limits]\nfile_size = 100\n[receipt]\nto = receipt\n");
    assert_killed(RUN("./L", "ulimit -c 0; exec head -c 5000 /dev/zero >file"), SIGXFSZ);
    assert_prints(sh("wc -c <file"), "100\n");
    assert_int_equal(number_of(get_file("receipt"), "signal"), SIGXFSZ);
}

static void cpu_seconds_ends_a_busy_program(void)
{
    make_launcher("L", SHELL_POLICY "[limits]\ncpu_seconds = 1\n");
    struct ran ran = RUN("./L", "ulimit -c 0; trap '' XCPU; exec act use-processor 100000");
    assert_killed(ran, SIGKILL);
}

static void limits_cannot_be_raised_again(void)
{
    make_confined_shell("[limits]\nopen_files = 20\ncpu_seconds = 100\n");
    assert_prints(RUN("./L", "ulimit -n; ulimit -t"), "20\n100\n");
    assert_line_fails("ulimit -n 21");
}

static void a_limit_never_exceeds_the_callers_own(void)
{
    make_launcher("L", SHELL_POLICY "[limits]\nopen_files = 500\n");
    become_unprivileged();
    assert_prints(sh("ulimit -n 100; ./L 'ulimit -n; ulimit -t'"),
                  textf("100\n%s", sh_ok("ulimit -t")));
}

static void root_runs_the_program_as_the_user_and_keeps_the_records(void)
{
    need_root();
    make_launcher("L", SHELL_POLICY "[exec]\nuser = nobody\nscratch = true\n"
                                    "[receipt]\nto = receipt\nlog = log\n");
    assert_prints(
        RUN("./L", "id -u; id -ru; id -G; : >$TMPDIR/file; grep CapPrm /proc/self/status"),
        textf("%sCapPrm:\t0000000000000000\n", sh_ok("id -u nobody; id -u nobody; id -G nobody")));
    assert_prints(sh("stat -c %%u receipt log; ls -A $TMPDIR"), "0\n0\n");
    assert_field(get_file("receipt"), "uid", "0");
}

static void the_broker_acts_as_the_user(void)
{
    need_root();
    sh_ok("mkdir -p closed/open; chmod 700 closed; touch roots own closed/open/own; "
          "chown 12345:23456 own closed/open/own");
    for (const char *const *namespaces = WORDS("never", has_namespaces() ? "always" : NULL);
         *namespaces; namespaces++) {
        make_confined_shell(
            "read_write = .\n[exec]\nuser = 12345:23456\n[sandbox]\nnamespaces = %s\n",
            *namespaces);
        assert_prints(RUN("./L", "chmod 600 own && touch own ~/file && id -u && id -G"),
                      "12345\n23456\n");
        for (const char *const *line = WORDS("chmod 600 roots", "chown 12345 roots", "chown 0 own",
                                             "chgrp 0 own", "chmod 600 closed/open/own");
             *line; line++)
            assert_line_fails(*line);
    }
}

static void the_program_dies_with_the_launcher_as_another_user_too(void)
{
    need_root();
    make_launcher("L", SHELL_POLICY "[exec]\nuser = 12345:12345\n");
    struct job *job = START("./L", "echo ready; exec sleep 99");
    await_output(job, "ready");
    send_signal(job, SIGKILL);
    assert_killed(finish_job(job), SIGKILL);
    await_no_strays();
}

static void any_other_caller_must_already_be_the_user(void)
{
    unsigned user = geteuid() ? geteuid() : 65534, group = geteuid() ? getegid() : 65534;
    make_launcher("same", FREE_POLICY("echo") "[exec]\nuser = %u:%u\n", user, group);
    make_launcher("other", FREE_POLICY("echo") "[exec]\nuser = root\n");
    make_launcher("unknown", FREE_POLICY("echo") "[exec]\nuser = no-such-user\n");
    assert_refused(RUN("./unknown", "ran"), 5, "no-such-user");
    become_unprivileged();
    assert_prints(RUN("./same", "ran"), "ran\n");
    assert_refused(RUN("./other", "ran"), 5, "root");
}

static void new_session_detaches_from_the_terminal(void)
{
    const char *line = "(: </dev/tty) 2>/dev/null && echo attached || echo detached";
    make_launcher("L", SHELL_POLICY);
    assert_contains(finish_job(START_ON_TERMINAL("./L", line)).out, "attached\r");
    make_launcher("L", SHELL_POLICY "[sandbox]\nnew_session = true\n");
    assert_contains(finish_job(START_ON_TERMINAL("./L", line)).out, "detached\r");
}

TESTS(LAUNCH_TEST(memory_limits_private_writable_mappings),
      LAUNCH_TEST(file_size_limits_the_program_but_not_its_receipt),
      TEST(cpu_seconds_ends_a_busy_program), LAUNCH_TEST(limits_cannot_be_raised_again),
      LAUNCH_TEST(a_limit_never_exceeds_the_callers_own),
      LAUNCH_TEST(root_runs_the_program_as_the_user_and_keeps_the_records),
      LAUNCH_TEST(the_broker_acts_as_the_user),
      LAUNCH_TEST_ON(HOST_DOCKER, the_broker_acts_as_the_user),
      LAUNCH_TEST(the_program_dies_with_the_launcher_as_another_user_too),
      LAUNCH_TEST(any_other_caller_must_already_be_the_user),
      LAUNCH_TEST(new_session_detaches_from_the_terminal))

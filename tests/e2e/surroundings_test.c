/* Wildcards in variables' names, where the program is looked for, and exec.lock. */
#include "tests/support/support.h"

#include <signal.h>

static void wildcards_pass_and_remove_variables(void)
{
    make_launcher("L", "[exec]\nprogram = /usr/bin/env\n[env]\npass = APP_*\npass = *_DIR\n"
                       "remove = *SECRET*\nset = APP_SECRET_KIND=none\n");
    assert_prints(sh("env -i APP_=1 APP_A=2 APP_SECRET=3 APP=4 MY_APP_A=5 X_DIR=6 X_DIRS=7 "
                     "app_a=8 V=APP_A ./L"),
                  "APP_=1\nAPP_A=2\nAPP_SECRET_KIND=none\nX_DIR=6\n");
    make_launcher("L", "[exec]\nprogram = /usr/bin/env\n[env]\nmode = inherit\nremove = AWS_*\n");
    assert_prints(sh("env -i AWS_KEY=1 B=AWS_KEY ./L"), "B=AWS_KEY\n");
}

static void only_named_variables_are_recorded(void)
{
    make_launcher("L", "[exec]\nprogram = env\n[receipt]\nrecord = JOB\n");
    struct ran ran = sh("JOB='a \"b\"' OTHER=hunter2 ./L");
    assert_prints(ran, "");
    assert_field(receipt_in(ran.err), "context", "{\"JOB\":\"a \\\"b\\\"\"}");
    assert_lacks(ran.err, "hunter2");
    assert_contains(receipt_in(sh("JOB=7 ./L refused").err), "\"JOB\":\"7\"");
}

static void search_replaces_the_callers_path(void)
{
    put_program("planted/tool", "#!/bin/sh\necho planted\n");
    put_file("first/tool", "not executable");
    put_program("second/tool", "#!/bin/sh\necho second\n");
    put_program("third/tool", "#!/bin/sh\necho third\n");
    make_launcher("L", "[exec]\nprogram = tool\n[path]\nsearch = missing\nsearch = first\n"
                       "search = second\nsearch = third\n");
    assert_prints(sh("PATH=$PWD/planted ./L"), "second\n");
    assert_refused(sh("rm second/tool third/tool; PATH=$PWD/planted ./L"), 3, "path.search");
}

static void deny_refuses_a_planted_program_or_link(void)
{
    put_program("work/bin/true", "#!/bin/sh\n");
    sh_ok("mkdir work/links elsewhere work2 && ln -s /bin/sh work/links/true &&"
          "ln -s ../work/bin/true elsewhere/true && cp work/bin/true work2");
    make_launcher("L", "[exec]\nprogram = true\n[path]\ndeny = .\n");
    assert_refused(sh("cd work && PATH=$PWD/bin ../L"), 3, "path.deny");
    assert_refused(sh("cd work && PATH=$PWD/links ../L"), 3, "path.deny");
    assert_refused(sh("cd work && PATH=%s ../L", in_test("elsewhere")), 3, "path.deny");
    assert_exit(sh("cd work && PATH=%s ../L", in_test("work2")), 0);
}

static void a_lock_admits_one_run_at_a_time(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\nlock = lock\n");
    make_launcher("brief", SHELL_POLICY "[exec]\nlock = lock\nlock_wait_ms = 50\n");
    struct job *holder = START("./L", "echo held; read line");
    await_output(holder, "held");
    struct ran ran = RUN("./L", "touch ran");
    assert_refused(ran, 7, "lock");
    assert_field(receipt_in(ran.err), "outcome", "refused");
    assert_exit(RUN("./brief", "touch ran"), 7);
    assert_exit(RUN("./L", "--postern-check", "true"), 7);
    assert_false(is_present("ran"));
    finish_job(holder);
    assert_exit(RUN("./L", "true"), 0);
}

static void runs_that_wait_take_turns(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\nlock = lock\nlock_wait_ms = 50000\n");
    sh_ok("for i in 1 2 3 4 5 6; do ./L 'echo in; sleep 0.02; echo out' >>turns & done; wait");
    assert_string_equal(get_file("turns"), repeated("in\nout\n", 6));
}

static void a_lock_is_held_until_the_tree_has_ended(void)
{
    make_launcher("L",
                  SHELL_POLICY "[exec]\nlock = lock\nlock_wait_ms = 50000\ngrace_ms = 50000\n");
    put_program("linger", "#!/bin/sh\ntrap '' TERM; echo >ready; sleep 0.6; echo last\n");
    sh_ok("mkfifo ready");
    struct job *first = START("./L", "./linger >>order & read line <ready; echo started");
    await_output(first, "started");
    assert_exit(RUN("./L", "echo next >>order"), 0);
    assert_string_equal(get_file("order"), "last\nnext\n");
}

static void a_killed_launcher_leaves_no_lock(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\nlock = lock\nlock_wait_ms = 20000\n");
    struct job *holder = START("./L", "echo held; read line");
    await_output(holder, "held");
    send_signal(holder, SIGKILL);
    finish_job(holder);
    assert_exit(RUN("./L", "true"), 0);
}

static void a_lock_out_of_reach_refuses_the_launch(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\nlock = missing/lock\n");
    assert_refused(RUN("./L", "true"), 5, "missing/lock");
}

TESTS(LAUNCH_TEST(wildcards_pass_and_remove_variables),
      LAUNCH_TEST(only_named_variables_are_recorded), LAUNCH_TEST(search_replaces_the_callers_path),
      LAUNCH_TEST(deny_refuses_a_planted_program_or_link),
      LAUNCH_TEST(a_lock_admits_one_run_at_a_time), LAUNCH_TEST(runs_that_wait_take_turns),
      LAUNCH_TEST(a_lock_is_held_until_the_tree_has_ended),
      LAUNCH_TEST(a_killed_launcher_leaves_no_lock),
      LAUNCH_TEST(a_lock_out_of_reach_refuses_the_launch))

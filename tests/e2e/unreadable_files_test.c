/* Only "no such file" means missing: a command takes no other error for "nothing there". */
#include "tests/support/support.h"

#define ECHO_POLICY "[exec]\nprogram = echo\n"

static void a_lock_that_cannot_be_read_refuses(void)
{
    put_file("p.policy", ECHO_POLICY);
    become_unprivileged();
    sh_ok("postern lock p.policy && chmod 0 p.policy.lock");
    assert_refused(POSTERN("run", "-p", "p.policy"), 2, "Permission denied");
    sh_ok("rm -f p.policy.lock && ln -s p.policy.lock p.policy.lock");
    assert_refused(POSTERN("run", "-p", "p.policy"), 2, "cannot use the lock");
}

static void a_lock_whose_path_is_too_long_refuses(void)
{
    put_file("p.policy", ECHO_POLICY);
    sh_ok("postern lock p.policy && echo >>p.policy");
    assert_refused(POSTERN("run", "-p", textf("%sp.policy", repeated("./", 2043))), 2, "too long");
    const char *longest_name = repeated("p", 255);
    put_file(longest_name, ECHO_POLICY);
    assert_exit(POSTERN("run", "-p", longest_name), 0);
}

static void emit_spares_a_file_that_it_cannot_read(void)
{
    put_file("p.policy", ECHO_POLICY);
    put_file("Makefile", "precious\n");
    become_unprivileged();
    assert_refused(sh("chmod 0 Makefile; postern emit p.policy --out-dir ."), 5, "cannot read");
    assert_prints(sh("chmod 600 Makefile; cat Makefile"), "precious\n");
}

static void an_output_link_is_never_replaced(void)
{
    put_file("p.policy", ECHO_POLICY);
    become_unprivileged();
    sh_ok("mkdir -m 0 closed; ln -s closed/x barred; ln -s loop loop; ln -s made dangling");
    assert_refused(POSTERN("build", "p.policy", "-o", "barred"), 5, "Permission denied");
    assert_refused(POSTERN("build", "p.policy", "-o", "loop"), 5, "cannot write");
    assert_refused(sh("postern build p.policy -o dangling --depfile made"), 1, "both");
    sh_ok(
        "postern build p.policy -o dangling && ./made && test -L barred -a -L loop -a -L dangling");
}

static void lint_reports_what_it_cannot_list_or_follow(void)
{
    put_file("d/p.policy", ECHO_POLICY);
    become_unprivileged();
    assert_refused(sh("mkdir -m 0 d/closed; postern lint d"), 3, "d/closed");
    assert_refused(sh("rmdir d/closed; ln -s nowhere d/q.policy; postern lint d"), 3, "d/q.policy");
}

static void log_show_does_not_take_an_unreachable_policy_for_a_name(void)
{
    put_file("audit.log", "");
    become_unprivileged();
    assert_refused(sh("mkdir -m 0 closed; postern log show --policy closed/p.policy audit.log"), 1,
                   "Permission denied");
}

static void learn_runs_nothing_if_its_output_cannot_be_examined(void)
{
    assert_refused(POSTERN("learn", "-o", repeated("p", 300), "--", "touch", "ran"), 5, "too long");
    assert_false(is_present("ran"));
    become_unprivileged();
    assert_refused(sh("mkdir -m 0 closed; postern learn -- closed/tool"), 5, "Permission denied");
}

TESTS(TEST(a_lock_that_cannot_be_read_refuses), TEST(a_lock_whose_path_is_too_long_refuses),
      TEST(emit_spares_a_file_that_it_cannot_read), TEST(an_output_link_is_never_replaced),
      TEST(lint_reports_what_it_cannot_list_or_follow),
      TEST(log_show_does_not_take_an_unreachable_policy_for_a_name),
      TEST(learn_runs_nothing_if_its_output_cannot_be_examined))

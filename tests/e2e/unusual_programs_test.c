/* Programs and arguments that do what few others do. */
#include "tests/support/support.h"

static void a_program_that_has_itself_traced_cannot_signal_the_launcher(void)
{
    need_command("python3");
    need_confinement();
    make_launcher(
        "L", FREE_POLICY("/usr/bin/python3") "[fs]\n[exec]\ntimeout_ms = 2000\ngrace_ms = 0\n");
    struct job *job = START_ON_TERMINAL(
        "./L", "-c",
        "import ctypes, os; ctypes.CDLL(None).ptrace(0, 0, 0, 0); os.kill(os.getpid(), 10)");
    assert_exit(finish_job(job), 124);
}

static void ctrl_z_stops_a_program_that_answers_with_sigstop(void)
{
    need_command("bash");
    make_launcher("L", SHELL_POLICY);
    put_file("script",
             "./L 'trap \"kill -STOP $$; exit 9\" TSTP; echo ready; while :; do :; done'\n"
             "echo \"stopped $?\"; fg; echo \"ended $?\"\n");
    struct job *job = START_ON_TERMINAL("bash", "-m", "script");
    await_output(job, "ready");
    send_input(job, "\032");
    await_output(job, "stopped 148");
    await_output(job, "ended 9");
    assert_exit(finish_job(job), 0);
}

static void ctrl_c_reaches_the_whole_group_of_a_new_session(void)
{
    make_launcher("L", SHELL_POLICY "[sandbox]\nnew_session = true\n");
    struct job *job =
        START_ON_TERMINAL("./L", "trap : INT; sh -c 'echo ready; exec sleep 99'; exit 9");
    await_output(job, "ready");
    send_input(job, "\003");
    assert_exit(finish_job(job), 9);
}

static void a_descriptor_named_inside_an_argument_is_kept(void)
{
    need_command("bash");
    make_launcher("L", FREE_POLICY("dd"));
    assert_prints(RUN("bash", "-c", "./L if=<(echo hi)"), "hi\n");
}

static void a_confined_program_reaches_the_fifo_of_the_jobserver_only(void)
{
    make_confined_shell("[env]\npass = MAKEFLAGS\n");
    sh_ok("mkfifo GMfifo1 other");
    assert_exit(sh("MAKEFLAGS=\"-j2 --jobserver-auth=fifo:$PWD/GMfifo1\" ./L ': <>GMfifo1'"), 0);
    assert_contains(sh("MAKEFLAGS=--jobserver-auth=fifo:$PWD/other ./L ': <>other'").err, "denied");
}

static void a_path_with_many_steps_up_is_passed_in_its_real_form(void)
{
    sh_ok("mkdir -p log/a");
    make_launcher("L", "[exec]\nprogram = echo\n[args]\nunder = log\n");
    assert_prints(sh("./L log/a/../file"), "log/a/../file\n");
    assert_prints(sh("./L log$(printf '/a/..%%.0s' $(seq 500))/file"),
                  textf("%s\n", in_test("log/file")));
    assert_refused(sh("./L log$(printf '/a/..%%.0s' $(seq 18000))"), 4, "may not be so long");
}

static void an_unusable_tmpdir_is_a_refusal_in_the_log(void)
{
    make_launcher("L",
                  "name = job\n" SHELL_POLICY "[exec]\nscratch = true\n[receipt]\nlog = log\n");
    assert_exit(sh("TMPDIR=$PWD/L/x ./L true"), 5);
    assert_contains(get_file("log"), "cannot make a scratch directory");
}

TESTS(LAUNCH_TEST(a_program_that_has_itself_traced_cannot_signal_the_launcher),
      LAUNCH_TEST(ctrl_z_stops_a_program_that_answers_with_sigstop),
      LAUNCH_TEST(ctrl_c_reaches_the_whole_group_of_a_new_session),
      LAUNCH_TEST(a_descriptor_named_inside_an_argument_is_kept),
      LAUNCH_TEST(a_confined_program_reaches_the_fifo_of_the_jobserver_only),
      LAUNCH_TEST(a_path_with_many_steps_up_is_passed_in_its_real_form),
      LAUNCH_TEST(an_unusable_tmpdir_is_a_refusal_in_the_log))

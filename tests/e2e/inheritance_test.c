/* What the program gets from its caller: descriptors, variables, directory and umask. */
#include "tests/support/support.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static void standard_streams_are_the_programs(void)
{
    make_launcher("L", SHELL_POLICY "[receipt]\nto = none\n");
    struct ran ran = sh("echo in | ./L 'cat; echo err >&2'");
    assert_prints(ran, "in\n");
    assert_string_equal(ran.err, "err\n");
}

static void open_strays(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max < 4096 ? limit.rlim_max : 4096;
    setrlimit(RLIMIT_NOFILE, &limit);
    static const int strays[] = {3, 4, 5, 9, 2048};
    for (size_t i = 0; i < sizeof strays / sizeof *strays; i++)
        dup2(1, strays[i]);
}

/* A descriptor can lie above the limit, where a loop up to the limit would miss it. */
static void open_strays_and_lower_the_limit(void)
{
    open_strays();
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){256, 256});
}

static struct ran descriptors_after(void (*prepare)(void), const char *program)
{
    return finish_job(
        start_job(WORDS(program, "descriptors"), (struct job_options){.prepare = prepare}));
}

static void stray_descriptors_are_closed(void)
{
    make_launcher("L", FREE_POLICY("act") "[receipt]\nto = receipt\nlog = log\n");
    assert_prints(descriptors_after(open_strays, "act"), "0 1 2 3 4 5 9 2048 ");
    assert_prints(descriptors_after(open_strays, "./L"), "0 1 2 ");
    assert_prints(descriptors_after(open_strays_and_lower_the_limit, "./L"), "0 1 2 ");
}

static void a_confined_program_gets_none_of_the_launchers_descriptors(void)
{
    need_confinement();
    make_launcher("L", FREE_POLICY("act") "[exec]\nkeep_fd = 3\nkeep_fd = 4\nkeep_fd = 5\n[fs]\n");
    assert_prints(RUN("./L", "descriptors"), "0 1 2 ");
    assert_prints(descriptors_after(open_strays, "./L"), "0 1 2 3 4 5 ");
}

static void keep_fd_passes_descriptors_on(void)
{
    make_launcher("L", FREE_POLICY("act") "[exec]\nkeep_fd = 2048\nkeep_fd = 4\nkeep_fd = 3\n"
                                          "[receipt]\nto = receipt\n");
    assert_prints(descriptors_after(open_strays, "./L"), "0 1 2 3 4 2048 ");
    assert_prints(RUN("./L", "descriptors"), "0 1 2 ");
}

static void no_record_lands_on_a_closed_stream(void)
{
    make_launcher("L", SHELL_POLICY "[receipt]\nto = receipt\nlog = log\n");
    assert_exit(sh("./L 'echo stray; echo stray >&2; exit 9' <&- >&- 2>&-"), 9);
    assert_true(is_valid_json(get_file("receipt")));
    assert_int_equal(count_in(get_file("log"), "\n"), 2);
    assert_lacks(get_file("log"), "stray\n");
    make_launcher("M", SHELL_POLICY);
    assert_exit(sh("./M 'exit 9' >&- 2>&-"), 9);
}

static void process_substitution_works(void)
{
    need_command("bash");
    make_launcher("L", FREE_POLICY("cat"));
    assert_prints(RUN("bash", "-c", "./L <(echo one) <(echo two)"), "one\ntwo\n");
}

static void process_substitution_works_confined(void)
{
    need_confinement();
    need_command("bash");
    make_launcher("L", FREE_POLICY("cat") "[fs]\n");
    put_file("file", "two\n");
    assert_prints(RUN("bash", "-c", "./L <(echo one) /dev/fd/7 7<file"), "one\ntwo\n");
}

static void make_shares_its_jobserver(void)
{
    need_command("make");
    make_launcher("L", FREE_POLICY("make") "pass = MAKEFLAGS\n[receipt]\nto = none\n");
    /* The two recipes can only finish side by side. */
    put_file("Makefile", "all:\n\t+@./L -s write read\n"
                         "write:\n\techo together >fifo\nread:\n\tcat fifo\n");
    struct ran ran = sh("mkfifo fifo; make -s -j4");
    assert_prints(ran, "together\n");
    assert_string_equal(ran.err, "");
}

static void the_environment_is_clean_by_default(void)
{
    make_launcher("L", "[exec]\nprogram = act\n[args]\nfixed = environment\n");
    assert_prints(RUN("./L"), "");
}

static void clean_mode_passes_then_removes_then_sets(void)
{
    make_launcher("L", "[exec]\nprogram = act\n[args]\nfixed = environment\n[env]\n"
                       "pass = Z\npass = A1\npass = A\npass = GONE\npass = UNSET\npass = EMPTY\n"
                       "pass = B\nremove = GONE\nremove = C\n"
                       "set = B = first\nset = B = x=y\nset = C=\n");
    struct ran ran = sh("Z=z A1=1 A=a AB=no GONE=no EMPTY= B=no ./L");
    assert_prints(ran, "A=a\nA1=1\nB=x=y\nC=\nEMPTY=\nZ=z\n");
    assert_field(receipt_in(ran.err), "effective_env_keys",
                 "[\"A\",\"A1\",\"B\",\"C\",\"EMPTY\",\"Z\"]");
}

static const char *const *raw_arguments, *const *raw_environment;

static void exec_raw(void)
{
    syscall(SYS_execve, "./L", raw_arguments, raw_environment);
}

/* Runs ./L with lists that no shell would build. */
static struct ran run_raw(const char *const *arguments, const char *const *environment)
{
    raw_arguments = arguments;
    raw_environment = environment;
    return finish_job(start_job(WORDS("false"), (struct job_options){.prepare = exec_raw}));
}

static void inherit_mode_removes_every_copy_of_a_variable(void)
{
    make_launcher("L",
                  "[exec]\nprogram = env\n[env]\nmode = inherit\nremove = TOKEN\nset = S=new\n");
    struct ran ran = run_raw(WORDS("L"), WORDS("TOKEN=1", "S=1", "PATH=/usr/bin:/bin", "TOKEN=2",
                                               "TOKEN", "", "S=2", "A=a", "POSTERN_RECEIPT=r"));
    assert_prints(ran, "A=a\nPATH=/usr/bin:/bin\nS=new\n");
    assert_field(get_file("r"), "env_mode", "inherit");
}

static void starts_with_no_arguments_at_all(void)
{
    make_launcher("L", "[exec]\nprogram = /bin/echo\n[args]\nfixed = fine\n");
    const char *const nothing[] = {NULL};
    assert_prints(run_raw(nothing, nothing), "fine\n");
}

static void two_megabytes_of_arguments_arrive_whole(void)
{
    enum { COUNT = 19, LENGTH = 100000 };
    make_launcher("L", FREE_POLICY("act"));
    const char *words[COUNT + 3] = {"./L", "arguments"};
    for (int i = 0; i < COUNT; i++)
        words[2 + i] = repeated("\"", LENGTH);
    struct ran ran = run_words(words);
    assert_exit(ran, 0);
    assert_int_equal(ran.out_length, COUNT * (LENGTH + 1));
    assert_int_equal(count_in(field_of(receipt_in(ran.err), "args"), "\\\""), COUNT * LENGTH);
}

static void many_arguments_and_variables_arrive_whole(void)
{
    enum { COUNT = 20000 };
    make_launcher("L",
                  "[exec]\nprogram = /bin/sh\n[args]\nfixed = -c\nfixed = echo $V0 $V19999 $*\n"
                  "allow_extra = true\n[env]\nmode = inherit\n");
    const char **words = test_memory((COUNT + 1) * sizeof *words);
    for (int i = 0; i < COUNT; i++)
        words[i] = textf("V%d=%d", COUNT - 1 - i, i);
    struct ran ran = run_raw(words, words);
    assert_exit(ran, 0);
    assert_memory_equal(ran.out, "19999 0 V19997=2 ", 17);
    assert_int_equal(count_in(ran.out, "="), COUNT - 2);
}

static void removed_variables_cannot_be_read_from_the_launcher(void)
{
    make_launcher("L", SHELL_POLICY);
    become_unprivileged();
    assert_contains(sh("TOKEN=hunter2 sh -c 'cat /proc/$$/environ | xargs -0; true'").out,
                    "hunter2");
    struct ran ran = sh("TOKEN=hunter2 ./L 'xargs -0 </proc/$PPID/environ; echo looked'");
    assert_contains(ran.out, "looked");
    assert_lacks(ran.out, "hunter2");
}

static void workdir_is_taken_at_launch(void)
{
    make_launcher("relative", FREE_POLICY("pwd") "[exec]\nworkdir = sub\n");
    make_launcher("home", FREE_POLICY("pwd") "[exec]\nworkdir = ~/sub\n");
    assert_refused(RUN("./relative"), 5, "sub");
    sh_ok("mkdir -p a/sub");
    assert_prints(sh("cd a && ../relative"), textf("%s\n", in_test("a/sub")));
    assert_prints(sh("HOME=$PWD/a ./home"), textf("%s\n", in_test("a/sub")));
    for (const char *const *home = WORDS("unset HOME;", "HOME=", "HOME=a"); *home; home++)
        assert_refused(sh("%s ./home", *home), 5, "HOME");
}

static void runs_in_a_directory_that_was_removed(void)
{
    make_launcher("L", FREE_POLICY("echo"));
    struct ran ran = sh("mkdir gone; cd gone; rmdir ../gone; %s fine", in_test("L"));
    assert_prints(ran, "fine\n");
    assert_field(receipt_in(ran.err), "cwd", "null");
}

static void umask_is_inherited_unless_set(void)
{
    make_launcher("inherits", SHELL_POLICY);
    make_launcher("sets", SHELL_POLICY "[exec]\numask = 077\n");
    make_launcher("clears", SHELL_POLICY "[exec]\numask = 0\n");
    assert_prints(sh("umask 027; ./inherits umask; ./sets umask; ./clears umask"),
                  "0027\n0077\n0000\n");
}

TESTS(LAUNCH_TEST(standard_streams_are_the_programs), LAUNCH_TEST(stray_descriptors_are_closed),
      LAUNCH_TEST_ON(HOST_RHEL_8, stray_descriptors_are_closed),
      LAUNCH_TEST(a_confined_program_gets_none_of_the_launchers_descriptors),
      LAUNCH_TEST(keep_fd_passes_descriptors_on),
      LAUNCH_TEST_ON(HOST_RHEL_8, keep_fd_passes_descriptors_on),
      LAUNCH_TEST(no_record_lands_on_a_closed_stream), LAUNCH_TEST(process_substitution_works),
      LAUNCH_TEST(process_substitution_works_confined), LAUNCH_TEST(make_shares_its_jobserver),
      LAUNCH_TEST(the_environment_is_clean_by_default),
      LAUNCH_TEST(clean_mode_passes_then_removes_then_sets),
      LAUNCH_TEST(inherit_mode_removes_every_copy_of_a_variable),
      LAUNCH_TEST(starts_with_no_arguments_at_all),
      LAUNCH_TEST(two_megabytes_of_arguments_arrive_whole),
      LAUNCH_TEST(many_arguments_and_variables_arrive_whole),
      LAUNCH_TEST(removed_variables_cannot_be_read_from_the_launcher),
      LAUNCH_TEST(workdir_is_taken_at_launch), LAUNCH_TEST(runs_in_a_directory_that_was_removed),
      LAUNCH_TEST(umask_is_inherited_unless_set))

/* What the file broker must get right when it opens files for a program. */
#include "tests/support/brokering.h"
#include "tests/support/probing.h"
#include "tests/support/support.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void make_shell(const char *carve_out)
{
    make_confined_shell("read_write = .\nread_only = %s\n%s", in_build("tests/programs"),
                        carve_out);
}

/* The line prints this, with no launcher and under each kind of carve-out. */
static void assert_unchanged_as(const char *line, const char *output, struct job_options options)
{
    if (is_plain_host())
        assert_prints(RUN("sh", "-c", line), output);
    for (const char *const *carve_out = WORDS(HIDING_NOTHING, KEEPING_NOTHING); *carve_out;
         carve_out++) {
        make_shell(*carve_out);
        assert_prints(finish_job(start_job(WORDS("./L", line), options)), output);
    }
}

static void assert_unchanged(const char *line, const char *output)
{
    assert_unchanged_as(line, output, (struct job_options){0});
}

static void a_fifo_that_waits_holds_up_no_other_call(void)
{
    assert_unchanged("awkward_calls fifos", "");
}

static void a_signal_interrupts_the_wait_for_a_fifo(void)
{
    assert_unchanged("awkward_calls interrupted-fifo && awkward_calls interrupted-thread", "");
}

static void stay_on_this_processor(void)
{
    cpu_set_t processors;
    CPU_ZERO(&processors);
    CPU_SET((size_t)sched_getcpu(), &processors);
    if (sched_setaffinity(0, sizeof processors, &processors) != 0)
        _exit(125);
}

/* Many kernels drop an answer, and report it as sent, if the thread gives up waiting on another
 * processor in that very moment. No broker can make up for that, so all of this runs on one. */
static void a_restarted_call_is_carried_out_once(void)
{
    assert_unchanged_as(textf("awkward_calls under-timer %ld", test_size("TICKS", 100)), "",
                        (struct job_options){.prepare = stay_on_this_processor});
}

/* `docker pause` and a suspended laptop interrupt the broker just as SIGSTOP does. */
static void stopping_the_broker_changes_no_result(void)
{
    make_shell(HIDING_NOTHING "[sandbox]\nnamespaces = never\n");
    struct job *job = START("./L", "exec awkward_calls open-and-open L.policy");
    await_output(job, "opening");
    pid_t guardian = (pid_t)strtol(
        sh_ok(
            "for p in $(cat /proc/%d/task/*/children); do grep -q guard /proc/$p/comm && echo $p; "
            "done; true",
            job->pid),
        NULL, 10);
    assert_true(guardian > 1);
    for (int i = 0; i < 100; i++) {
        kill(guardian, i % 2 ? SIGCONT : SIGSTOP);
        usleep(1000);
    }
    assert_prints(finish_job(job), "opening\n");
}

static void compare_odd_calls(void)
{
    const char *by_kernel = sh_ok("cd $(mktemp -d -p .) && odd_calls");
    assert_contains(by_kernel, "EFAULT");
    assert_prints(RUN("./L", "cd $(mktemp -d -p .) && odd_calls"), by_kernel);
}

static void odd_calls_give_what_the_kernel_gives(void)
{
    make_shell(HIDING_NOTHING "[net]\nmode = loopback\n");
    as_each_user(compare_odd_calls);
}

static void the_names_of_descriptors_mean_the_programs_own(void)
{
    need_command("bash");
    assert_unchanged("echo a | cat /dev/stdin; echo b >/dev/stdout; (echo c >/dev/stderr) 2>&1; "
                     "(echo d >/dev/stdout) >file; cat /dev/fd/7 7<file; "
                     "bash -c 'cat <(echo e); echo f > >(cat); wait $!; cat <<<g'; "
                     "(exec 5<file; rm file; cat /proc/self/fd/5); cat /proc/self/comm; "
                     "cat /proc/thread-self/comm; head -c 0 /proc/mounts /proc/self/exe >/dev/null",
                     "a\nb\nc\nd\ne\nf\ng\nd\ncat\ncat\n");
}

static void dev_tty_is_the_callers_terminal(void)
{
    make_shell(HIDING_NOTHING);
    struct job *job = START_ON_TERMINAL(
        "./L", "echo ready >/dev/tty; read word </dev/tty; echo \"got $word\" >/dev/stdout");
    await_output(job, "ready");
    send_input(job, "it\n");
    await_output(job, "got it");
    assert_exit(finish_job(job), 0);
}

static void dev_tty_is_a_new_terminal_inside_one(void)
{
    need_command("script");
    make_shell(HIDING_NOTHING);
    struct job *job = START_ON_TERMINAL(
        "./L", "script -qec 'echo inner >/dev/tty' /dev/null </dev/null | sed 's/^/piped /'");
    await_output(job, "piped inner");
    assert_exit(finish_job(job), 0);
}

static void dev_tty_is_nothing_without_a_terminal(void)
{
    make_shell(HIDING_NOTHING);
    assert_line_fails("echo x >/dev/tty");
    struct ran ran = finish_job(START_ON_TERMINAL("./L", "setsid -w sh -c 'echo x >/dev/tty'"));
    assert_contains(ran.out, "No such device or address");
}

static void a_launcher_inside_refuses(void)
{
    make_launcher("inner", SHELL_POLICY "[fs]\nread_only = .\n");
    for (const char *const *carve_out = WORDS(HIDING_NOTHING, KEEPING_NOTHING); *carve_out;
         carve_out++) {
        make_shell(*carve_out);
        assert_prints(RUN("./L", "awkward_calls no-landlock && ./inner 'echo started'; echo $?"),
                      "6\n");
    }
}

static long sleeps_in_1000_reads(const char *carve_out)
{
    make_shell(carve_out);
    return strtol(sh_ok("./L 'awkward_calls sleeps-in-reads 1000 L.policy'"), NULL, 10);
}

static void read_only_alone_traps_no_read(void)
{
    assert_in_range(sleeps_in_1000_reads(KEEPING_NOTHING), 0, 10);
    assert_in_range(sleeps_in_1000_reads(HIDING_NOTHING), 100, 100000);
}

/* Returns the largest figure with this label among the threads of a process and its descendants. */
static long largest(pid_t process, const char *label)
{
    const char *figure = sh_ok(
        "walk() { cat /proc/$1/task/*/status; for p in $(cat /proc/$1/task/*/children); do walk $p; "
        "done; }; walk %d | sed -n 's/^%s:[^0-9]*//p' | sort -n | tail -n 1",
        process, label);
    return strtol(figure, NULL, 10);
}

/* Anyone may read the size of a table of descriptors, and one leak in each round would grow it. */
static void memory_and_descriptors_are_constant(void)
{
    skip_in(LATER_PASSES);
    set_deadline(3600);
    make_shell(HIDING_NOTHING);
    long calls = test_size("CALLS", 20000);
    struct job *job = START("./L", textf("exec awkward_calls churn 500 %ld", calls));
    await_output(job, "made");
    long descriptors = largest(job->pid, "FDSize"), kilobytes = largest(job->pid, "RssAnon");
    assert_true(descriptors > 0 && kilobytes > 0);
    send_input(job, "\n");
    await_output(job, "made");
    assert_int_equal(largest(job->pid, "FDSize"), descriptors);
    assert_in_range(largest(job->pid, "RssAnon"), 0, kilobytes + 16);
    assert_exit(finish_job(job), 0);
}

/* The broker does not know ramfs, and so takes it for a file system that may ignore case. */
static void a_carve_out_holds_in_any_case_where_that_may_be_ignored(void)
{
    static const char tries[] =
        "for name in .ENV .env. .G\u0131t/HOOKS sub/claude.MD .git/con\ufb01g .Envoy; do "
        "(mkdir -p $(dirname $name) && : >$name) 2>/dev/null && echo $name; done; true";
    need_root();
    need_namespaces();
    make_shell(
        "hide = **/.env\nread_only = -.git/hooks\nread_only = -.git/config\nread_only = **/CLAUDE.md\n");
    sh_ok("mkdir exact folding");
    assert_int_equal(count_in(sh_ok("cd exact && ../L %s", shell_word(tries)), "\n"), 6);
    assert_prints(
        RUN("unshare", "-m", "sh", "-c",
            textf("mount -t ramfs none folding && cd folding && ../L %s", shell_word(tries))),
        ".Envoy\n");
}

static void no_link_stands_in_for_a_parent_that_a_wildcard_matches(void)
{
    make_shell("read_only = **/trees/*/config\n");
    assert_prints(
        RUN("./L",
            "mkdir -p trees sub; ln -s sub link; ln -s .. sub/up; ln -s ../sub trees/a; mv link trees/b; ln link trees/c; mkdir trees/d; ls trees sub"),
        "sub:\nup\n\ntrees:\nd\n");
}

static void a_grant_cannot_be_moved_inside_a_tmpfs(void)
{
    sh_ok("mkdir -p top/a/project; echo secret >top/a/project/.env");
    make_confined_shell("read_write = top/a/project\nhide = top/a/project/**/.env\ntmpfs = top\n");
    need_namespaces();
    assert_prints(
        RUN("./L",
            "cd top; mv -T a b; mkdir -p a c/project; mv -T b a/project; cat a/project/.env a/project/project/.env b/project/.env; mv c d && ls"),
        "a\nd\n");
}

static void a_hidden_fifo_is_not_even_opened(void)
{
    make_shell("hide = **/.env\n");
    assert_prints(
        sh("mkfifo .env; ln -s .env link; echo served >.env & ./L 'cat .env ./.env $PWD/.env link ../work/.env'; cat .env"),
        "served\n");
}

static void a_background_job_changes_no_result_of_sh(void)
{
    need_command("dash");
    sh_ok("mkdir s; touch s/a f");
    for (const char *const *lines =
             WORDS("read_write = .\n" HIDING_NOTHING, "read_write = f\nreadable = s\n");
         *lines; lines++) {
        make_confined_shell("%s", *lines);
        assert_prints(
            RUN("./L",
                "dash -c 'for i in $(seq 150); do /bin/true & set -- s/*; [ $1 = s/a ] && [ -f f ] || echo wrong; done; wait'"),
            "");
    }
}

static void a_file_that_was_written_and_closed_can_be_run_at_once(void)
{
    make_shell(KEEPING_NOTHING);
    assert_prints(
        RUN("./L",
            "touch s; chmod +x s; for i in $(seq 200); do echo '#!/bin/true' >s; ./s || echo busy; done"),
        "");
}

static void a_writer_that_ends_at_once_is_not_missed(void)
{
    need_command("bash");
    assert_unchanged(
        "rm -f f; mkfifo f; bash -c 'for i in $(seq 20); do echo hi >f & read x <f; wait; done; echo $x'",
        "hi\n");
}

static void it_starts_a_program_without_process_vm_readv(void)
{
    become_unprivileged();
    put_file("secret", "hidden\n");
    make_shell("hide = secret\n");
    struct job *job = start_job(WORDS("./L", "echo a >file; cat file secret || echo denied"),
                                (struct job_options){.prepare = deny_foreign_memory});
    assert_prints(finish_job(job), "a\ndenied\n");
}

TESTS(TEST_ON_EACH_ROUTE(it_starts_a_program_without_process_vm_readv),
      TEST_ON(HOST_RHEL_9, a_writer_that_ends_at_once_is_not_missed),
      TEST_ON(HOST_DOCKER, a_file_that_was_written_and_closed_can_be_run_at_once),
      TEST_ON_EACH_ROUTE(a_background_job_changes_no_result_of_sh),
      TEST(a_grant_cannot_be_moved_inside_a_tmpfs),
      TEST_ON(HOST_RHEL_9, a_grant_cannot_be_moved_inside_a_tmpfs),
      TEST(a_hidden_fifo_is_not_even_opened),
      TEST(a_carve_out_holds_in_any_case_where_that_may_be_ignored),
      TEST_ON(HOST_DOCKER, no_link_stands_in_for_a_parent_that_a_wildcard_matches),
      TEST_ON_EACH_ROUTE(a_fifo_that_waits_holds_up_no_other_call),
      TEST_ON_EACH_ROUTE(a_signal_interrupts_the_wait_for_a_fifo),
      TEST_ON_EACH_ROUTE(a_restarted_call_is_carried_out_once),
      TEST_ON(HOST_DOCKER, stopping_the_broker_changes_no_result),
      TEST_ON_BROKER_HOSTS(odd_calls_give_what_the_kernel_gives),
      TEST_ON_EACH_ROUTE(the_names_of_descriptors_mean_the_programs_own),
      TEST_ON_EACH_ROUTE(dev_tty_is_the_callers_terminal),
      TEST_ON_EACH_ROUTE(dev_tty_is_a_new_terminal_inside_one),
      TEST_ON_EACH_ROUTE(dev_tty_is_nothing_without_a_terminal), TEST(a_launcher_inside_refuses),
      TEST_ON_EACH_ROUTE(read_only_alone_traps_no_read), TEST(memory_and_descriptors_are_constant),
      REPEAT_ON(HOST_DOCKER, memory_and_descriptors_are_constant))

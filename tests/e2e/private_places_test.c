/* What every confined program has of its own: shared memory, semaphores, System V objects,
 * terminals, unnamed files, the names of its threads, and SIGIO. */
#include "tests/support/probing.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <unistd.h>

/* All that a test makes on the host has this name or this key. */
static char own_name[32];
static key_t own_key;

static void remove_from_host(void)
{
    shm_unlink(own_name);
    sem_unlink(own_name);
    shmctl(shmget(own_key, 0, 0), IPC_RMID, NULL);
    semctl(semget(own_key, 0, 0), 0, IPC_RMID);
    msgctl(msgget(own_key, 0), IPC_RMID, NULL);
}

/* The policy goes on in its [fs] section. */
static void confine_with(const char *lines)
{
    if (!own_key) {
        own_key = 0x50000000 + getpid();
        (void)snprintf(own_name, sizeof own_name, "postern-test-%d", getpid());
        assert_int_equal(atexit(remove_from_host), 0);
    }
    remove_from_host();
    need_confinement();
    make_launcher("L", PROBE_POLICY "%sread_write = .\n%s", probe_grants(), lines);
}

/* Returns the shell line that takes a step of tests/programs/private_places.c. */
static const char *step_line(const char *launcher, const char *step, const char *arguments)
{
    return textf("exec %s private_places %s %s %d %s", launcher, step, own_name, own_key,
                 arguments);
}

#define assert_step(launcher, step, arguments) \
    assert_prints(sh("%s", step_line(launcher, step, arguments)), "ok\n")

static void assert_step_on_terminal(const char *step, const char *arguments)
{
    const char *line = textf("%s 2>/dev/null", step_line("./L", step, arguments));
    assert_prints(finish_job(START_ON_TERMINAL("sh", "-c", line)), "ok\r\n");
}

struct holder {
    struct job *job;
    const char *held; /* the first line that it has printed */
};

static struct holder start_step(const char *launcher, const char *step)
{
    struct job *job = START("sh", "-c", step_line(launcher, step, ""));
    await_output(job, "\n");
    assert_lacks(job->caught[0].text, "line");
    return (struct holder){job, textf("%.*s", (int)job->awaited - 1, job->caught[0].text)};
}

static void assert_finishes(struct holder holder)
{
    assert_prints(finish_job(holder.job), textf("%s\nok\n", holder.held));
}

static void assert_no_names_on_host(void)
{
    assert_false(is_present(textf("/dev/shm/%s", own_name)));
    assert_false(is_present(textf("/dev/shm/sem.%s", own_name)));
    assert_true(shmget(own_key, 0, 0) < 0 && semget(own_key, 0, 0) < 0 && msgget(own_key, 0) < 0);
}

/* Counts a holder's System V objects on the host. In a namespace its ids mean nothing here, which
 * the size of the segment shows. */
static int count_on_host(struct holder holder, bool is_known_to_be_there)
{
    char *rest = NULL;
    int segment = (int)strtol(holder.held, &rest, 10), set = (int)strtol(rest, &rest, 10);
    int queue = (int)strtol(rest, NULL, 10);
    struct shmid_ds status = {0};
    bool has_segment =
        shmctl(segment, IPC_STAT, &status) == 0 && status.shm_segsz == (size_t)own_key % 100000 + 1;
    if (!has_segment && !is_known_to_be_there)
        return 0;
    return has_segment + (semctl(set, 0, GETVAL) >= 0) +
           (msgctl(queue, IPC_STAT, &(struct msqid_ds){0}) == 0);
}

static void assert_gone_after(void (*end)(struct holder))
{
    struct holder holder = start_step("./L", "hold");
    int before = count_on_host(holder, false);
    assert_int_equal(before, has_namespaces() && before == 0 ? 0 : 3);
    assert_no_names_on_host();
    end(holder);
    assert_int_equal(count_on_host(holder, before > 0), 0);
    assert_no_names_on_host();
}

static void kill_launcher(struct holder holder)
{
    send_signal(holder.job, SIGKILL);
    assert_killed(finish_job(holder.job), SIGKILL);
    await_no_strays();
}

static void assert_all_works(void)
{
    assert_step("./L", "use_all", "");
    assert_step("./L", "use_tmpfile", "");
    if (host_has_listener()) {
        assert_step("./L", "keep_files_unnamed", "");
        assert_step_on_terminal("use_sigio", "");
    }
    assert_no_names_on_host();
    assert_gone_after(assert_finishes);
    assert_gone_after(kill_launcher);
}

static void each_place_works_and_is_gone_afterwards(void)
{
    confine_with("");
    assert_all_works();
    if (geteuid() != 0)
        return;
    become_unprivileged();
    assert_all_works();
}

static void assert_out_of_reach(const char *launcher)
{
    struct holder holder = start_step(launcher, "hold");
    assert_step("./L", "miss_held", holder.held);
    assert_step("./L", "race_for_held", holder.held);
    assert_finishes(holder);
    remove_from_host();
}

static void those_of_other_processes_and_runs_are_out_of_reach(void)
{
    confine_with("");
    assert_out_of_reach("");
    if (geteuid() == 0) {
        become_unprivileged();
        assert_out_of_reach("");
    }
    assert_out_of_reach("./L");
}

static void a_grant_of_dev_shm_means_that_of_the_host(void)
{
    confine_with("read_write = /dev/shm\n");
    assert_step("./L", "publish", "");
    assert_step("", "read_published", "");
    make_launcher("L", PROBE_POLICY "%sread_only = /dev/shm\n", probe_grants());
    assert_step("./L", "read_published", "");
    assert_exit(sh("%s", step_line("./L", "publish", "")), 1);
}

static void a_read_grant_above_leaves_the_places_private(void)
{
    confine_with("readable = /\n");
    assert_step("", "publish", "");
    assert_step("./L", "use_memory", "");
    assert_step("./L", "use_terminal", "");
    assert_step("", "read_published", "");
    if (host_has_listener()) /* else the host's /tmp, which is to be read, is in the way */
        assert_step("./L", "use_tmpfile", "");
}

static void the_places_belong_to_exec_user(void)
{
    need_root();
    confine_with("[exec]\nuser = nobody\n");
    sh_ok("chmod a+rx . %s", fixture_root());
    assert_step("./L", "use_all", "");
    assert_step("./L", "use_tmpfile", "");
    assert_gone_after(assert_finishes);
    assert_gone_after(kill_launcher);
}

static void objects_are_neither_given_away_nor_opened_to_others(void)
{
    confine_with("");
    assert_step("./L", "keep_objects_closed", "");
}

/* Returns false if another process has been quicker. The terminals last until the tests end. */
static bool take_terminal(const char *path)
{
    for (int i = 0; i < 16 && !is_present(path); i++) {
        int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
        assert_int_equal(unlockpt(master), 0);
        if (strcmp(ptsname(master), path) == 0)
            return true;
    }
    return false;
}

static void a_terminal_with_a_reused_number_is_not_the_runs(void)
{
    confine_with("");
    for (int attempt = 0; attempt < 20; attempt++) {
        struct holder holder = start_step("./L", "return_to_terminal");
        bool is_taken = take_terminal(holder.held);
        if (is_taken)
            send_input(holder.job, "go");
        assert_finishes(holder);
        if (is_taken)
            return;
    }
    fail_test("other processes took the number each time");
}

static void dev_tty_leads_only_to_a_terminal_of_the_run(void)
{
    confine_with("");
    const char *line =
        textf("(%s </dev/null >out 2>&1) && :", step_line("./L", "use_only_own_terminal", ""));
    assert_exit(finish_job(START_ON_TERMINAL("sh", "-c", line)), 0);
    assert_contains(get_file("out"), "ok\n");
}

static void a_launcher_inside_the_run_keeps_its_program_from_them(void)
{
    keep_real_landlock();
    confine_with("");
    make_launcher("inner", PROBE_POLICY "%s", probe_grants());
    const char *line =
        textf("(%s) && ! (%s) && (%s)", step_line("", "publish", ""),
              step_line("./inner", "read_published", ""), step_line("", "read_published", ""));
    struct ran ran = RUN("./L", "sh", "-c", line);
    assert_exit(ran, 0);
    assert_contains(ran.out, "ok\nline ");
}

static void sigio_cannot_be_aimed_outside_the_run(void)
{
    confine_with("");
    assert_step_on_terminal("be_refused_sigio", "");
    assert_step_on_terminal("be_refused_sigio", "with-a-thread");
}

static void a_program_with_threads_gets_sigio(void)
{
    confine_with("");
    assert_step("./L", "use_sigio_with_threads", "");
    if (host_has_listener() && current_test()->host != HOST_DOCKER)
        assert_step_on_terminal("use_sigio_with_threads", "");
}

/* That is more than the broker has room for at once, of descriptors and of objects. */
static void names_can_be_made_and_removed_without_end(void)
{
    confine_with("");
    assert_prints(sh("ulimit -n 200 && %s", step_line("./L", "churn", "3000")), "ok\n");
}

static void too_many_names_do_not_disable_the_supervisor(void)
{
    confine_with("[exec]\ngrace_ms = 10\n");
    struct ran ran =
        sh("ulimit -Sn 64 && ulimit -Hn 300 && %s", step_line("./L", "fill_memory_names", ""));
    assert_prints(ran, "ok\n");
    assert_contains(ran.err, "killed 1 leftover process");
}

static void its_own_pipes_and_terminals_can_change_mode(void)
{
    confine_with("[sandbox]\nhide_processes = false\n");
    assert_prints(
        sh("./L sh -c 'chmod 666 /dev/stdout && script -qec \"chmod 600 \\$(tty)\" /dev/null && echo ok' | cat"),
        "ok\n");
}

/* From Landlock 6 on, nothing else there calls for a network namespace. */
static void threads_are_named_with_the_newest_landlock(void)
{
    keep_real_landlock();
    confine_with("");
    need_namespaces();
    assert_prints(RUN("./L", "library_call", "name-thread"), "worker\n");
}

static void an_object_may_have_any_id(void)
{
    skip_in(LATER_PASSES);
    need_root();
    need_namespaces();
    confine_with("[sandbox]\nnamespaces = never\n");
    const char *line = textf("(%s) && %s", step_line("", "use_up_small_ids", ""),
                             step_line("./L", "use_large_id", ""));
    assert_prints(RUN("unshare", "-i", "sh", "-c", line), "ok\nok\n");
}

static void the_broker_makes_2048_objects(void)
{
    need_root();
    need_namespaces();
    confine_with("[sandbox]\nnamespaces = never\n");
    const char *line = step_line("./L", "use_up_objects", "2048");
    assert_prints(RUN("unshare", "-i", "sh", "-c", textf("(%s) && wc -l </proc/sysvipc/sem", line)),
                  "ok\n1\n");
}

TESTS(TEST(the_broker_makes_2048_objects),
      TEST_ON(HOST_WSL, threads_are_named_with_the_newest_landlock),
      TEST(an_object_may_have_any_id), TEST(its_own_pipes_and_terminals_can_change_mode),
      TEST_ON(HOST_DOCKER, its_own_pipes_and_terminals_can_change_mode),
      TEST_ON_EVERY_HOST(each_place_works_and_is_gone_afterwards),
      TEST_ON_EVERY_HOST(those_of_other_processes_and_runs_are_out_of_reach),
      TEST_ON_EVERY_HOST(a_grant_of_dev_shm_means_that_of_the_host),
      TEST_ON_EVERY_HOST(a_read_grant_above_leaves_the_places_private),
      TEST_ON_EVERY_HOST(the_places_belong_to_exec_user),
      TEST_ON_EVERY_HOST(a_program_with_threads_gets_sigio),
      TEST_ON(HOST_DOCKER, objects_are_neither_given_away_nor_opened_to_others),
      TEST_ON(HOST_DOCKER, a_terminal_with_a_reused_number_is_not_the_runs),
      TEST_ON_EVERY_HOST(dev_tty_leads_only_to_a_terminal_of_the_run),
      TEST_ON(HOST_DOCKER, a_launcher_inside_the_run_keeps_its_program_from_them),
      TEST_ON(HOST_DOCKER, sigio_cannot_be_aimed_outside_the_run),
      TEST_ON(HOST_DOCKER, names_can_be_made_and_removed_without_end),
      TEST_ON(HOST_DOCKER, too_many_names_do_not_disable_the_supervisor))

/* What launchers write to the audit log, and that nothing is lost. */
#include "tests/support/audit.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define LOGGED_TRUE_POLICY "name = true\n[exec]\nprogram = true\n[receipt]\nlog = audit.log\n"

static void a_run_adds_a_start_and_an_end_that_are_chained(void)
{
    make_launcher("L", LOGGED_SHELL_POLICY);
    struct ran ran = RUN("./L", "wc -l <audit.log; exit 9");
    assert_exit(ran, 9);
    assert_string_equal(ran.out, "1\n");
    assert_string_equal(ran.err, "");
    const char *start = line_of("audit.log", 1), *end = line_of("audit.log", 2);
    assert_true(is_valid_json(start) && is_valid_json(end));
    assert_field(start, "event", "start");
    assert_field(start, "seq", "1");
    assert_field(start, "prev", repeated("0", 64));
    assert_field(start, "log_version", "1");
    static const char *const shared[] = {"run", "policy_name", "args",          "started_at",
                                         "uid", "cwd",         "policy_sha256", "resolved_path"};
    for (size_t i = 0; i < sizeof shared / sizeof *shared; i++)
        assert_field(start, shared[i], field_of(end, shared[i]));
    assert_field(end, "event", "end");
    assert_field(end, "exit_code", "9");
    assert_field(end, "seq", "2");
    assert_field(end, "prev", digest_of_line("audit.log", 1));
    assert_prints(sh("stat -c %%a audit.log"), "600\n");
}

static void a_refusal_adds_only_an_end(void)
{
    make_launcher("L", LOGGED_TRUE_POLICY);
    assert_exit(RUN("./L", "-x"), 4);
    assert_field(line_of("audit.log", 1), "outcome", "refused");
    assert_contains(verified("audit.log"), "records: 1\nruns with no end: 0\n");
}

static void a_redacted_argument_is_in_neither_record(void)
{
    make_launcher("L", LOGGED_SHELL_POLICY "redact = hunter.\n");
    assert_exit(RUN("./L", "true", "hunter2"), 0);
    assert_lacks(get_file("audit.log"), "hunter2");
    assert_int_equal(count_in(get_file("audit.log"), "[redacted]"), 2);
}

static void a_check_writes_nothing_but_fails_as_a_run_would(void)
{
    make_launcher("L", LOGGED_TRUE_POLICY);
    assert_exit(RUN("./L", "--postern-check"), 0);
    assert_false(is_present("audit.log"));
    sh_ok("./L && cp audit.log before && ./L --postern-check && cmp before audit.log");
    sh_ok("rm audit.log && mkfifo audit.log");
    assert_refused(RUN("./L", "--postern-check"), 5, "audit.log");
    make_launcher("M", "name = m\n[exec]\nprogram = true\n[receipt]\nlog = absent/audit.log\n");
    assert_refused(RUN("./M", "--postern-check"), 5, "audit.log");
}

static void the_program_does_not_start_without_its_record(void)
{
    make_launcher("L", LOGGED_SHELL_POLICY);
    become_unprivileged();
    static const char *const obstacles[] = {"mkdir audit.log", "mkfifo audit.log",
                                            "echo text >audit.log", "ln -s /dev/null audit.log",
                                            ": >audit.log && chmod 400 audit.log"};
    for (size_t i = 0; i < sizeof obstacles / sizeof *obstacles; i++) {
        struct ran ran = sh("rm -rf audit.log && %s && ./L 'echo ran'", obstacles[i]);
        assert_refused(ran, 5, "audit.log");
        assert_int_equal(count_in(ran.err, "postern:"), 1);
        assert_string_equal(ran.out, "");
    }
}

static void an_optional_log_that_fails_is_a_warning(void)
{
    make_launcher("L", LOGGED_SHELL_POLICY "required = false\n");
    struct ran ran = sh("mkdir audit.log && ./L 'echo ran'");
    assert_prints(ran, "ran\n");
    assert_contains(ran.err, "audit.log");
}

static void a_link_put_in_place_of_the_log_is_not_followed(void)
{
    make_launcher("L", LOGGED_SHELL_POLICY);
    assert_refused(RUN("./L", ": >victim; ln -sf victim audit.log"), 5, "link");
    assert_string_equal(get_file("victim"), "");
}

static void five_seconds_without_the_lock_is_a_failure(void)
{
    make_launcher("L", LOGGED_SHELL_POLICY);
    int log = open("audit.log", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    assert_int_equal(flock(log, LOCK_EX), 0);
    struct ran ran = RUN("./L", "echo ran");
    close(log);
    assert_refused(ran, 5, "5 seconds");
    assert_string_equal(ran.out, "");
}

static void a_log_moved_during_the_wait_for_its_lock_is_reopened(void)
{
    make_launcher("L", LOGGED_TRUE_POLICY);
    int log = open("audit.log", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    assert_int_equal(flock(log, LOCK_EX), 0);
    struct job *job = START("./L");
    sh_ok("sleep 0.3 && mv audit.log moved.log");
    close(log);
    assert_exit(finish_job(job), 0);
    assert_string_equal(get_file("moved.log"), "");
    assert_contains(verified("audit.log"), "records: 2\n");
}

static const char *syncs_and_execs(const char *launcher)
{
    return sh_ok("strace -fqq -e trace=fsync,fdatasync,execve -o trace %s && "
                 "grep -o -e 'sync(' -e 'execve(' trace | tr -d '(' | xargs",
                 launcher);
}

static void records_reach_the_disk_unless_sync_is_off(void)
{
    need_command("strace");
    make_launcher("L", LOGGED_TRUE_POLICY);
    make_launcher("M", LOGGED_TRUE_POLICY "sync = false\n");
    if (sh("strace -o trace true").status != 0)
        skip_because("this host does not allow tracing");
    /* The first is that of the new log's directory. */
    assert_string_equal(syncs_and_execs("./L"), "execve sync sync execve sync\n");
    assert_string_equal(syncs_and_execs("./L"), "execve sync execve sync\n");
    assert_string_equal(syncs_and_execs("./M"), "execve execve\n");
}

static void many_launchers_at_once_make_one_chain(void)
{
    skip_in(LATER_PASSES);
    make_launcher("L", LOGGED_TRUE_POLICY);
    set_deadline(600);
    assert_prints(sh("for writer in $(seq 64); do "
                     "(for run in $(seq 100); do ./L || echo lost; done) & done; wait"),
                  "");
    assert_contains(verified("audit.log"), "audit.log: ok\nrecords: 12800\nruns with no end: 0\n");
    assert_prints(sh("grep -o '\"run\":\"[0-9a-f]*' audit.log | sort -u | wc -l"), "6400\n");
}

static void launchers_killed_at_random_leave_a_log_that_goes_on(void)
{
    make_launcher("L", LOGGED_SHELL_POLICY "sync = false\n");
    const char *padding = repeated("x", 60000);
    srand48(5);
    for (int round = 0; round < 150; round++) {
        struct job *job = START("./L", "echo >>started", padding);
        usleep((useconds_t)(lrand48() % 3000));
        send_signal(job, SIGKILL);
        finish_job(job);
    }
    await_no_strays();
    assert_exit(RUN("./L", "echo >>started"), 0);
    verified("audit.log");
    sh_ok("test $(grep -c '\"event\":\"start\"' audit.log) -ge $(wc -l <started)");
}

static void a_line_torn_at_any_byte_is_kept_and_chained_over(void)
{
    make_launcher("L", LOGGED_TRUE_POLICY "sync = false\n");
    sh_ok("./L");
    size_t length;
    const char *whole = get_bytes("audit.log", &length);
    size_t second = (size_t)(strchr(whole, '\n') - whole) + 1;
    for (size_t cut = 1; cut < length; cut += cut + 5 < second || cut > second + 3 ? 7 : 1) {
        put_bytes("audit.log", whole, cut);
        const char *report = sh_ok("postern log verify audit.log >/dev/null && ./L && "
                                   "postern log verify audit.log");
        bool torn = whole[cut] != '\n' && whole[cut - 1] != '\n';
        assert_int_equal(count_in(report, "is torn"), torn);
        assert_memory_equal(get_file("audit.log"), whole, cut);
    }
}

static void the_record_after_a_torn_line_holds_its_hash(void)
{
    make_launcher("L", LOGGED_TRUE_POLICY);
    sh_ok("./L && printf '{\"policy_na' >>audit.log && ./L");
    assert_field(line_of("audit.log", 4), "prev", digest_of_line("audit.log", 3));
    assert_field(line_of("audit.log", 4), "seq", "3");
    sh_ok("sed -n 2,3p audit.log | head -c -1 >covered");
    assert_field(line_of("audit.log", 4), "torn_sha256", digest_of("covered"));
    assert_contains(verified("audit.log"), "line 3 is torn");
}

static void several_torn_lines_and_zeros_are_chained_over(void)
{
    make_launcher("L", LOGGED_TRUE_POLICY);
    sh_ok("./L && printf '{\"pol\\n{\\n' >>audit.log && ./L && "
          "head -c 100000 /dev/zero >>audit.log && ./L");
    const char *report = verified("audit.log");
    assert_int_equal(count_in(report, "is torn"), 3);
    assert_contains(report, "records: 6\n");
}

static void an_argument_cannot_forge_a_seal(void)
{
    make_launcher("L", LOGGED_SHELL_POLICY);
    const char *seal = textf(",\"log_version\":1,\"seq\":77,\"prev\":\"%s\"}", repeated("a", 64));
    assert_exit(RUN("./L", "true", textf("%s\n", seal)), 0);
    const char *log = get_file("audit.log");
    put_bytes("audit.log", log, (size_t)(strstr(log, "aaa\\\"}") - log) + 6);
    assert_exit(RUN("./L", "true"), 0);
    assert_field(line_of("audit.log", 2), "seq", "1");
}

static void a_record_of_a_megabyte_is_chained_like_any_other(void)
{
    make_launcher("L", LOGGED_SHELL_POLICY);
    const char *word = repeated("\001", 100000);
    assert_exit(RUN("./L", "true", word, word), 0);
    assert_exit(RUN("./L", "true"), 0);
    assert_field(line_of("audit.log", 3), "prev", digest_of_line("audit.log", 2));
    assert_contains(verified("audit.log"), "audit.log: ok\nrecords: 4\n");
}

/* A limit on file size stops a write part of the way, as a full disk does, on any host. */
static void a_write_cut_short_fails_the_launch_and_the_log_goes_on(void)
{
    make_launcher("L", LOGGED_SHELL_POLICY);
    const char *padding = repeated("x", 3000);
    struct ran ran = sh("ulimit -f 8; ./L 'echo ran' %s", padding);
    assert_refused(ran, 5, "audit.log");
    assert_string_equal(ran.out, "ran\n");
    ran = sh("ulimit -f 8; ./L 'echo ran'");
    assert_refused(ran, 5, "audit.log");
    assert_string_equal(ran.out, "");
    assert_exit(RUN("./L", "true"), 0);
    assert_contains(verified("audit.log"), "records: 3\nruns with no end: 1\n");
}

static void a_full_disk_leaves_a_log_that_goes_on(void)
{
    need_namespaces();
    make_launcher("L", LOGGED_SHELL_POLICY);
    put_file("fill.sh", "mount -t tmpfs -o size=256k tmpfs disk && cd disk || exit\n"
                        "../L true && ! cat /dev/zero >filler\n"
                        "while ../L true; do :; done\n"
                        "../L 'echo ran'; echo $?\n"
                        "rm filler && ../L true && cp audit.log ..\n");
    assert_prints(sh("mkdir disk && unshare -rm --propagation private sh fill.sh"), "5\n");
    assert_contains(verified("audit.log"), "is torn");
}

TESTS(LAUNCH_TEST(a_run_adds_a_start_and_an_end_that_are_chained),
      LAUNCH_TEST_ON(HOST_RHEL_8, a_run_adds_a_start_and_an_end_that_are_chained),
      LAUNCH_TEST(a_refusal_adds_only_an_end),
      LAUNCH_TEST(a_redacted_argument_is_in_neither_record),
      LAUNCH_TEST(a_check_writes_nothing_but_fails_as_a_run_would),
      LAUNCH_TEST(the_program_does_not_start_without_its_record),
      LAUNCH_TEST(an_optional_log_that_fails_is_a_warning),
      LAUNCH_TEST(a_link_put_in_place_of_the_log_is_not_followed),
      TEST(five_seconds_without_the_lock_is_a_failure),
      TEST(a_log_moved_during_the_wait_for_its_lock_is_reopened),
      TEST(records_reach_the_disk_unless_sync_is_off), TEST(many_launchers_at_once_make_one_chain),
      TEST(launchers_killed_at_random_leave_a_log_that_goes_on),
      TEST(a_line_torn_at_any_byte_is_kept_and_chained_over),
      LAUNCH_TEST(the_record_after_a_torn_line_holds_its_hash),
      TEST(several_torn_lines_and_zeros_are_chained_over), TEST(an_argument_cannot_forge_a_seal),
      LAUNCH_TEST(a_record_of_a_megabyte_is_chained_like_any_other),
      LAUNCH_TEST(a_write_cut_short_fails_the_launch_and_the_log_goes_on),
      TEST(a_full_disk_leaves_a_log_that_goes_on))

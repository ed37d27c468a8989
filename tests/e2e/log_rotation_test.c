/* A rotation that is interrupted, and logs that logrotate has handled. */
#include "tests/support/audit.h"
#include "tests/support/support.h"

#include <string.h>

/* The leak checker cannot run under a tracer. */
#define STRACE "ASAN_OPTIONS=detect_leaks=0 strace -qq -o ../trace"

static void make_logger(void)
{
    make_launcher("L", LOGGED_SHELL_POLICY "sync = false\n");
}

static void assert_one_chain(const char *files)
{
    const char *report = verified(files);
    assert_int_equal(count_in(report, "head:"), 1);
    assert_lacks(report, "not given");
}

/* Does `fault` to each system call of a rotation in turn, from the one that locks the log. */
static void interrupt_each_call(const char *fault, bool may_leave_files)
{
    need_command("strace");
    make_logger();
    sh_ok("./L true && postern log rotate audit.log && ./L true && mkdir ../before && "
          "cp audit.log* ../before && " STRACE " postern log rotate audit.log");
    char *calls =
        textf("%s", sh_ok("awk -F'(' '{ seen[$1]++ } /^flock/ { on = 1 } /^exit/ { on = 0 } "
                          "on { print $1 \":%s:when=\" seen[$1] }' ../trace",
                          fault));
    assert_in_range(count_in(calls, "\n"), 10, 200);
    for (const char *call; (call = strsep(&calls, "\n")) && *call;) {
        sh("rm audit.log*; cp ../before/* .; " STRACE " -e inject=%s postern log rotate audit.log",
           call);
        assert_one_chain("audit.log*");
        sh_ok("./L true");
        assert_one_chain("audit.log*");
        if (may_leave_files)
            sh_ok("postern log rotate audit.log");
        assert_prints(sh("find . -name '*audit*' '(' -links +1 -o -name '.*' -o -name '*.tmp' ')'"),
                      "");
        assert_int_equal(count_in(sh_ok("postern log show --json audit.log*"), "\n"), 3);
    }
}

static void a_killed_rotation_verifies_and_the_next_one_cleans_up(void)
{
    skip_in(SANITIZED_PASS);
    interrupt_each_call("signal=KILL", true);
}

static void a_signal_leaves_nothing_behind(void)
{
    skip_in(SANITIZED_PASS);
    interrupt_each_call("signal=TERM", false);
}

static void a_failing_call_leaves_nothing_behind(void)
{
    interrupt_each_call("error=EIO", false);
}

static void rotation_removes_no_name_but_its_own(void)
{
    make_logger();
    sh_ok("./L true && ln audit.log audit.log.mine && cp audit.log audit.log.20010101T000000Z-2 && "
          "postern log rotate audit.log && cmp audit.log.mine audit.log.20010101T000000Z-2");
}

/* Records are told apart by their milliseconds. */
static void logrotate(const char *directives)
{
    need_command("/usr/sbin/logrotate");
    put_file("../rotate.conf", textf("%s {\nrotate 9\n%s\n}\n", in_test("audit.log"), directives));
    sh_ok(
        "chmod go-w . ../rotate.conf; /usr/sbin/logrotate -f -s ../state ../rotate.conf; sleep 0.002");
}

static void a_compressed_file_is_named_as_such(void)
{
    static const char *const programs[] = {"gzip", "xz", "zstd", "bzip2"};
    make_logger();
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
        const char *program = programs[i];
        need_command(program);
        sh_ok(
            "rm -f audit.log*; ./L true && postern log rotate audit.log && ./L true && "
            "postern log rotate audit.log && set -- audit.log.*-5 && %s <$1 >audit.log.z && rm $1",
            program);
        struct ran ran = sh("postern log verify audit.log*");
        assert_refused(ran, 3, textf("'audit.log.z': it is compressed with %s", program));
        assert_lacks(ran.err, "edited");
        assert_refused(sh("head -c 8 audit.log.z | postern log verify -"), 3, program);
        assert_refused(sh("cat audit.log.*-2 audit.log.z | postern log verify -"), 2, program);
        sh_ok("%s -dc <audit.log.z | postern log verify audit.log.*-2 - audit.log", program);
    }
    logrotate("compress");
    assert_refused(POSTERN("log", "show", "audit.log.1.gz"), 3, "compressed with gzip");
}

static void check_restart(const char *directive)
{
    sh_ok("rm -f audit.log*; ./L true");
    const char *head = digest_of_line("audit.log", 2);
    logrotate(directive);
    assert_int_equal(count_in(verified("audit.log*"), "head:"), 1);
    sh_ok("./L true");
    const char *report = verified(textf("--head %s audit.log*", head));
    assert_contains(report, "audit.log.1: ok\naudit.log: ok\n  note: it starts a new chain");
    assert_refused(POSTERN("log", "verify", "--head", head, "audit.log"), 2, "logrotate restarted");
    assert_refused(sh("cat audit.log.1 audit.log | postern log verify -"), 2,
                   "line 3: a new chain starts here");
    assert_exit(sh("sed -i '$d' audit.log.1; postern log verify --head %s audit.log*", head), 2);
}

static void a_restarted_log_is_named_as_such(void)
{
    make_logger();
    check_restart("create");
    check_restart("copytruncate");
    assert_refused(sh("sed 1d audit.log | postern log verify -"), 2, "copytruncate");
}

static void a_restart_after_a_rotation_hides_no_gap(void)
{
    make_logger();
    sh_ok("./L true && postern log rotate audit.log && mv audit.log.* oldest && ./L true");
    logrotate("create");
    assert_refused(sh("postern log verify audit.log*"), 2, "logrotate has just started the empty");
    sh_ok("./L true");
    assert_refused(sh("postern log verify audit.log*"), 2, "restarted the log later");
    verified("oldest audit.log*");
    assert_refused(sh("sed -i '$d' oldest; postern log verify oldest audit.log*"), 2, "was cut");
    assert_refused(sh(": >oldest; postern log verify oldest audit.log.1"), 2, "cut to nothing");
}

static void a_run_that_spans_a_restart_after_a_rotation_has_its_end(void)
{
    make_logger();
    sh_ok("./L true && postern log rotate audit.log && ./L 'sleep 0.01; mv audit.log audit.log.1'");
    assert_contains(verified("audit.log*"), "runs with no end: 0\n");
}

TESTS(TEST(a_killed_rotation_verifies_and_the_next_one_cleans_up),
      TEST(a_signal_leaves_nothing_behind), TEST(a_failing_call_leaves_nothing_behind),
      TEST(rotation_removes_no_name_but_its_own), TEST(a_compressed_file_is_named_as_such),
      TEST(a_restarted_log_is_named_as_such), TEST(a_restart_after_a_rotation_hides_no_gap),
      TEST(a_run_that_spans_a_restart_after_a_rotation_has_its_end))

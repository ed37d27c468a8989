/* A launcher that rotates its log, a rotation that is interrupted, and logs that logrotate has
 * handled. */
#include "tests/support/audit.h"
#include "tests/support/server.h"

#include <stdlib.h>
#include <string.h>

/* The leak checker cannot run under a tracer. */
#define STRACE "ASAN_OPTIONS=detect_leaks=0 strace -qq -o ../trace"
#define BY_LAUNCHER "./L --postern-rotate"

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
static void interrupt_each_call(const char *command, const char *fault, bool may_leave_files)
{
    need_command("strace");
    make_logger();
    sh_ok("./L true && postern log rotate audit.log && ./L true && mkdir ../before && "
          "cp audit.log* ../before && " STRACE " %s",
          command);
    char *calls =
        textf("%s", sh_ok("awk -F'(' '{ seen[$1]++ } /^flock/ { on = 1 } /^exit/ { on = 0 } "
                          "on { print $1 \":%s:when=\" seen[$1] }' ../trace",
                          fault));
    assert_in_range(count_in(calls, "\n"), 10, 200);
    for (const char *call; (call = strsep(&calls, "\n")) && *call;) {
        sh("rm audit.log*; cp ../before/* .; " STRACE " -e inject=%s %s", call, command);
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
    interrupt_each_call(BY_LAUNCHER, "signal=KILL", true);
}

static void a_signal_leaves_nothing_behind(void)
{
    skip_in(SANITIZED_PASS);
    interrupt_each_call(BY_LAUNCHER, "signal=TERM", false);
}

static void a_failing_call_leaves_nothing_behind(void)
{
    interrupt_each_call("postern log rotate audit.log", "error=EIO", false);
}

static void rotation_removes_no_name_but_its_own(void)
{
    make_logger();
    sh_ok("./L true && ln audit.log audit.log.mine && cp audit.log audit.log.20010101T000000Z-2 && "
          "postern log rotate audit.log && cmp audit.log.mine audit.log.20010101T000000Z-2");
}

static void a_launcher_rotates_its_own_log(void)
{
    make_logger();
    assert_contains(sh_ok(BY_LAUNCHER), "audit.log: empty, so left as it is\n");
    assert_false(is_present("audit.log"));
    sh_ok("./L true && printf '{\"torn' >>audit.log && chmod 640 audit.log && "
          "{ chown 1:2 audit.log || true; }");
    const char *access = sh_ok("stat -c %%a:%%u:%%g audit.log"), *report = sh_ok(BY_LAUNCHER);
    assert_contains(report, textf(": moved to %s", sh_ok("ls %s.2*Z-2", in_test("audit.log"))));
    assert_contains(report, textf("\nhead: %s\n", digest_of_line("audit.log", 1)));
    assert_prints(sh("stat -c %%a:%%u:%%g audit.log"), access);
    sh_ok("./L true");
    assert_one_chain("audit.log*");
    assert_refused(sh(BY_LAUNCHER " now"), 4, "takes no other argument");
    assert_refused(sh("echo text >audit.log; " BY_LAUNCHER), 5, "other than an audit log");
}

static void rotations_and_runs_at_once_lose_nothing(void)
{
    make_logger();
    sh_ok("for job in 1 2; do for n in $(seq 10); do ./L true || touch failed; done & "
          "for n in $(seq 5); do " BY_LAUNCHER " || touch failed; done & done; wait");
    assert_false(is_present("failed"));
    assert_one_chain("audit.log*");
    assert_int_equal(count_in(sh_ok("postern log show --json audit.log*"), "\"end\""), 20);
}

static void a_launcher_without_a_log_says_so(void)
{
    make_launcher("L", FREE_POLICY("echo") "[receipt]\ninputs = L\n");
    assert_refused(sh(BY_LAUNCHER), 4, "no log to rotate");
    assert_prints(RUN("./L", "a", "--postern-rotate"), "a --postern-rotate\n");
    assert_exit(sh("grep rotated_at L"), 1);
}

static void sudo_and_ssh_cannot_rotate(void)
{
    skip_in(SANITIZED_PASS);
    use_private_server();
    add_user("alice");
    make_launcher("/srv/L", FREE_POLICY("true") "[receipt]\nlog = /srv/log\nsync = false\n");
    make_launcher("/srv/outer", FREE_POLICY("/srv/L"));
    make_launcher("/srv/key", FREE_POLICY("/srv/L") "[args]\nfrom = ssh\n");
    make_launcher("/srv/rotate", "[exec]\nprogram = /srv/L\n[args]\nfixed = --postern-rotate\n");
    put_sudoers("alice ALL = NOPASSWD: /srv/L, /srv/outer, /srv/rotate");
    start_sshd("StrictModes no");
    authorize_key("unsplit", "root", "command=\"/srv/L $SSH_ORIGINAL_COMMAND\"");
    authorize_key("key", "root", "command=\"/srv/key\"");
    assert_refused(sh_as("alice", "sudo /srv/L --postern-rotate"), 4, "refused under sudo");
    assert_field(get_file("/srv/log"), "outcome", "refused");
    assert_refused(sh_as("alice", "sudo /srv/outer --postern-rotate"), 4, "refused under sudo");
    assert_refused(sh_as("alice", "/srv/L --postern-rotate"), 5, "Permission denied");
    assert_refused(sh("ssh unsplit -- --postern-rotate"), 4, "an SSH key");
    assert_refused(sh("ssh key L --postern-rotate"), 4, "an SSH key");
    make_launcher(
        "filled",
        "[exec]\nprogram = /srv/L\n[args]\nfixed = unused\nform = .*\ntemplate = --postern-{1}\n");
    assert_refused(sh("SUDO_UID=1 ./filled rotate"), 4, "refused under sudo");
    assert_prints(sh("echo /srv/log*"), "/srv/log\n");
    assert_contains(sh_as("alice", "sudo /srv/rotate").out, "moved to");
}

/* The line is the manual's. */
static void cron_rotates_compresses_and_expires(void)
{
    skip_in(SANITIZED_PASS);
    use_private_server();
    setenv("PATH", textf("%s:/usr/local/bin", getenv("PATH")), 1);
    make_launcher("/usr/local/bin/backup",
                  "name = backup\n" SHELL_POLICY
                  "[receipt]\nto = syslog\nlog = /var/log/postern/audit.log\n");
    start_syslog();
    sh_ok(
        "mkdir /var/log/postern; backup true; touch -d 2001-01-01 /var/log/postern/audit.log.2001.gz");
    const char *manual = shell_word(in_source("docs/audit.md"));
    assert_string_equal(run_by_cron(sh_ok("grep ' root .*--postern-rotate' %s", manual)), "");
    const char *record = strchr(await_syslog("\"rotate\""), '{');
    assert_field(record, "policy_name", "backup");
    assert_field(record, "log_head", digest_of_line("/var/log/postern/audit.log", 1));
    sh_ok("cd /var/log/postern; test ! -e audit.log.2001.gz && gzip -d %s.gz",
          field_of(record, "previous"));
    assert_one_chain("/var/log/postern/audit.log*");
    assert_refused(sh("rm /dev/log; backup --postern-rotate"), 5, "was not rotated");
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

TESTS(TEST(a_launcher_rotates_its_own_log), TEST(rotations_and_runs_at_once_lose_nothing),
      TEST(a_launcher_without_a_log_says_so), TEST(sudo_and_ssh_cannot_rotate),
      TEST(cron_rotates_compresses_and_expires),
      TEST(a_killed_rotation_verifies_and_the_next_one_cleans_up),
      TEST(a_signal_leaves_nothing_behind), TEST(a_failing_call_leaves_nothing_behind),
      TEST(rotation_removes_no_name_but_its_own), TEST(a_compressed_file_is_named_as_such),
      TEST(a_restarted_log_is_named_as_such), TEST(a_restart_after_a_rotation_hides_no_gap),
      TEST(a_run_that_spans_a_restart_after_a_rotation_has_its_end))

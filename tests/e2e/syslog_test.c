/* receipt.to = syslog. /dev/log is always the test's own, in a private server. */
#include "tests/support/audit.h"
#include "tests/support/server.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define SYSLOG_POLICY "name = job\n" SHELL_POLICY "[receipt]\nto = syslog\nsync = false\n"

enum { INFO = 86, WARNING = 84, ERROR = 83, LONGEST = 960, SHORTEST_BUFFER = 255 };

static const struct sockaddr_un dev_log = {AF_UNIX, "/dev/log"};

static void use_syslog(void)
{
    use_private_server();
    start_syslog();
}

/* Returns the JSON of the next message, which must have this priority. */
static const char *await_record(int priority)
{
    const char *message = await_syslog("postern["), *header = textf("<%d>postern[", priority);
    assert_memory_equal(message, header, strlen(header));
    assert_in_range(strlen(message), 0, LONGEST);
    return receipt_in(strstr(message, "]: ") + 3);
}

static void each_ending_has_its_severity_and_a_failure_its_line(void)
{
    use_syslog();
    make_launcher("L", SYSLOG_POLICY "[args]\ndeny = bad\n");
    struct job *job = START("./L", "true");
    assert_string_equal(finish_job(job).err, "");
    const char *message = await_syslog("postern[");
    assert_contains(message, textf("<%d>postern[%d]: {\"outcome\":\"exited\"", INFO, job->pid));
    assert_field(strchr(message, '{'), "args", "[\"-c\",\"true\"]");
    assert_null(field_of(strchr(message, '{'), "truncated"));
    assert_null(field_of(strchr(message, '{'), "log_head"));

    assert_exit(sh("./L '! echo' <&- >&- 2>&-"), 0);
    await_record(INFO);
    assert_string_equal(RUN("./L", "exit 3").err, "postern: 'job' exited with code 3\n");
    assert_field(await_record(ERROR), "exit_code", "3");
    assert_string_equal(RUN("./L", "kill $$").err, "postern: 'job' was ended by signal 15\n");
    assert_field(await_record(ERROR), "signal", "15");
    assert_exit(RUN("./L", "--postern-check", "true"), 0);
    assert_int_equal(count_in(RUN("./L", "bad").err, "\n"), 1);
    assert_field(await_record(WARNING), "outcome", "refused");

    make_launcher("L", SYSLOG_POLICY "[exec]\ntimeout_ms = 20\n");
    assert_string_equal(RUN("./L", "sleep 99").err, "postern: timed out after 20 ms\n");
    assert_field(await_record(ERROR), "outcome", "timed_out");
}

static void the_head_anchors_the_log(void)
{
    use_syslog();
    make_launcher("L", SYSLOG_POLICY "log = audit.log\n");
    assert_exit(RUN("./L", "true"), 0);
    const char *head = field_of(await_record(INFO), "log_head");
    assert_contains(POSTERN("log", "verify", "audit.log").out, textf("head: %s\n", head));
    assert_exit(POSTERN("log", "verify", "--head", head, "audit.log"), 0);
    sh_ok("sed -i '$d' audit.log");
    assert_exit(POSTERN("log", "verify", "--head", head, "audit.log"), 2);
}

static void a_caller_cannot_push_anything_out(void)
{
    static const char *const pieces[] = {"a",    "\"\\",     "\001",         "\xe2\x82\xac",
                                         "\xff", "\n<0>x: ", "\",\"uid\":7}"};
    use_syslog();
    make_launcher("L", SYSLOG_POLICY
                  "log = /run/log\nrecord = LONG\nrecord = SUDO_USER\n[args]\ndeny = .*bad\n");
    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++) {
        const char *text = repeated(pieces[i], 3000);
        assert_exit(RUN("env", textf("LONG=%s", text), "SUDO_USER=alice", "./L", text, "bad"), 4);
        const char *record = await_record(WARNING);
        assert_field(record, "outcome", "refused");
        assert_field(record, "uid", "0");
        assert_field(record, "policy_name", "job");
        assert_field(field_of(record, "context"), "SUDO_USER", "alice");
        assert_contains(field_of(record, "truncated"), "\"args\"");
        assert_contains(field_of(record, "args"), "...\"]");
        assert_contains(textf("%.*s", SHORTEST_BUFFER - 32, record), field_of(record, "log_head"));
        assert_exit(POSTERN("log", "verify", "--head", field_of(record, "log_head"), "/run/log"),
                    0);
    }
    assert_exit(sh("./L true $(seq 20000)"), 0);
    const char *record = await_record(INFO);
    assert_contains(field_of(record, "args"), "[\"-c\",\"true\",\"1\",\"2\",");
    assert_field(record, "truncated", "[\"args\"]");
}

static void the_launcher_reaches_it_and_the_program_does_not(void)
{
    need_confinement();
    need_command("logger");
    use_syslog();
    add_user("alice");
    make_launcher("L",
                  SYSLOG_POLICY "[exec]\nuser = alice\nworkdir = /srv\n[fs]\nread_only = /srv\n");
    assert_exit(RUN("./L", "! logger --socket-errors=on 'postern[1]: forged'"), 0);
    assert_contains(field_of(await_record(INFO), "enforced"), "sockets");
    make_launcher("/run/L", SYSLOG_POLICY "[fs]\nread_only = /srv\n");
    assert_exit(sh_as("alice", "/run/L 'for n in 3 4 5 6 7 8 9; do ! true >&$n || exit 1; done'"),
                0);
    assert_field(await_record(INFO), "cwd", "/home/alice");
}

static void an_early_refusal_is_sent_too(void)
{
    need_confinement();
    use_syslog();
    make_launcher("L", SYSLOG_POLICY "log = audit.log\n[fs]\nread_only = .\n");
    assert_refused(sh("SUDO_USER=alice ./L true"), 5, "is relative");
    assert_contains(field_of(await_record(ERROR), "reason"), "is relative");
}

static void an_inner_launcher_needs_only_the_socket(void)
{
    need_confinement();
    use_syslog();
    make_launcher("inner", SYSLOG_POLICY);
    make_launcher("gate", SHELL_POLICY);
    assert_exit(RUN("./gate", "./inner true"), 0);
    await_record(INFO);
    make_confined_shell("read_only = .\n");
    assert_refused(RUN("./L", "./inner true"), 5, "'/dev/log'");
    make_confined_shell("read_only = .\nsocket = /dev/log\n");
    assert_exit(RUN("./L", "./inner true"), 0);
    await_record(INFO);
}

static void with_no_daemon_the_program_does_not_start(void)
{
    use_private_server();
    make_launcher("L", SYSLOG_POLICY);
    struct ran ran = RUN("./L", "touch ran");
    assert_refused(ran, 5, "cannot write the receipt '/dev/log': no syslog daemon listens there");
    assert_field(receipt_in(ran.err), "outcome", "failed");
    assert_false(is_present("ran"));
    assert_refused(RUN("./L", "--postern-check", "true"), 5, "/dev/log");
    make_launcher("L", SYSLOG_POLICY "required = false\n");
    assert_refused(RUN("./L", "touch ran"), 0, "/dev/log");
    assert_true(is_present("ran"));
}

static int bind_daemon(int type)
{
    int daemon = socket(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    unlink(dev_log.sun_path);
    assert_int_equal(bind(daemon, (const struct sockaddr *)&dev_log, sizeof dev_log), 0);
    assert_true(type == SOCK_DGRAM || listen(daemon, 1) == 0);
    return daemon;
}

static void a_daemon_may_restart_and_may_take_streams(void)
{
    use_private_server();
    make_launcher("L", SYSLOG_POLICY);
    int daemon = bind_daemon(SOCK_DGRAM);
    struct job *job = START("./L", "echo started; cat");
    await_output(job, "started");
    close(daemon);
    daemon = bind_daemon(SOCK_STREAM);
    assert_exit(finish_job(job), 0);
    char message[2 * LONGEST] = "";
    int connection = accept(daemon, NULL, NULL);
    ssize_t length = read(connection, message, sizeof message - 1);
    close(connection);
    close(daemon);
    assert_int_equal(length, strlen(message) + 1);
    assert_field(receipt_in(strchr(message, '{')), "exit_code", "0");
}

static void fill_queue(void)
{
    for (bool has_sent = true; has_sent;) {
        int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0);
        has_sent =
            sendto(sender, "x", 1, 0, (const struct sockaddr *)&dev_log, sizeof dev_log) == 1;
        close(sender);
    }
}

static void a_stalled_daemon_holds_neither_the_launcher_nor_the_lock(void)
{
    skip_in(LATER_PASSES);
    use_private_server();
    make_launcher("L", SYSLOG_POLICY "[exec]\nlock = lock\n");
    int daemon = bind_daemon(SOCK_DGRAM);
    struct job *job = START("./L", "echo started; cat");
    await_output(job, "started");
    fill_queue();
    struct job *next = START("./L", "touch ran");
    struct ran ran = finish_job(job);
    assert_refused(ran, 5, "has taken nothing for 2 seconds");
    assert_field(receipt_in(ran.err), "exit_code", "0");
    assert_refused(finish_job(next), 5, "has taken nothing for 2 seconds");
    assert_false(is_present("ran"));

    /* Room in the queue comes only after the lock is free. */
    char byte;
    assert_int_equal(read(daemon, &byte, 1), 1);
    job = START("./L", "echo started; read _");
    await_output(job, "started");
    fill_queue();
    send_input(job, "\n");
    sh_ok("flock lock true");
    assert_int_equal(read(daemon, &byte, 1), 1);
    assert_exit(finish_job(job), 0);
    close(daemon);
}

static void other_targets_stop_the_build(void)
{
    put_file("p.policy", SYSLOG_POLICY "[net]\nmode = allow\n");
    assert_refused(POSTERN("build", "--target", "aarch64-macos", "p.policy"), 6, "/dev/log");
    assert_refused(POSTERN("build", "--target", "x86_64-windows", "p.policy"), 6, "/dev/log");
}

static void only_a_launcher_that_uses_it_carries_it(void)
{
    make_launcher("L", LOGGED_SHELL_POLICY);
    assert_exit(sh("grep -e 'syslog daemon' -e truncated -e 'SSH client' L"), 1);
}

TESTS(LAUNCH_TEST(each_ending_has_its_severity_and_a_failure_its_line),
      TEST(the_head_anchors_the_log), LAUNCH_TEST(a_caller_cannot_push_anything_out),
      TEST_ON_EVERY_HOST(the_launcher_reaches_it_and_the_program_does_not),
      TEST(an_early_refusal_is_sent_too), TEST(an_inner_launcher_needs_only_the_socket),
      TEST_ON(HOST_DOCKER, an_inner_launcher_needs_only_the_socket),
      TEST_ON(HOST_UBUNTU, an_inner_launcher_needs_only_the_socket),
      TEST(with_no_daemon_the_program_does_not_start),
      TEST(a_daemon_may_restart_and_may_take_streams),
      TEST(a_stalled_daemon_holds_neither_the_launcher_nor_the_lock),
      TEST(other_targets_stop_the_build), TEST(only_a_launcher_that_uses_it_carries_it))

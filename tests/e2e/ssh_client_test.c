/* args.from = ssh: the run ends when the client goes away, and only then. */
#include "tests/support/server.h"

#include <signal.h>
#include <string.h>
#include <sys/syscall.h>

#define WENT_AWAY "the SSH client went away"
#define SSH_SHELL_POLICY                                                                   \
    SHELL_POLICY "[args]\nfrom = ssh\n[exec]\ngrace_ms = 100\nlock = /srv/records/lock\n"  \
                 "lock_wait_ms = 99000\n[receipt]\nlog = /srv/records/log\nsync = false\n" \
                 "to = syslog\n"
#define STUBBORN_JOB "sh \"trap '' TERM HUP; echo started >&2; sleep 999 & sleep 999\""

/* Has `ssh host` run a forced command, in which L is a launcher with these further lines. */
static void serve(const char *forced_command, const char *lines)
{
    skip_in(SANITIZED_PASS);
    use_private_server();
    make_launcher("/usr/local/bin/L", SSH_SHELL_POLICY "%s", lines);
    add_user("alice");
    sh_ok("install -d -o alice /srv/records /srv/work");
    start_syslog();
    start_sshd("");
    authorize_key("host", "alice", textf("command=\"%s\"", forced_command));
}

static struct job *start_client(const char *options, const char *command)
{
    struct job *client =
        START("sh", "-c", textf("exec ssh %s host %s 2>&1", options, shell_word(command)));
    await_output(client, "started");
    return client;
}

static const char *await_receipt(void)
{
    return strchr(await_syslog("postern["), '{');
}

static void assert_ended_for_client(void)
{
    const char *receipt = await_receipt();
    assert_field(receipt, "outcome", "timed_out");
    assert_field(receipt, "reason", WENT_AWAY ", so the run was ended");
    assert_field(receipt, "not_enforced", "[]");
    assert_contains(sh_ok("flock -n /srv/records/lock tail -n 1 /srv/records/log"), WENT_AWAY);
    assert_exit(sh("pgrep -u alice --ns $$ --nslist net -x sleep || exit 9"), 9);
}

static void drop_client(const char *options, const char *command)
{
    send_signal(start_client(options, command), SIGKILL);
    assert_ended_for_client();
}

static void a_dropped_client_ends_a_confined_tree(void)
{
    need_confinement();
    serve("L; echo $? >/srv/status.new; mv /srv/status.new /srv/status",
          "[fs]\nread_write = /srv/work\n");
    sh_ok("chmod 777 /srv");
    drop_client("", STUBBORN_JOB);
    assert_prints(sh("until cat /srv/status; do sleep 0.01; done"), "124\n");
}

static void a_terminal_or_a_closed_input_changes_nothing(void)
{
    serve("exec L", "");
    drop_client("-n", STUBBORN_JOB);
    drop_client("-tt", STUBBORN_JOB);
    drop_client("-tt", "sh 'echo started; exec sleep 999'");
    drop_client("", "sh 'echo started; sleep 999 & exec yes'");
}

static void a_session_on_a_shared_connection_ends_alone(void)
{
    serve("L", "");
    START("ssh", "-MNS", "/run/master", "host");
    sh_ok("until ssh -S /run/master -O check host; do sleep 0.01; done");
    drop_client("-S /run/master", STUBBORN_JOB);
    drop_client("-S /run/master -tt", STUBBORN_JOB);
    sh_ok("ssh -S /run/master -O check host");
}

static void working_leftovers_are_ended(void)
{
    serve("L", "[exec]\ntimeout_ms = 999000\n");
    drop_client("", "sh '(echo started; while echo >>/srv/work/a; do sleep 0.05; done) &'");
}

/* The job outlasts the launcher's patience, and must end by itself. */
static void assert_job_outlives_its_streams(void)
{
    put_file("/srv/job",
             "trap '' PIPE; cat; while echo line; do sleep 0.01; done 2>&-; sleep 0.5\n");
    assert_prints(sh("ssh -n host \"sh 'sh /srv/job'\" | head -n 1"), "line\n");
    const char *receipt = await_receipt();
    assert_field(receipt, "exit_code", "0");
    assert_field(receipt, "reason", "null");
}

static void a_client_that_closes_its_streams_has_not_gone(void)
{
    serve("L", "");
    assert_job_outlives_its_streams();
}

/* The input ends as soon as the supervisor has looked at the closed output, and waits again. */
static void nor_has_one_whose_input_ends_just_after_its_output(void)
{
    serve("L", "");
    put_file("/srv/job", "trap '' PIPE; while echo line; do sleep 0.01; done 2>&-\n"
                         "echo $1 >/srv/work/supervisor; cat; sleep 0.5\n");
    const char *producer = textf(
        "until grep -q '^%d ' /proc/$(cat /srv/work/supervisor)/syscall; do sleep 0.01; done 2>&-",
        SYS_ppoll);
    assert_prints(sh("%s | ssh host \"sh 'sh /srv/job \\$PPID'\" | head -n 1", producer), "line\n");
    assert_field(await_receipt(), "exit_code", "0");
}

static void joined_streams_do_not_mislead(void)
{
    serve("L 2>&1", "");
    assert_job_outlives_its_streams();
    drop_client("", STUBBORN_JOB);
}

static void redirected_streams_and_sudo_hide_nothing(void)
{
    serve("sudo L </dev/null 2>&1 | cat", "");
    put_sudoers(
        "Defaults env_keep += SSH_ORIGINAL_COMMAND\nalice ALL = NOPASSWD: /usr/local/bin/L");
    drop_client("", STUBBORN_JOB);
}

static void a_program_may_store_what_it_was_sent(void)
{
    serve("L", "");
    struct job *client =
        start_client("", "sh 'echo started; read a; echo $a; cat; echo $a >/srv/work/a'");
    send_input(client, "sent\n");
    await_output(client, "sent");
    send_signal(client, SIGKILL);
    assert_field(await_receipt(), "exit_code", "0");
    assert_string_equal(get_file("/srv/work/a"), "sent\n");
}

static void a_wait_for_the_lock_ends_too(void)
{
    static const char await_waiter[] =
        "until grep -q -- \"->.*:$(stat -c %i /srv/records/lock) \" /proc/locks; do sleep 0.01; done";
    serve("L", "");
    struct job *holder = start_client("", "sh 'echo started; read _'");
    struct job *waiter = START("ssh", "host", "sh 'touch /srv/work/ran'");
    sh_ok("%s", await_waiter);
    send_signal(waiter, SIGKILL);
    const char *receipt = await_receipt();
    assert_field(receipt, "outcome", "failed");
    assert_field(receipt, "reason", WENT_AWAY " before the program started");

    waiter = START("ssh", "host", "sh 'flock -n /srv/records/lock true || echo held'");
    sh_ok("%s", await_waiter);
    send_input(holder, "\n");
    assert_prints(finish_job(waiter), "held\n");
    assert_false(is_present("/srv/work/ran"));
}

static void a_wait_for_the_lock_keeps_its_limit(void)
{
    make_launcher("L", SHELL_POLICY "[args]\nfrom = ssh\n[exec]\nlock = lock\nlock_wait_ms = 50\n");
    assert_refused(sh("SSH_ORIGINAL_COMMAND='sh true' flock lock ./L"), 7, "holds the lock");
    assert_int_equal(count_strays(), 0);
}

/* Other servers, and OpenSSH where it has no pipes. */
static void sockets_serve_as_well_as_pipes(void)
{
    need_command("perl");
    make_launcher("L", SHELL_POLICY "[args]\nfrom = ssh\n[receipt]\nto = receipt\n");
    put_file(
        "server",
        "use Socket;\n"
        "socketpair(A, B, AF_UNIX, SOCK_STREAM, 0); socketpair(C, D, AF_UNIX, SOCK_STREAM, 0);\n"
        "fork or open(STDIN, '<&B'), open(STDOUT, '>&B'), open(STDERR, '>&D'), exec './L';\n"
        "shutdown(A, 1); print scalar <A>; close A; close C; wait; print $? >> 8;\n");
    assert_prints(sh("SSH_ORIGINAL_COMMAND=\"sh 'cat; echo started; sleep 999'\" perl server"),
                  "started\n124");
    assert_contains(field_of(get_file("receipt"), "reason"), WENT_AWAY);
}

TESTS(TEST_ON_EVERY_HOST(a_dropped_client_ends_a_confined_tree),
      TEST(a_terminal_or_a_closed_input_changes_nothing),
      TEST(a_session_on_a_shared_connection_ends_alone), TEST(working_leftovers_are_ended),
      TEST(a_client_that_closes_its_streams_has_not_gone),
      TEST(nor_has_one_whose_input_ends_just_after_its_output), TEST(joined_streams_do_not_mislead),
      TEST(redirected_streams_and_sudo_hide_nothing), TEST(a_program_may_store_what_it_was_sent),
      TEST(a_wait_for_the_lock_ends_too), LAUNCH_TEST(a_wait_for_the_lock_keeps_its_limit),
      LAUNCH_TEST(sockets_serve_as_well_as_pipes))

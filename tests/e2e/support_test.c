/* The other tests are only as good as these helpers. */
#include "tests/support/server.h"

#include <signal.h>

static void captures_how_a_command_ended(void)
{
    struct ran ran = sh("echo out; echo err >&2; exit 3");
    assert_exit(ran, 3);
    assert_string_equal(ran.out, "out\n");
    assert_string_equal(ran.err, "err\n");
    assert_killed(sh("kill -TERM $$"), SIGTERM);
    assert_int_equal(sh("head -c 300000 /dev/zero").out_length, 300000);
    assert_prints(sh("printf %%s %s", shell_word("it's $x")), "it's $x");
}

static void sees_a_process_that_was_left_behind(void)
{
    assert_int_equal(count_strays(), 0);
    sh_ok("setsid sleep 99 &");
    assert_int_equal(count_strays(), 1);
}

static void types_at_a_terminal(void)
{
    struct job *job = START_ON_TERMINAL("sh", "-c", "test -t 0 && read x && echo got $x; exec cat");
    send_input(job, "word\n");
    await_output(job, "got word");
    send_input(job, "\003");
    assert_killed(finish_job(job), SIGINT);
}

static void accepts_only_valid_json(void)
{
    const char *object = "{\"a\": [1, \"b c\", {}], \"d\":\"\\n\xc3\xa9\",\"e\":-1.5e3}";
    assert_field(object, "a", "[1,\"b c\",{}]");
    assert_field(object, "d", "\\n\xc3\xa9");
    assert_string_equal(field_names(object), "a d e ");
    for (const char *const *bad = WORDS("", "{", "[1,]", "{\"a\"}", "01", "\"\n\"", "\"\\x\"",
                                        "1 1", "\"\xff\"", "\"\xc0\x80\"", "\"\xed\xa0\x80\"");
         *bad; bad++)
        assert_false(is_valid_json(*bad));
}

static void imitates_hosts_without_namespaces(void)
{
    need_namespaces();
    imitate_host(HOST_DOCKER);
    assert_false(has_namespaces());
    imitate_host(HOST_UBUNTU);
    assert_false(has_namespaces());
}

static void a_private_server_has_its_daemons(void)
{
    skip_in(LATER_PASSES);
    use_private_server();
    start_syslog();
    add_user("alice");
    put_sudoers("alice ALL = (root) NOPASSWD: /usr/bin/id");
    start_sshd("");
    authorize_key("server", "alice", "restrict,command=\"sudo -n id -un\"");
    assert_prints(sh("ssh server anything"), "root\n");
    assert_contains(await_syslog("COMMAND=/usr/bin/id"), " alice : ");
    assert_exit(sh_as("alice", "sudo -n true"), 1);
    assert_string_equal(run_by_cron("0 3 * * * alice id -un; cat%input"), "alice\ninput\n");
    leave_private_server();
    assert_lacks(get_file("/etc/sudoers"), "alice ALL = (root) NOPASSWD: /usr/bin/id");
}

TESTS(TEST(a_private_server_has_its_daemons),
      TEST_ON(HOST_DOCKER, a_private_server_has_its_daemons), TEST(captures_how_a_command_ended),
      TEST(sees_a_process_that_was_left_behind), TEST(types_at_a_terminal),
      TEST(accepts_only_valid_json), TEST(imitates_hosts_without_namespaces))

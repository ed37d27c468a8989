/* The examples for sudo, installed as they say and used through the real sudo. */
#include "tests/support/example.h"

#include <stdlib.h>

#define SECRET "kept outside"

static void grant_example(const char *file)
{
    begin_example();
    add_user("alice");
    add_user("bob");
    sh_ok("groupadd -f web && usermod -aG web alice");
    install_example(file);
    put_sudoers(shown_in_example(file, "%web"));
    put_file("/etc/private", SECRET "\n");
    put_file("/var/log/nginx/access.log", "one\ntwo\n");
    put_file("/var/log/nginx/error.log", "three\n");
    sh_ok("chmod 700 /etc/private /var/log/nginx && ln -s /etc/private /var/log/nginx/link");
}

static void assert_only_logs_are_admitted(const char *launcher)
{
    assert_refused(sh_as("alice", "sudo %s /var/log/nginx/access.log /etc/private", launcher), 4,
                   "/etc/private");
    assert_exit(sh_as("alice", "sudo %s /var/log/nginx/../../../etc/private", launcher), 4);
    assert_exit(sh_as("alice", "sudo %s /var/log/nginx/link", launcher), 4);
    assert_exit(sh_as("alice", "/usr/local/sbin/%s /var/log/nginx/access.log", launcher), 4);
    assert_exit(sh_as("bob", "sudo -n %s /var/log/nginx/access.log", launcher), 1);
}

static void read_log_stands_in_for_a_wildcard(void)
{
    grant_example("read-log.policy");
    assert_prints(sh_as("alice", "sudo read-log -n 1 /var/log/nginx/access.log"), "two\n");
    assert_only_logs_are_admitted("read-log");
    sh_ok("postern log verify /var/log/read-log.jsonl");
    assert_field(receipt_in(sh_ok("tail -n 1 /var/log/read-log.jsonl")), "context",
                 "{\"SUDO_USER\":\"alice\"}");
}

static void control_service_takes_named_units(void)
{
    static const char *const refused[] = {"stop ssh",   "stop ssh nginx",    "stop nginx ssh",
                                          "edit nginx", "stop 'nginx*'",     "stop nginxXservice",
                                          "status",     "status nginx -H h", ""};
    grant_example("control-service.policy");
    sh_ok("rm -f /usr/bin/systemctl");
    put_program("/usr/bin/systemctl", "#!/bin/sh\necho \"$* [$SYSTEMD_PAGER]\"\n"
                                      "[ $3 != status ] || { (less -V) || echo no pager; }\n");
    assert_prints(sh_as("alice", "sudo control-service reload nginx"),
                  "--no-pager --no-ask-password reload nginx []\n");
    assert_contains(await_syslog("\"reload\""), "\"SUDO_USER\":\"alice\"");
    assert_prints(sh("SUDO_USER=alice SYSTEMD_PAGER=sh /usr/local/sbin/control-service status "
                     "php-fpm.service"),
                  "--no-pager --no-ask-password status php-fpm.service []\nno pager\n");
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_refused(sh_as("alice", "sudo control-service %s", refused[i]), 4, "nginx");
}

static struct job *sudo_on_terminal(const char *command)
{
    return START_ON_TERMINAL("sh", "-c",
                             textf("cd /; exec %s env TERM=xterm LESSOPEN='|touch /srv/opened' "
                                   "sudo %s",
                                   as_user("alice"), command));
}

static void type_and_await(struct job *job, const char *keys, const char *answer)
{
    send_input(job, keys);
    await_output(job, answer);
}

/* Closing the terminal first would hang the job up. */
static void assert_ends_well(struct job *job, const char *keys, const char *launcher)
{
    send_input(job, keys);
    assert_contains(await_syslog(textf("\"policy_name\":\"%s\"", launcher)), "\"exit_code\":0");
    assert_lacks(finish_job(job).out, SECRET);
    assert_prints(sh("ls -A /srv"), "");
}

static void page_log_shows_only_logs(void)
{
    need_command("less");
    grant_example("page-log.policy");
    struct job *less =
        sudo_on_terminal("page-log -N /var/log/nginx/access.log /var/log/nginx/error.log");
    await_output(less, "two");
    type_and_await(less, ":n", "three");
    type_and_await(less, "!", "not available");
    assert_ends_well(less, "\nq", "page-log");
    assert_only_logs_are_admitted("page-log");
    assert_exit(sh_as("alice", "sudo page-log '+!id' /var/log/nginx/error.log"), 4);
    assert_exit(sh_as("alice", "sudo page-log /var/log/nginx"), 4);
}

static void page_log_holds_without_the_help_of_less(void)
{
    need_command("less");
    grant_example("page-log.policy");
    sh_ok("sed -i 's/LESSSECURE=1/LESSOPEN=|touch \\/srv\\/opened %%s/' examples/page-log.policy");
    install_example("page-log.policy");
    struct job *less = sudo_on_terminal("page-log /var/log/nginx/access.log");
    await_output(less, "two");
    type_and_await(less, "!touch /srv/shell; echo $((6*7))ran\n", "done");
    type_and_await(less, "\n|.touch /srv/pipe\n", "RETURN");
    type_and_await(less, "\nv", "(END)");
    type_and_await(less, ":e /etc/private\n", "RETURN");
    type_and_await(less, "\n:e /etc/shadow\n", "RETURN");
    type_and_await(less, "\n:e /var/log/nginx/error.log\n", "RETURN");
    type_and_await(less, "\ns/srv/saved\n", "RETURN");
    assert_lacks(less->caught[0].text, "42ran");
    assert_lacks(less->caught[0].text, "root:");
    assert_lacks(less->caught[0].text, "three");
    assert_ends_well(less, "\nq", "page-log");
}

static void grant_editor(void)
{
    need_command("nano");
    grant_example("edit-motd.policy");
    put_file("/etc/motd", "old\n");
    sh_ok("chown bob:web /etc/motd && chmod 640 /etc/motd");
}

static void assert_motd_is(const char *text)
{
    assert_string_equal(get_file("/etc/motd"), text);
    assert_prints(sh("stat -c '%%U %%G %%a' /etc/motd; ls -Ad /etc/*motd* /etc/.*motd* 2>&- | "
                     "grep -v update-motd"),
                  "bob web 640\n/etc/motd\n");
}

static void edit_motd_saves_one_file(void)
{
    grant_editor();
    struct job *nano = sudo_on_terminal("edit-motd");
    await_output(nano, "old");
    type_and_await(nano, "new \023", "Wrote");
    assert_ends_well(nano, "\030", "edit-motd");
    assert_motd_is("new old\n");
    assert_refused(sh_as("alice", "sudo edit-motd /etc/private"), 4, "/etc/private");
}

static void edit_motd_holds_without_the_help_of_nano(void)
{
    grant_editor();
    sh_ok("sed -i /--restricted/d examples/edit-motd.policy");
    install_example("edit-motd.policy");
    struct job *nano = sudo_on_terminal("edit-motd");
    await_output(nano, "old");
    type_and_await(nano, "\022/etc/private\r", "/etc/private");
    type_and_await(nano, "\024echo $((6*7))ran\r", "Execut");
    type_and_await(nano, "\017.other\ry", "Error writing");
    assert_lacks(nano->caught[0].text, "42ran");
    assert_ends_well(nano, "\003\030", "edit-motd");
    assert_motd_is("old\n");
}

/* Vim saves by other means than nano, and has more ways out. */
static void edit_motd_works_with_vim(void)
{
    need_command("/usr/bin/vim");
    grant_editor();
    sh_ok(
        "sed -i 's/= nano/= vim/; s/--ignorercfiles/-n/; s/--restricted/--clean/' examples/edit-motd.policy");
    install_example("edit-motd.policy");
    struct job *vim = sudo_on_terminal("edit-motd");
    await_output(vim, "old");
    assert_ends_well(vim,
                     ":silent! r /etc/private\r:silent! r !id\r:silent! w! /srv/saved\r"
                     ":silent! w! /etc/motd.new\r:s/old/new/\r:wq\r",
                     "edit-motd");
    assert_motd_is("new\n");
}

FIRST_PASS_TESTS(TEST(read_log_stands_in_for_a_wildcard),
                 EXAMPLE_TEST(control_service_takes_named_units),
                 EXAMPLE_TEST(page_log_shows_only_logs),
                 EXAMPLE_TEST(page_log_holds_without_the_help_of_less),
                 EXAMPLE_TEST(edit_motd_saves_one_file),
                 EXAMPLE_TEST(edit_motd_holds_without_the_help_of_nano),
                 EXAMPLE_TEST(edit_motd_works_with_vim))

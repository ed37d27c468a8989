/* Which route a launch takes, and what is particular to the one by namespaces. */
#include "tests/support/support.h"

#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool hides_processes(void)
{
    struct ran ran = RUN("./L", textf("test -e /proc/%d/cmdline || echo hidden", getpid()));
    const char *receipt = receipt_in(ran.err);
    bool is_hidden = strcmp(ran.out, "hidden\n") == 0;
    assert_field(receipt, "not_enforced", "[]");
    assert_int_equal(strstr(field_of(receipt, "enforced"), "processes") != NULL, is_hidden);
    return is_hidden;
}

static void processes_are_hidden_wherever_namespaces_are_usable(void)
{
    make_confined_shell("read_write = .\n");
    for (int round = 0; round < 2; round++, become_unprivileged()) {
        assert_int_equal(hides_processes(), has_namespaces());
        assert_contains(RUN("./L", "--postern-check", "true").out,
                        has_namespaces() ? "route:       namespaces" : "route:       the broker");
    }
}

static void hiding_processes_can_be_turned_off_in_any_spelling(void)
{
    need_landlock(1);
    for (const char *const *line = WORDS("hide_processes = No", "namespaces = never"); *line;
         line++) {
        make_confined_shell("[sandbox]\n%s\n", *line);
        assert_false(hides_processes());
    }
}

static void root_without_the_power_to_mount_keeps_its_power_over_files(void)
{
    need_root();
    need_landlock(1);
    need_command("setpriv");
    make_confined_shell("read_write = .\n");
    sh_ok("echo theirs >file; chmod 600 file; chown 12:34 file");
    struct ran ran = sh("setpriv --bounding-set=-sys_admin ./L 'cat file; chown 56 file'");
    assert_prints(ran, "theirs\n");
    assert_lacks(field_of(receipt_in(ran.err), "enforced"), "processes");
}

static void a_directory_shared_with_a_group_keeps_that_group(void)
{
    need_root();
    need_landlock(1);
    make_confined_shell("read_write = shared\n");
    sh_ok(
        "mkdir shared; echo a >shared/file; chown -R 1:100 shared; chmod 777 $TMPDIR; chmod a+rx . ..");
    assert_prints(
        sh("setpriv --reuid=1 --regid=1 --groups=100 ./L 'cp -p shared/file shared/copy'; "
           "stat -c %%g shared/copy"),
        "100\n");
}

static void mounts_beneath_a_read_grant_are_read_only_too(void)
{
    need_root();
    need_namespaces();
    make_confined_shell("read_only = shown\n");
    put_file("script", "mkdir -p 'shown/a b'; mount -t tmpfs none 'shown/a b'; : >'shown/a b/f'\n"
                       "./L 'cd shown/a*; ls; chmod 600 f || echo kept; touch g || echo kept'");
    for (enum host host = HOST_THIS; host <= HOST_WSL; host++) {
        imitate_host(host);
        if (has_namespaces())
            assert_prints(sh("unshare -m sh -e script"), "f\nkept\nkept\n");
    }
}

static void no_name_in_an_ungranted_directory_seems_to_be_written(void)
{
    make_confined_shell("read_write = sub/out\n");
    sh_ok("mkdir -p sub/out");
    assert_prints(
        RUN("./L", "for f in f sub/f /f /dev/f; do touch $f && echo $f; done; touch /dev/null"),
        "");
}

static void write_grants_that_link_keep_their_carve_outs(void)
{
    need_namespaces();
    put_file("a/git/hooks/run", "");
    put_file("a/secret", "");
    put_file("a/plain/file", "");
    put_file("outside", "");
    sh_ok("mkdir b");
    make_confined_shell(
        "read_write = a\nread_write = b\nread_only = a/git/hooks\nhide = a/secret\n");
    assert_prints(
        RUN("./L",
            "for f in a/git/hooks/run a/secret outside; do ln $f b/link && echo $f; done; "
            "ln a/plain/file a/git/hooks/new && echo in; mv a/plain b/plain; mv a/git b/git; "
            "ls b/plain a/git/hooks"),
        "a/git/hooks:\nrun\n\nb/plain:\nfile\n");
}

static void output_to_a_file_is_whole_or_the_run_fails(void)
{
    make_confined_shell("[limits]\nfile_size = 1M\n");
    assert_prints(sh("./L 'head -c 900000 /dev/zero' >whole; wc -c <whole"), "900000\n");
    assert_prints(sh("./L 'head -c 1048577 /dev/zero' >cut || wc -c <cut"), "1048576\n");
}

static void the_callers_terminal_keeps_its_name(void)
{
    make_confined_shell("");
    START_ON_TERMINAL("sleep", "60"); /* so that the number is not the first */
    struct job *job = START_ON_TERMINAL(
        "sh", "-c",
        "./L \"test \\$(tty) = $(tty) && echo named >$(tty); chmod 666 $(tty) || echo kept\"");
    await_output(job, "named");
    await_output(job, "kept");
    assert_exit(finish_job(job), 0);
}

/* The script has no job control, so nobody else would take the terminal back for it. */
static void an_interactive_shell_gives_the_terminal_back(void)
{
    need_command("bash");
    make_confined_shell("");
    for (const char *const *shell = WORDS("sh -i", "bash --norc -i"); *shell; shell++) {
        struct job *job = START_ON_TERMINAL(
            "sh", "-c",
            textf("./L '%s'; echo \"ended $?\"; read line; echo \"got $line\"", *shell));
        send_input(job, "exit 3\n");
        await_output(job, "ended 3");
        send_input(job, "it\n");
        await_output(job, "got it");
        finish_job(job);
    }
}

static void a_terminal_that_is_no_stream_stays_closed(void)
{
    make_confined_shell("");
    struct job *job = START_ON_TERMINAL(
        "sh", "-c", "./L 'echo reached >/dev/tty || echo closed' </dev/null 2>/dev/null | cat");
    await_output(job, "closed");
    assert_lacks(finish_job(job).out, "reached");
}

/* Before Linux 5.19 the broker can signal the sender only once it has answered. */
static void a_script_can_signal_its_own_group(void)
{
    make_confined_shell("");
    assert_prints(sh("trap 'echo outside' TERM; ./L 'trap \"echo inside\" TERM; kill 0; sleep .2'"),
                  "inside\n");
}

static void with_no_broker_a_grant_where_others_bind_leaves_only_pairs(void)
{
    need_namespaces();
    make_confined_shell("read_only = /tmp\n");
    assert_contains(RUN("./L", "--postern-check", "true").out, "connected pairs only");
}

static void a_kept_file_is_protected_or_must_be_granted(void)
{
    make_confined_shell("read_write = out\n[exec]\nkeep_fd = 3\n");
    sh_ok("mkdir out; : >log; chmod 600 log");
    struct ran ran = sh("./L 'chmod 666 /dev/fd/3; echo kept >&3' 3>>log");
    if (host_has_landlock(1) && host_has_listener())
        assert_exit(ran, 0);
    else
        assert_refused(ran, 6, "must be granted");
    assert_prints(sh("stat -c %%a log; ./L 'echo in >&3' 3>out/log; cat out/log"), "600\nin\n");
}

static void a_program_does_not_read_its_own_output(void)
{
    make_confined_shell("read_only = .\n[limits]\nfile_size = 8M\n");
    sh_ok("seq 100000 >input");
    assert_prints(sh("./L 'grep -h . input output' >output; cmp input output"), "");
}

static void a_named_pipe_on_standard_input_ends(void)
{
    need_command("python3");
    make_confined_shell("");
    assert_prints(
        sh("mkfifo pipe; : >pipe & exec <pipe; wait; ./L '/usr/bin/python3 -c \"import select; "
           "print(select.select([0], [], [], 9)[0])\"'"),
        "[0]\n");
}

static void a_proc_in_a_grant_leads_nowhere(void)
{
    need_root();
    need_namespaces();
    make_confined_shell("read_only = shown\n[exec]\nuser = 1:1\n");
    put_file("secret", "hunter2\n");
    put_file("script", "mkdir -p shown/proc; chmod a+rx . ..; mount -t proc proc shown/proc\n"
                       "mkfifo ready; setpriv --reuid=1 --regid=1 --clear-groups sh -c "
                       "'echo; exec sleep 60' >ready &\nread line <ready\n"
                       "./L \"cat shown/proc/$!/cwd/secret || echo denied\"; kill $!");
    assert_prints(sh("unshare -m sh -e script"), "denied\n");
}

static void proc_can_be_hidden(void)
{
    need_namespaces();
    make_confined_shell("hide = /proc\nread_write = .\n");
    assert_line_fails("cat /proc/meminfo");
    make_confined_shell("hide = /proc\nbase = false\nreadable = /usr\n");
    assert_line_fails("cat /proc/meminfo || cat /proc/self/status");
}

/* Each is given the value that it has, so that a failure changes nothing. */
static void the_hosts_part_of_proc_cannot_be_changed(void)
{
    make_confined_shell("[net]\nmode = allow\n");
    assert_prints(RUN("./L",
                      "for f in meminfo self/net/dev; do chmod 444 /proc/$f && echo $f; done; "
                      "f=/proc/$PPID/oom_score_adj; n=$(cat $f); echo $n >$f && echo $f; :"),
                  "");
}

static void a_directory_that_the_user_cannot_reach_is_no_obstacle(void)
{
    need_root();
    make_confined_shell("");
    sh_ok("mkdir -p closed/here; chmod 700 closed; chmod a+rx . ..; chmod 777 $TMPDIR");
    assert_prints(sh("cd closed/here; setpriv --reuid=1 --regid=1 --clear-groups %s 'echo ran'",
                     in_test("L")),
                  "ran\n");
}

static void runs_at_once_have_distinct_process_ids(void)
{
    if (!is_present("/proc/sys/kernel/ns_last_pid"))
        skip_because("this kernel lets no namespace choose its numbers");
    make_confined_shell("");
    for (int round = 0; round < 2; round++, become_unprivileged())
        assert_prints(sh("(for run in 1 2 3 4; do ./L 'echo $$' & done; wait) | sort -u | wc -l"),
                      "4\n");
}

static void a_directory_with_an_access_list_gets_no_user_namespace(void)
{
    static const uint16_t list[] = {2,      0,      1,    7, 0xffff, 0xffff, 2,    6,
                                    33,     0,      4,    0, 0xffff, 0xffff, 0x10, 7,
                                    0xffff, 0xffff, 0x20, 0, 0xffff, 0xffff};
    need_landlock(1);
    make_confined_shell("read_write = shared\n");
    sh_ok("mkdir shared");
    if (setxattr("shared", "system.posix_acl_default", list, sizeof list, 0) != 0)
        skip_because("this file system has no access lists");
    become_unprivileged();
    assert_prints(RUN("./L", "cd shared; : >file; cp -p file copy && echo copied"), "copied\n");
}

static void the_callers_session_cannot_be_reniced(void)
{
    make_confined_shell("");
    become_unprivileged();
    struct job *job = START_ON_TERMINAL("./L", "echo 0 >/proc/self/autogroup || echo denied");
    await_output(job, "denied\r");
    finish_job(job);
}

TESTS(TEST_ON_EVERY_HOST(runs_at_once_have_distinct_process_ids),
      TEST(a_directory_with_an_access_list_gets_no_user_namespace),
      TEST_ON_EVERY_HOST(the_callers_session_cannot_be_reniced),
      TEST_ON_EVERY_HOST(a_kept_file_is_protected_or_must_be_granted),
      TEST_ON_EVERY_HOST(a_program_does_not_read_its_own_output),
      TEST_ON_EVERY_HOST(a_named_pipe_on_standard_input_ends),
      TEST(a_proc_in_a_grant_leads_nowhere), TEST_ON(HOST_RHEL_9, a_proc_in_a_grant_leads_nowhere),
      TEST_ON(HOST_RHEL_8, a_proc_in_a_grant_leads_nowhere), TEST(proc_can_be_hidden),
      TEST_ON(HOST_RHEL_9, proc_can_be_hidden), TEST_ON(HOST_RHEL_8, proc_can_be_hidden),
      TEST_ON_EVERY_HOST(the_hosts_part_of_proc_cannot_be_changed),
      TEST_ON_EVERY_HOST(a_directory_that_the_user_cannot_reach_is_no_obstacle),
      TEST_ON_EVERY_HOST(processes_are_hidden_wherever_namespaces_are_usable),
      LAUNCH_TEST(hiding_processes_can_be_turned_off_in_any_spelling),
      LAUNCH_TEST(root_without_the_power_to_mount_keeps_its_power_over_files),
      TEST(a_directory_shared_with_a_group_keeps_that_group),
      TEST(mounts_beneath_a_read_grant_are_read_only_too),
      TEST_ON_EVERY_HOST(no_name_in_an_ungranted_directory_seems_to_be_written),
      TEST_ON_EVERY_HOST(write_grants_that_link_keep_their_carve_outs),
      TEST_ON_EVERY_HOST(output_to_a_file_is_whole_or_the_run_fails),
      TEST_ON_EVERY_HOST(the_callers_terminal_keeps_its_name),
      TEST_ON_EVERY_HOST(an_interactive_shell_gives_the_terminal_back),
      TEST_ON_EVERY_HOST(a_terminal_that_is_no_stream_stays_closed),
      TEST_ON_EVERY_HOST(a_script_can_signal_its_own_group),
      LAUNCH_TEST_ON(HOST_RHEL_8, with_no_broker_a_grant_where_others_bind_leaves_only_pairs))

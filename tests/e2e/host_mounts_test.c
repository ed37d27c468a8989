/* What a launch makes of the mounts that a host has, and of those that come and go during it. */
#include "tests/support/support.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define AS_USER "setpriv --reuid=1 --regid=1 --clear-groups "

static const char *entrance;

/* A mount namespace plays the host. The test stays outside, and so cleans up no mounted file. */
static void start_host(void)
{
    need_root();
    need_namespaces();
    need_command("setpriv");
    need_command("nsenter");
    sh_ok("chmod a+rx . ..; chmod 777 $TMPDIR");
    struct job *job =
        START("unshare", "-m", "--propagation", "private", "sh", "-c", "echo ready; read line");
    await_output(job, "ready");
    entrance = textf("exec nsenter -t %d -m -w", job->pid);
}

static struct ran on_host(const char *line)
{
    return sh("%s sh -ec %s", entrance, shell_word(line));
}

static struct job *start_on_host(const char *command)
{
    struct job *job = START("sh", "-c", textf("%s %s", entrance, command));
    await_output(job, "ready");
    return job;
}

static void assert_prints_for_each_user(const char *line, const char *out)
{
    assert_prints(sh("%s ./L %s", entrance, shell_word(line)), out);
    assert_prints(sh("%s " AS_USER "./L %s", entrance, shell_word(line)), out);
}

/* WSL mounts it with noatime. */
static void processes_are_hidden_however_proc_keeps_times(void)
{
    make_confined_shell("");
    start_host();
    for (const char *const *option = WORDS("noatime", "strictatime", "relatime,nodiratime");
         *option; option++) {
        assert_exit(on_host(textf("mount --options-mode ignore -o remount,bind,%s /proc", *option)),
                    0);
        assert_prints_for_each_user("echo $PPID", "1\n");
    }
}

static void mounts_of_any_name_and_flags_keep_those_and_become_read_only(void)
{
    make_confined_shell("read_only = shown\n");
    start_host();
    put_file("script",
             "mkdir shown; cd shown\n"
             "for d in 'a\nb' 'c\\040' 'd - proc ' 'e\t#' 'f (deleted)'; do mkdir \"$d\"\n"
             "mount -t tmpfs -o nosymfollow,strictatime none \"$d\"\n"
             "mount -t tmpfs -o nosuid,nodev,noexec,noatime,nosymfollow none \"$d\"\n"
             "cp /bin/true \"$d/f\"; chown 1:1 \"$d/f\"; ln -s f \"$d/link\"; done");
    if (on_host("sh -e script").status != 0)
        skip_because("this host has no nosymfollow");
    assert_prints_for_each_user("for d in shown/*; do cmp /bin/true \"$d/f\" && ! \"$d/f\" && "
                                "! chmod 700 \"$d/f\" && ! cmp /bin/true \"$d/link\" && printf .; "
                                "done",
                                ".....");
}

static void a_mount_that_lies_beneath_another_counts_for_nothing(void)
{
    make_confined_shell("read_only = shown\n");
    start_host();
    assert_exit(
        on_host("mkdir -p shown/a/proc shown/a/link/deep; cd shown; mount -t proc proc a/proc; "
                "mount -t tmpfs none a/link/deep; mount -t tmpfs none a; mkdir a/proc; "
                "echo text >a/proc/file; ln -s proc a/link"),
        0);
    assert_prints_for_each_user("cat shown/a/link/file", "text\n");
}

/* With its device closed at once, the user gets ENOTCONN there, and all others EACCES. */
static void a_dead_mount_in_a_grant_is_no_obstacle(void)
{
    make_confined_shell("read_only = shown\n");
    start_host();
    put_file("shown/file", "text\n");
    if (on_host(
            "mkdir shown/dead; mount -i -t fuse -o fd=3,rootmode=40000,user_id=1,group_id=1 none "
            "shown/dead 3<>/dev/fuse")
            .status != 0)
        skip_because("this host has no FUSE");
    assert_prints_for_each_user("cat shown/file; echo $PPID", "text\n1\n");
}

/* In its user namespace the launcher has no power over a directory of another group. */
static void close_directory(const char *path)
{
    assert_exit(on_host(textf("chown 1:100 %s; chmod 0 %s", path, path)), 0);
}

static void a_mount_that_is_closed_at_first_does_not_become_writable(void)
{
    make_confined_shell("read_only = shown\n");
    start_host();
    assert_exit(on_host("mkdir -p shown/a/b; mount -t tmpfs none shown/a/b; : >shown/a/b/f; "
                        "chown 1:1 shown/a/b/f"),
                0);
    close_directory("shown/a");
    struct job *job = start_on_host(AS_USER "./L 'echo ready; read line; "
                                            "chmod 600 shown/a/b/f || echo kept'");
    sh_ok("chmod 755 shown/a");
    send_input(job, "\n");
    assert_prints(finish_job(job), "ready\nkept\n");
}

static void a_receipt_claims_hidden_processes_only_if_no_proc_shows_them(void)
{
    start_host();
    assert_exit(on_host("mkdir -p work/root/proc; mount -t proc proc work/root/proc"), 0);
    close_directory("work/root");
    for (const char *const *mode = WORDS("auto", "true"); *mode; mode++) {
        make_confined_shell("read_write = work\n[sandbox]\nhide_processes = %s\n", *mode);
        for (const char *const *user = WORDS("", AS_USER); *user; user++) {
            sh_ok("chmod 0 work/root");
            struct ran ran =
                on_host(textf("%s./L 'chmod 700 work/root; ls -d work/root/proc/1; :'", *user));
            bool shows = strcmp(*mode, "auto") == 0 && host_has_landlock(1);
            assert_prints(ran, shows ? "work/root/proc/1\n" : "");
            assert_int_equal(!strstr(field_of(receipt_in(ran.err), "enforced"), "processes"),
                             shows);
        }
    }
}

static void a_gate_hides_processes_in_every_proc(void)
{
    make_launcher("L", SHELL_POLICY "[sandbox]\nhide_processes = true\n");
    start_host();
    assert_exit(on_host("mkdir proc; mount -t proc proc proc"), 0);
    assert_prints_for_each_user("ls proc; :", "");
}

static void a_grant_that_waits_to_be_mounted_is_usable(void)
{
    start_host();
    sh_ok("mkdir debug");
    for (const char *const *route = WORDS("auto", "never"); *route; route++) {
        make_confined_shell("read_only = debug/tracing\n[sandbox]\nnamespaces = %s\n", *route);
        if (on_host("mount -t tmpfs none debug; mount -t debugfs none debug; stat debug/tracing")
                .status != 0)
            skip_because("this kernel mounts nothing on demand in debugfs");
        assert_prints(on_host("./L 'ls debug/tracing | grep -x README'"), "README\n");
        if (!host_has_landlock(1) || !host_has_listener())
            return;
    }
}

static struct ran mount_during(const char *line)
{
    assert_exit(on_host("mkdir -p place/late; mount --bind place place; mount --make-shared place"),
                0);
    struct job *job = start_on_host(textf("./L 'echo ready; read line; %s'", line));
    assert_exit(on_host("mount -t tmpfs none place/late; : >place/late/file"), 0);
    send_input(job, "\n");
    return finish_job(job);
}

static void a_later_mount_does_not_reach_a_confined_program(void)
{
    make_confined_shell("read_only = place\n");
    start_host();
    assert_prints(mount_during("ls place/late; chmod 600 place/late/file || echo kept"),
                  "ready\nkept\n");
}

/* Otherwise nothing that the host mounts on demand could be used. */
static void a_later_mount_reaches_a_gate_and_none_comes_back(void)
{
    make_launcher("L", SHELL_POLICY "[sandbox]\nhide_processes = true\n");
    start_host();
    assert_prints(mount_during("ls place/late; mount -t tmpfs none place/late"), "ready\nfile\n");
    assert_prints(on_host("ls place/late"), "file\n");
}

static void the_run_ends_when_the_host_undoes_a_tmpfs_in_a_grant(void)
{
    need_namespaces();
    make_confined_shell("read_write = .\ntmpfs = a/cache\n");
    for (const char *const *change = WORDS("rmdir a/cache", "mv a b"); *change; change++) {
        sh_ok("mkdir -p a/cache");
        struct job *job = START("./L", "echo ready; exec sleep 600");
        await_output(job, "ready");
        sh_ok("%s", *change);
        const char *receipt = receipt_in(finish_job(job).err);
        assert_field(receipt, "signal", "9");
        assert_field(receipt, "not_enforced", "[\"tmpfs\"]");
        assert_contains(field_of(receipt, "reason"), "a/cache' was replaced, removed or renamed");
    }
}

static void the_program_cannot_move_a_tmpfs_away(void)
{
    need_namespaces();
    sh_ok("mkdir -p a/cache");
    for (const char *const *line = WORDS("", "hide = **/.env\n"); *line; line++) {
        make_confined_shell("read_write = .\ntmpfs = a/cache\n%s", *line);
        assert_prints(RUN("./L", "mv a b || rmdir a/cache || : >a/cache/file"), "");
        assert_prints(sh("ls -d a/*; ls a/cache"), "a/cache\n");
        if (!host_has_listener())
            return;
    }
}

static void grants_with_like_names_each_get_their_parents(void)
{
    const char *paths = "t/a/b/c t/a/b-/c t/a/bc/d/e t/a/bc/d/f t/ab/c t/b";
    need_namespaces();
    make_confined_shell("tmpfs = t\n%s", sh_ok("printf 'read_only = %%s\\n' %s", paths));
    sh_ok("for p in %s; do mkdir -p $p; printf . >$p/file; done", paths);
    assert_prints(RUN("./L", textf("for p in %s; do cat $p/file; done", paths)), "......");
}

/* Output to a file adds a thread to the supervisor. */
static void no_thread_in_sight_stays_in_the_hosts_network(void)
{
    const char *line = "cat /proc/[0-9]*/task/*/net/unix | grep -vc ^Num; :";
    need_namespaces();
    make_confined_shell("[net]\nmode = loopback\n");
    int pair[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, pair), 0);
    assert_prints(RUN("./L", line), "0\n");
    assert_prints(sh("./L '%s' >log; cat log", line), "0\n");
    close(pair[0]);
    close(pair[1]);
}

/* Each round doubles them. */
static void the_last_of_a_thousand_mounts_is_read_only_too(void)
{
    make_confined_shell("read_only = shown\n");
    start_host();
    assert_exit(on_host("mkdir shown; mount -t tmpfs none shown; cd shown; : >f; chown 1:1 f; "
                        "for i in 0 1 2 3 4 5 6 7 8 9; do mkdir $i; mount --rbind . $i; done"),
                0);
    assert_prints_for_each_user("cd shown/9/8/7/6/5/4/3/2/1/0 && ls f && ! chmod 600 f", "f\n");
}

/* Mounts are made in four ways: in the host's tree, and in a new root with Landlock, without it,
 * and by the older calls. */
#define TEST_EACH_WAY(test) \
    TEST(test), TEST_ON(HOST_WSL, test), TEST_ON(HOST_RHEL_9, test), TEST_ON(HOST_RHEL_8, test)

TESTS(TEST_EACH_WAY(processes_are_hidden_however_proc_keeps_times),
      TEST_EACH_WAY(mounts_of_any_name_and_flags_keep_those_and_become_read_only),
      TEST_EACH_WAY(a_mount_that_lies_beneath_another_counts_for_nothing),
      TEST_EACH_WAY(a_dead_mount_in_a_grant_is_no_obstacle),
      TEST_EACH_WAY(a_mount_that_is_closed_at_first_does_not_become_writable),
      TEST_EACH_WAY(a_receipt_claims_hidden_processes_only_if_no_proc_shows_them),
      TEST(a_gate_hides_processes_in_every_proc),
      TEST_EACH_WAY(a_grant_that_waits_to_be_mounted_is_usable),
      TEST_EACH_WAY(a_later_mount_does_not_reach_a_confined_program),
      TEST(a_later_mount_reaches_a_gate_and_none_comes_back),
      TEST_EACH_WAY(the_run_ends_when_the_host_undoes_a_tmpfs_in_a_grant),
      TEST_EACH_WAY(the_program_cannot_move_a_tmpfs_away),
      TEST_EACH_WAY(grants_with_like_names_each_get_their_parents),
      TEST_EACH_WAY(no_thread_in_sight_stays_in_the_hosts_network),
      TEST_EACH_WAY(the_last_of_a_thousand_mounts_is_read_only_too))

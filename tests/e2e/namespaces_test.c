/* The keys that need namespaces: carve-outs, fs.hide, fs.tmpfs and sandbox.hide_processes. */
#include "tests/support/probing.h"
#include "tests/support/support.h"

#include <signal.h>
#include <unistd.h>

/* Root and an ordinary user get their namespaces by different means. */
static void as_each_user(void (*check)(void))
{
    need_namespaces();
    check();
    if (geteuid() != 0)
        return;
    become_unprivileged();
    if (has_namespaces())
        check();
}

static void assert_enforced(const char *guarantee)
{
    assert_contains(field_of(receipt_in(RUN("./L", "true").err), "enforced"), guarantee);
}

static void check_carve_out(void)
{
    const char *before = describe_tree("repo/.git/hooks");
    assert_prints(RUN("./L", "cd repo; : >new && : >.git/index && cat .git/hooks/hook"), "hook\n");
    for (const char *const *line =
             WORDS("echo x >.git/hooks/hook", ": >.git/hooks/new", "chmod 777 .git/hooks/hook",
                   "rm -r .git/hooks", "mv .git/hooks .git/x", "mv .git x", "mv ../repo ../x",
                   "ln .git/hooks/hook x", "echo x >.git/config", "mv new .git/config",
                   "umount -l .git/hooks");
         *line; line++)
        assert_line_fails(textf("cd repo; %s", *line));
    assert_string_equal(describe_tree("repo/.git/hooks"), before);
    assert_enforced("carve_outs");
}

static void a_carve_out_stays_read_only(void)
{
    make_confined_shell(
        "read_write = .\nread_only = repo/.git/hooks\nread_only = repo/.git/config\n");
    put_file("repo/.git/hooks/hook", "hook\n");
    put_file("repo/.git/config", "config\n");
    as_each_user(check_carve_out);
}

static void a_carve_out_passes_the_probe(void)
{
    need_confinement();
    need_namespaces();
    make_launcher("L", PROBE_POLICY "%sread_write = .\nread_only = kept\nread_write = kept/open\n",
                  probe_grants());
    sh_ok(
        "mkdir writable; probe_files prepare kept; probe_files prepare kept/open; rm kept/*/fifo");
    assert_allowed("probe_files write kept/open");
    const char *before = describe_tree("kept");
    assert_allowed("probe_files read kept");
    assert_denied("probe_files write kept");
    assert_denied("probe_files metadata kept");
    assert_string_equal(describe_tree("kept"), before);
}

static void a_carve_out_holds_for_the_working_directory_and_the_launchers_view(void)
{
    need_namespaces();
    make_confined_shell("read_write = ..\nread_only = .\n[exec]\nworkdir = kept\n");
    put_file("kept/file", "text\n");
    const char *before = describe_tree("kept");
    assert_line_fails("echo x >file");
    assert_line_fails("chmod 600 file");
    assert_line_fails("echo x >/proc/$PPID/root$PWD/file");
    assert_line_fails("chmod 600 /proc/$PPID/root$PWD/file");
    assert_prints(sh("./L 'echo x >/dev/stdin || chmod 600 /dev/stdin || echo held' <kept/file"),
                  "held\n");
    assert_string_equal(describe_tree("kept"), before);
}

static void a_carve_out_must_exist_unless_it_is_optional(void)
{
    need_namespaces();
    make_confined_shell("read_write = .\nread_only = absent\n");
    assert_refused(RUN("./L", "mkdir absent"), 5, "absent");
    make_confined_shell("read_write = .\nread_only = -absent\n");
    assert_line_fails("mkdir absent");
    assert_false(is_present("absent"));
}

static void check_hidden(void)
{
    const char *before = describe_tree("app");
    struct ran ran = RUN("./L", "cat app/.env app/keys/key; ls app/keys; cat app/open");
    assert_prints(ran, "open\n");
    for (const char *const *line =
             WORDS("echo x >app/.env", ": >app/keys/new", "mv app x", "rm app/.env",
                   "ln app/.env x", "mv app/keys x", "chmod 777 app/keys && : >app/keys/new");
         *line; line++)
        assert_line_fails(*line);
    assert_string_equal(describe_tree("app"), before);
    assert_enforced("carve_outs");
}

static void what_is_hidden_cannot_be_read_or_written(void)
{
    make_confined_shell("read_write = .\nhide = app/.env\nhide = app/keys\nhide = -absent\n");
    put_file("app/.env", "hunter2\n");
    put_file("app/keys/key", "hunter2\n");
    put_file("app/open", "open\n");
    as_each_user(check_hidden);
    assert_false(is_present("absent"));
}

static void check_tmpfs(void)
{
    assert_prints(RUN("./L", "ls -A cache; echo x >cache/new && chmod +x cache/new && "
                             "cat cache/new cache/deep/kept/file; : >cache/deep/kept/written"),
                  "deep\nx\nkept\n");
    assert_prints(sh("ls -A cache; rm cache/deep/kept/written"), "deep\nold\n");
    assert_enforced("tmpfs");
}

static void a_tmpfs_is_private_and_shows_the_grants_beneath_it(void)
{
    make_confined_shell("tmpfs = cache\nread_write = cache/deep/kept\n");
    put_file("cache/old", "old\n");
    put_file("cache/deep/kept/file", "kept\n");
    as_each_user(check_tmpfs);
}

static void check_private_tmp(void)
{
    assert_prints(RUN("./L", "f=$(mktemp) && cat input >$f && cat $f; cat secret; pwd"),
                  textf("text\n%s\n", in_test("")));
    assert_line_fails("echo x >input");
    assert_prints(sh("ls -A $TMPDIR"), "");
}

/* The test's own directory, which is the program's too, lies beneath /tmp. */
static void a_private_tmp_works_on_every_host(void)
{
    make_confined_shell("tmpfs = /tmp\nread_only = input\n");
    put_file("input", "text\n");
    put_file("secret", "hunter2\n");
    check_private_tmp();
    become_unprivileged();
    check_private_tmp();
}

static void check_hidden_processes(void)
{
    struct job *other = START("act", "signals", "a-marker");
    await_output(other, "ready");
    const char *line = "cat /proc/[0-9]*/cmdline | xargs -0";
    assert_contains(sh_ok("%s", line), "a-marker");
    struct ran ran = RUN("./L", line);
    assert_contains(ran.out, "xargs");
    assert_lacks(ran.out, "a-marker");
    assert_enforced("processes");
    assert_string_not_equal(RUN("./L", "echo $$").out, "1\n");
    assert_killed(RUN("./L", "exec act raise 15"), SIGTERM);
    assert_exit(RUN("./L", "act await-reaping && exit 9"), 9);
    assert_field(receipt_in(RUN("./L", "setsid sleep 99 &").err), "leftovers_killed", "1");

    struct job *job = START("./L", "setsid sleep 99 & echo ready; sleep 99");
    await_output(job, "ready");
    send_signal(job, SIGKILL);
    assert_killed(finish_job(job), SIGKILL);
    await_no_strays();
}

static void hidden_processes_leave_the_program_an_ordinary_one(void)
{
    make_confined_shell("read_only = %s\n[sandbox]\nhide_processes = true\n",
                        in_build("tests/programs"));
    as_each_user(check_hidden_processes);
}

static void a_gate_can_hide_processes(void)
{
    make_launcher("L", SHELL_POLICY "[sandbox]\nhide_processes = true\n");
    as_each_user(check_hidden_processes);
}

static void a_timeout_ends_a_tree_in_a_pid_namespace(void)
{
    need_namespaces();
    make_confined_shell(
        "[sandbox]\nhide_processes = true\n[exec]\ntimeout_ms = 150\ngrace_ms = 50\n");
    struct ran ran = RUN("./L", "trap '' TERM; setsid sleep 99 & sleep 99");
    assert_exit(ran, 124);
    assert_field(receipt_in(ran.err), "outcome", "timed_out");
    assert_int_equal(count_strays(), 0);
}

static void check_identity(void)
{
    const char *line = "id -u; id -g; stat -c %u:%g .";
    assert_prints(RUN("./L", line), sh_ok("%s", line));
    const char *namespace = "readlink /proc/self/ns/mnt";
    assert_string_not_equal(RUN("./L", namespace).out, sh_ok("%s", namespace));
}

static void namespaces_keep_the_callers_identity(void)
{
    make_confined_shell("[sandbox]\nnamespaces = always\n");
    as_each_user(check_identity);
}

static void namespaces_are_the_default_only_when_confined(void)
{
    const char *line = "readlink /proc/self/ns/mnt /proc/self/ns/user /proc/self/ns/pid";
    need_landlock(1);
    need_namespaces();
    make_confined_shell("read_write = .\n");
    assert_string_not_equal(sh_ok("./L '%s'", line), sh_ok("%s", line));
    make_launcher("L", SHELL_POLICY);
    assert_prints(RUN("./L", line), sh_ok("%s", line));
    make_confined_shell("read_write = .\n[sandbox]\nnamespaces = never\n");
    assert_prints(RUN("./L", line), sh_ok("%s", line));
    make_confined_shell("read_write = .\nhide = L\n[sandbox]\nnamespaces = never\n");
    assert_prints(RUN("./L", textf("cat L || %s", line)), sh_ok("%s", line));
}

static void a_key_that_needs_namespaces_is_refused_without_them(void)
{
    sh_ok("mkdir sub");
    make_confined_shell("read_write = .\ntmpfs = sub\n");
    assert_refused(RUN("./L", "echo >>runs"), 6, "tmpfs");
    assert_refused(RUN("./L", "--postern-check", "true"), 6, "tmpfs");
    assert_false(is_present("runs"));
    make_confined_shell("read_write = .\ntmpfs = sub\n[sandbox]\nwithout = tmpfs\n");
    struct ran ran = RUN("./L", "echo >>runs");
    assert_field(receipt_in(ran.err), "not_enforced", "[\"tmpfs\"]");
    assert_prints(sh("cat runs; ls -A $TMPDIR"), "\n");
}

/* A container masks parts of /proc, and the kernel then refuses it a fresh one. */
static void a_masked_proc_gives_hidden_processes_or_a_refusal(void)
{
    need_root();
    need_namespaces();
    make_confined_shell("read_write = .\nread_only = /proc\n[sandbox]\nhide_processes = true\n");
    put_file("script", "mount --bind /dev/null /proc/uptime; chmod 777 . $TMPDIR\n"
                       "chroot --userspec=65534:65534 --skip-chdir / ./L "
                       "'echo >>runs; cat /proc/[0-9]*/comm; :'\n");
    struct ran ran = sh("unshare -m sh -e script");
    if (ran.status == 0) {
        assert_string_equal(get_file("runs"), "\n");
        assert_contains(ran.out, "sh\n");
        assert_lacks(ran.out, get_file("/proc/self/comm"));
    } else {
        assert_refused(ran, 6, "processes");
        assert_false(is_present("runs"));
    }
}

static void no_mount_reaches_the_host(void)
{
    need_root();
    need_namespaces();
    make_confined_shell("read_write = .\nread_only = a\nhide = b\ntmpfs = c\n"
                        "[sandbox]\nhide_processes = true\n");
    sh_ok("mkdir a b c; unshare -m sh -ec 'mount --make-rshared /; cat /proc/self/mounts >before; "
          "./L true; cat /proc/self/mounts >after'");
    assert_string_equal(get_file("after"), get_file("before"));
}

TESTS(LAUNCH_TEST(a_carve_out_stays_read_only), LAUNCH_TEST(a_carve_out_passes_the_probe),
      LAUNCH_TEST(a_carve_out_holds_for_the_working_directory_and_the_launchers_view),
      LAUNCH_TEST(a_carve_out_must_exist_unless_it_is_optional),
      LAUNCH_TEST(what_is_hidden_cannot_be_read_or_written),
      LAUNCH_TEST(a_tmpfs_is_private_and_shows_the_grants_beneath_it),
      LAUNCH_TEST(a_private_tmp_works_on_every_host),
      LAUNCH_TEST_ON(HOST_DOCKER, a_private_tmp_works_on_every_host),
      LAUNCH_TEST_ON(HOST_UBUNTU, a_private_tmp_works_on_every_host),
      LAUNCH_TEST(hidden_processes_leave_the_program_an_ordinary_one),
      LAUNCH_TEST(a_gate_can_hide_processes), LAUNCH_TEST(a_timeout_ends_a_tree_in_a_pid_namespace),
      LAUNCH_TEST(namespaces_keep_the_callers_identity),
      LAUNCH_TEST(namespaces_are_the_default_only_when_confined),
      LAUNCH_TEST_ON(HOST_DOCKER, a_key_that_needs_namespaces_is_refused_without_them),
      LAUNCH_TEST_ON(HOST_UBUNTU, a_key_that_needs_namespaces_is_refused_without_them),
      LAUNCH_TEST(a_masked_proc_gives_hidden_processes_or_a_refusal),
      LAUNCH_TEST(no_mount_reaches_the_host))

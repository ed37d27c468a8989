/* Programs that sandboxes are known to break work on every host, with one write grant. */
#include "tests/support/everyday.h"

#include <sched.h>
#include <sys/mount.h>

#define TWO_GRANTS "read_write = a\nread_write = b\n"
#define SSH_INCLUDES "/etc/ssh/ssh_config.d"

static void python_shares_memory_and_locks(void)
{
    need_command("python3");
    assert_works(.file = "shared_memory.py", .line = "python3 shared_memory.py",
                 .prints = "[1, 2]\n42\n");
}

static void python_runs_a_manager(void)
{
    need_command("python3");
    assert_works(.file = "manager.py", .line = "python3 manager.py", .prints = "from the child\n");
}

static void gpg_signs_through_its_agent(void)
{
    need_command("gpg-agent");
    assert_works(.file = "gpg.sh", .line = ". ./gpg.sh", .prints = "signed\n");
}

/* The package is copied, because other users may be unable to reach the place where it is. */
static void tsx_runs_typescript(void)
{
    need_command("tsx");
    sh_ok("cp -R \"$(dirname \"$(realpath \"$(command -v tsx)\")\")/..\" tsx");
    assert_works(.policy = "read_write = .\nread_only = ../tsx\n", .file = "typed.ts",
                 .line = "node ../tsx/dist/cli.mjs typed.ts", .prints = "typed 42\n");
}

static void fakeroot_remembers_an_owner(void)
{
    need_command("fakeroot-sysv");
    assert_works(.line = "fakeroot-sysv sh -ec ': >file; chown 12:34 file; stat -c %u:%g file'",
                 .prints = "12:34\n");
}

static void script_records_a_terminal(void)
{
    need_command("script");
    assert_works(.line = "SHELL=/bin/sh script -qec 'test -t 0 && tty' record >&2; "
                         "grep -c ^/dev/pts/ record",
                 .prints = "1\n");
}

static void tmux_opens_a_window(void)
{
    need_command("tmux");
    assert_works(.file = "tmux.sh", .line = ". ./tmux.sh", .prints = "on a terminal\n");
}

static void pexpect_answers_a_prompt(void)
{
    need_python_module("pexpect");
    assert_works(.file = "converse.py", .line = "python3 converse.py", .prints = "Hello, Ada.\n");
}

static void assert_library_call(const char *name, const char *prints)
{
    assert_works(.prepare = textf("cp %s .", in_build("tests/programs/library_call")),
                 .line = textf("./library_call %s", name), .prints = prints);
}

static void tmpfile_gives_a_file(void)
{
    assert_library_call("tmpfile", "temporary\n");
}

static void a_thread_names_another(void)
{
    assert_library_call("name-thread", "worker\n");
}

static void zsh_reads_a_here_document(void)
{
    need_command("zsh");
    assert_works(.line = "zsh -fc 'cat <<END\nhere\nEND'", .prints = "here\n");
}

/* The name is new each time, because the line also runs with no launcher, in the real /tmp. */
static void a_script_runs_from_a_private_tmp(void)
{
    assert_works(.policy = "read_write = .\ntmpfs = /tmp\n",
                 .line = "x=$(mktemp /tmp/x.XXXXXX); printf '#!/bin/sh\\necho ran\\n' >$x; "
                         "chmod +x $x; $x; rm $x",
                 .prints = "ran\n");
}

static void node_lists_the_network_interfaces(void)
{
    need_command("node");
    assert_works(.line = "node -p 'typeof os.networkInterfaces()'", .prints = "object\n");
}

/* A signal can interrupt any call that waits for the broker, so this takes namespaces. */
static void assert_uninterrupted(const char *interpreter, const char *file)
{
    need_command(interpreter);
    need_namespaces();
    assert_works(.file = file, .line = textf("%s %s", interpreter, file),
                 .prints = "uninterrupted\n");
}

static void children_do_not_interrupt_chmod_in_ruby(void)
{
    assert_uninterrupted("ruby", "chmod.rb");
}

static void children_do_not_interrupt_chmod_in_perl(void)
{
    assert_uninterrupted("perl", "chmod.pl");
}

static void a_timer_does_not_interrupt_copy2(void)
{
    assert_uninterrupted("python3", "copy_under_timer.py");
}

/* Without the broker each grant is a mount of its own, and no link crosses
 * mounts. The error must then be the one on which programs fall back to copying. */
static void assert_links(const char *policy)
{
    bool can_link = host_has_listener() && (host_has_landlock(2) || !host_has_landlock(1));
    assert_works(.policy = policy, .prepare = "mkdir -p a/kept b; echo linked >a/file",
                 .line = can_link
                             ? "ln a/file b/link; test a/file -ef b/link; cat b/link"
                             : "ln a/file b/link 2>b/error || "
                               "{ grep -q cross-device b/error; mv a/file b/link; }; cat b/link",
                 .prints = "linked\n");
}

static void ln_links_two_write_grants(void)
{
    assert_links(TWO_GRANTS);
}

static void ln_links_them_beside_a_carve_out(void)
{
    assert_links(TWO_GRANTS "read_only = a/kept\n");
}

/* This process keeps the mount namespace, so nothing reaches the real /etc. */
static void cover_ssh_includes(void)
{
    need_root();
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("tmpfs", SSH_INCLUDES, "tmpfs", 0, "mode=755") != 0)
        skip_because("root cannot mount on " SSH_INCLUDES " here");
}

static void ssh_accepts_an_include_that_root_owns(void)
{
    need_command("ssh");
    cover_ssh_includes();
    put_file(SSH_INCLUDES "/test.conf", "Host example\nPort 2022\n");
    assert_works(.policy = "read_write = .\nread_only = /etc/ssh\n",
                 .line = "ssh -G example >settings; grep '^port ' settings",
                 .prints = "port 2022\n");
    assert_int_equal(umount(SSH_INCLUDES), 0);
}

static void chgrp_gives_a_file_to_a_supplementary_group(void)
{
    need_root();
    if (!host_has_listener())
        skip_because("a user namespace maps only one group, and this host has no broker");
    assert_works(.line = textf(": >file; chgrp %d file", SUPPLEMENTARY_GROUP), .prints = "");
    assert_prints(sh("stat -c %%g user/file"), textf("%d\n", SUPPLEMENTARY_GROUP));
}

FIRST_PASS_TESTS(
    TEST_ON_EVERY_HOST(python_shares_memory_and_locks), TEST_ON_EVERY_HOST(python_runs_a_manager),
    TEST_ON_EVERY_HOST(gpg_signs_through_its_agent), TEST_ON_EVERY_HOST(tsx_runs_typescript),
    TEST_ON_EVERY_HOST(fakeroot_remembers_an_owner), TEST_ON_EVERY_HOST(script_records_a_terminal),
    TEST_ON_EVERY_HOST(tmux_opens_a_window), TEST_ON_EVERY_HOST(pexpect_answers_a_prompt),
    TEST_ON_EVERY_HOST(tmpfile_gives_a_file), TEST_ON_EVERY_HOST(a_thread_names_another),
    TEST_ON_EVERY_HOST(zsh_reads_a_here_document),
    TEST_ON_EVERY_HOST(a_script_runs_from_a_private_tmp),
    TEST_ON_EVERY_HOST(node_lists_the_network_interfaces),
    TEST_ON_EVERY_HOST(children_do_not_interrupt_chmod_in_ruby),
    TEST_ON_EVERY_HOST(children_do_not_interrupt_chmod_in_perl),
    TEST_ON_EVERY_HOST(a_timer_does_not_interrupt_copy2),
    TEST_ON_EVERY_HOST(ln_links_two_write_grants),
    TEST_ON_EVERY_HOST(ln_links_them_beside_a_carve_out),
    TEST_ON_EVERY_HOST(ssh_accepts_an_include_that_root_owns),
    TEST_ON_EVERY_HOST(chgrp_gives_a_file_to_a_supplementary_group))

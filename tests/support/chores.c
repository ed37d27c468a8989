#include "tests/support/chores.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>

#define BESIDE_GIT(preset) "preset = git\npreset = " preset "\n" SHELL_POLICY
#define LOOPBACK "read_write = .\n[net]\nmode = loopback\n"
#define TWO_GRANTS "read_write = a\nread_write = b\n"
#define SSH_INCLUDES "/etc/ssh/ssh_config.d"
#define SCRIPT(name) .file = name, .line = ". ./" name
#define LINK_FILES "mkdir -p a/kept b; echo linked >a/file"

/* The package is copied, because other users may be unable to reach the place where it is. */
static void copy_tsx(struct chore *chore)
{
    (void)chore;
    sh_ok("cp -R \"$(dirname \"$(realpath \"$(command -v tsx)\")\")/..\" tsx");
}

static void copy_library_call(struct chore *chore)
{
    chore->prepare = textf("cp %s .", in_build("tests/programs/library_call"));
}

/* A signal can interrupt any call that waits for the broker, so this takes namespaces. */
static void avoid_the_broker(struct chore *chore)
{
    (void)chore;
    need_namespaces();
}

/* Without the broker each grant is a mount of its own, and no link crosses
 * mounts. The error must then be the one on which programs fall back to copying. */
static void link_or_move(struct chore *chore)
{
    bool can_link = host_has_listener() && (host_has_landlock(2) || !host_has_landlock(1));
    if (!can_link)
        chore->line = "ln a/file b/link 2>b/error || "
                      "{ grep -q cross-device b/error; mv a/file b/link; }; cat b/link";
}

/* This process keeps the mount namespace, so nothing reaches the real /etc. */
static void cover_ssh_includes(struct chore *chore)
{
    (void)chore;
    need_root();
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("tmpfs", SSH_INCLUDES, "tmpfs", 0, "mode=755") != 0)
        skip_because("root cannot mount on " SSH_INCLUDES " here");
    put_file(SSH_INCLUDES "/test.conf", "Host example\nPort 2022\n");
}

static void name_the_group(struct chore *chore)
{
    need_root();
    if (!host_has_listener())
        skip_because("a user namespace maps only one group, and this host has no broker");
    chore->line = textf(": >file; chgrp %d file", SUPPLEMENTARY_GROUP);
    chore->check = textf("test $(stat -c %%g file) = %d", SUPPLEMENTARY_GROUP);
}

static const struct chore chores[] = {
    {.name = "python_shares_memory_and_locks",
     .command = "python3",
     .file = "shared_memory.py",
     .line = "python3 shared_memory.py",
     .prints = "[1, 2]\n42\n"},
    {.name = "python_runs_a_manager",
     .command = "python3",
     .file = "manager.py",
     .line = "python3 manager.py",
     .prints = "from the child\n"},
    {.name = "python_opens_a_terminal",
     .command = "python3",
     .line = "python3 -c 'import os; print(os.isatty(os.openpty()[1]))'",
     .prints = "True\n"},
    {.name = "gpg_signs_through_its_agent",
     .command = "gpg-agent",
     SCRIPT("gpg.sh"),
     .prints = "signed\n"},
    {.name = "tsx_runs_typescript",
     .command = "tsx",
     .set_up = copy_tsx,
     .policy = "read_write = .\nread_only = ../tsx\n",
     .file = "typed.ts",
     .line = "node ../tsx/dist/cli.mjs typed.ts",
     .prints = "typed 42\n"},
    {.name = "fakeroot_remembers_an_owner",
     .command = "fakeroot-sysv",
     .line = "fakeroot-sysv sh -ec ': >file; chown 12:34 file; stat -c %u:%g file'",
     .prints = "12:34\n"},
    {.name = "script_records_a_terminal",
     .command = "script",
     .line = "SHELL=/bin/sh script -qec 'test -t 0 && tty' record >&2; grep -c ^/dev/pts/ record",
     .prints = "1\n"},
    {.name = "tmux_opens_a_window",
     .command = "tmux",
     SCRIPT("tmux.sh"),
     .prints = "on a terminal\n"},
    {.name = "pexpect_answers_a_prompt",
     .module = "pexpect",
     .file = "converse.py",
     .line = "python3 converse.py",
     .prints = "Hello, Ada.\n"},
    {.name = "tmpfile_gives_a_file",
     .set_up = copy_library_call,
     .line = "./library_call tmpfile",
     .prints = "temporary\n"},
    {.name = "a_thread_names_another",
     .set_up = copy_library_call,
     .line = "./library_call name-thread",
     .prints = "worker\n"},
    {.name = "zsh_reads_a_here_document",
     .command = "zsh",
     .line = "zsh -fc 'cat <<END\nhere\nEND'",
     .prints = "here\n"},
    /* The name is new each time, because the line also runs with no launcher, in the real /tmp. */
    {.name = "a_script_runs_from_a_private_tmp",
     .policy = "read_write = .\ntmpfs = /tmp\n",
     .line = "x=$(mktemp /tmp/x.XXXXXX); printf '#!/bin/sh\\necho ran\\n' >$x; "
             "chmod +x $x; $x; rm $x",
     .prints = "ran\n"},
    {.name = "node_lists_the_network_interfaces",
     .command = "node",
     .line = "node -p 'typeof os.networkInterfaces()'",
     .prints = "object\n"},
    {.name = "children_do_not_interrupt_chmod_in_ruby",
     .command = "ruby",
     .set_up = avoid_the_broker,
     .file = "chmod.rb",
     .line = "ruby chmod.rb",
     .prints = "uninterrupted\n"},
    {.name = "children_do_not_interrupt_chmod_in_perl",
     .command = "perl",
     .set_up = avoid_the_broker,
     .file = "chmod.pl",
     .line = "perl chmod.pl",
     .prints = "uninterrupted\n"},
    {.name = "a_timer_does_not_interrupt_copy2",
     .command = "python3",
     .set_up = avoid_the_broker,
     .file = "copy_under_timer.py",
     .line = "python3 copy_under_timer.py",
     .prints = "uninterrupted\n"},
    {.name = "ln_links_two_write_grants",
     .set_up = link_or_move,
     .policy = TWO_GRANTS,
     .prepare = LINK_FILES,
     .line = "ln a/file b/link; test a/file -ef b/link; cat b/link",
     .prints = "linked\n"},
    {.name = "ln_links_them_beside_a_carve_out",
     .set_up = link_or_move,
     .policy = TWO_GRANTS "read_only = a/kept\n",
     .prepare = LINK_FILES,
     .line = "ln a/file b/link; test a/file -ef b/link; cat b/link",
     .prints = "linked\n"},
    {.name = "ssh_accepts_an_include_that_root_owns",
     .command = "ssh",
     .set_up = cover_ssh_includes,
     .policy = "read_write = .\nread_only = /etc/ssh\n",
     .line = "ssh -G example >settings; grep '^port ' settings",
     .prints = "port 2022\n"},
    {.name = "chgrp_gives_a_file_to_a_supplementary_group", .set_up = name_the_group, .prints = ""},

    {.name = "postgres_answers_on_a_unix_socket",
     .group = SERVER_CHORE,
     .path = "/usr/lib/postgresql/*/bin/initdb",
     SCRIPT("postgres.sh"),
     .prints = "42\n",
     .refuses_root = true},
    {.name = "an_nginx_worker_answers",
     .group = SERVER_CHORE,
     .path = "/usr/sbin/nginx",
     .command = "curl",
     SCRIPT("nginx.sh"),
     .prints = "from a worker\n"},
    {.name = "go_tests_with_httptest",
     .group = SERVER_CHORE,
     .path = "/usr/bin/go",
     .policy = LOOPBACK,
     .file = "server_test.go",
     .line = "GOCACHE=$PWD/cache go test -vet=off server_test.go >&2 && echo passed",
     .prints = "passed\n"},
    {.name = "pytest_tests_a_server",
     .group = SERVER_CHORE,
     .module = "pytest",
     .policy = LOOPBACK,
     .file = "test_server.py",
     .line = "python3 -m pytest -q >&2 && echo passed",
     .prints = "passed\n"},
    {.name = "node_serves_localhost_on_any_port",
     .group = SERVER_CHORE,
     .command = "node",
     .policy = LOOPBACK,
     .file = "server.js",
     .line = "node server.js",
     .prints = "served\n"},

    {.name = "pip_installs_a_wheel",
     .group = PRESET_CHORE,
     .path = "/usr/share/python-wheels/pip-*",
     .top = BESIDE_GIT("python"),
     SCRIPT("pip.sh"),
     .prints = "installed\n",
     .is_slow = true},
    {.name = "npm_installs_and_tests",
     .group = PRESET_CHORE,
     .path = "/usr/bin/npm",
     .top = BESIDE_GIT("node"),
     SCRIPT("npm.sh"),
     .prints = "tested\nci.yml\n",
     .is_slow = true},
    {.name = "go_builds_and_tests",
     .group = PRESET_CHORE,
     .path = "/usr/bin/go",
     .top = BESIDE_GIT("go"),
     SCRIPT("go.sh"),
     .prints = "built\n",
     .is_slow = true},
    {.name = "cargo_builds_and_tests",
     .group = PRESET_CHORE,
     .path = "/usr/bin/cargo",
     .top = BESIDE_GIT("rust"),
     SCRIPT("cargo.sh"),
     .prints = "built\n",
     .is_slow = true},
    {.name = "java_builds_and_runs",
     .group = PRESET_CHORE,
     .path = "/usr/bin/javac",
     .top = BESIDE_GIT("java"),
     SCRIPT("java.sh"),
     .prints = "built\n",
     .is_slow = true},
    {.name = "man_shows_a_page",
     .group = PRESET_CHORE,
     .path = "/etc/manpath.config",
     .top = BESIDE_GIT("system"),
     SCRIPT("man.sh"),
     .prints = "NAME\n answer - a manual page\n"},
    /* What bash cannot read, it complains of with its name and a colon. */
    {.name = "an_interactive_bash_starts_quietly",
     .group = PRESET_CHORE,
     .path = "/bin/bash",
     .command = "script",
     .top = BESIDE_GIT("system"),
     .line = "SHELL=/bin/sh script -qec 'bash -ic \"echo started\"' record >&2; "
             "grep -c ^started record; ! grep bash: record",
     .prints = "1\n"},
};

enum { CHORE_COUNT = sizeof chores / sizeof *chores, MOST_TESTS = CHORE_COUNT * HOST_COUNT };

static struct listed_chore {
    const struct chore *chore;
    char name[96];
} listed[MOST_TESTS];

static struct test *tests;

static struct test list_chore(struct listed_chore *entry, const struct chore *chore, enum host host,
                              void (*function)(void))
{
    static const char *const suffixes[HOST_COUNT] = {"",
                                                     " (HOST_DEBIAN)",
                                                     " (HOST_UBUNTU)",
                                                     " (HOST_DOCKER)",
                                                     " (HOST_RHEL_9)",
                                                     " (HOST_RHEL_8)",
                                                     " (HOST_WSL)"};
    entry->chore = chore;
    snprintf(entry->name, sizeof entry->name, "%s%s%s", chore->name, suffixes[host],
             chore->is_slow ? " (slow)" : "");
    return (struct test){entry->name, function, false, host, host != HOST_THIS};
}

int run_chores(void (*function)(void), bool (*is_wanted)(const struct chore *, enum host),
               const struct test *others, size_t other_count, int argc, char **argv)
{
    size_t count = 0;
    tests = calloc(MOST_TESTS + other_count, sizeof *tests);
    if (!tests)
        return 1;
    for (const struct chore *chore = chores; chore < chores + CHORE_COUNT; chore++) {
        for (enum host host = HOST_THIS; host < HOST_COUNT; host++) {
            if (is_wanted(chore, host)) {
                tests[count] = list_chore(&listed[count], chore, host, function);
                count++;
            }
        }
    }
    for (size_t i = 0; i < other_count; i++)
        tests[count++] = others[i];
    int status = run_suite(tests, count, argc, argv);
    free(tests);
    return status;
}

struct chore take_chore(void)
{
    struct chore chore = *listed[current_test() - tests].chore;
    if (chore.command)
        need_command(chore.command);
    if (chore.module)
        need_python_module(chore.module);
    if (chore.path && sh("ls -d %s", chore.path).status != 0)
        skip_because(textf("%s is not installed", chore.path));
    if (chore.set_up)
        chore.set_up(&chore);
    return chore;
}

/* A new root misses the most, so the slow ones run there. */
static void assert_this_chore(void)
{
    skip_in(LATER_PASSES);
    struct chore chore = take_chore();
    if (chore.is_slow)
        choose_host_for_slow_test(HOST_RHEL_9);
    assert_chore(chore);
}

static enum chore_group launched_group;

static bool is_launched(const struct chore *chore, enum host host)
{
    return chore->group == launched_group && (host == HOST_THIS || !chore->is_slow);
}

int launch_chores(enum chore_group group, const struct test *others, size_t other_count, int argc,
                  char **argv)
{
    static const struct test skipped = TEST(assert_this_chore);
    if (is_pass(LATER_PASSES))
        return run_suite(&skipped, 1, argc, argv);
    launched_group = group;
    return run_chores(assert_this_chore, is_launched, others, other_count, argc, argv);
}

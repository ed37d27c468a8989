/* `learn` finds the narrowest lines that run a command, here and on other hosts. */
#include "tests/support/learning.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define PYTHON "/usr/bin/python3 -S"
#define COMMIT "git -c user.name=T -c user.email=t@example.org commit -q"

static const char *learned_in(const char *directory, const char *command)
{
    const char *policy = in_test("L.policy");
    drop_inherited_variables();
    sh_ok("rm -f L.policy; exec 2>said; cd %s; postern learn -o %s -- %s", directory, policy,
          command);
    assert_prints(POSTERN("lint", "L.policy"), "L.policy: ok (no diagnostics)\n");
    return sh_ok("sed -n '/^.fs/,$s/^[a-z]/&/p' L.policy | sed 's/ #.*//'");
}

static struct ran run_on(enum host host, const char *directory)
{
    need_confinement();
    imitate_host(host);
    struct ran ran = sh("cd %s; exec postern run -p %s", directory, in_test("L.policy"));
    imitate_host(HOST_THIS);
    return ran;
}

/* Between them these have both routes, a new root, and no listener. */
static void assert_runs_everywhere(const char *directory, const char *prints)
{
    assert_prints(run_on(HOST_THIS, directory), prints);
    if (is_pass(LATER_PASSES))
        return;
    assert_prints(run_on(HOST_DOCKER, directory), prints);
    if (has_namespaces())
        assert_prints(run_on(HOST_RHEL_8, directory), prints);
}

/* [fs] has just these lines. */
static void assert_grants(const char *directory, const char *command, const char *lines,
                          const char *prints)
{
    assert_string_equal(learned_in(directory, command), lines);
    assert_runs_everywhere(directory, prints);
}

static void a_file_that_is_saved_by_rename_is_granted_alone(void)
{
    static const char *const savers[] = {"sed -i s/old/new/ f",
                                         "sh -c 'echo new >f.tmp; mv f.tmp f'",
                                         "sh -c 't=$(mktemp); echo new >$t; mv $t f'"};
    for (size_t i = 0; i < sizeof savers / sizeof *savers; i++) {
        put_file("project/f", "old\n");
        assert_string_equal(learned_in("project", savers[i]), "read_write = f\n");
        put_file("project/f", "old\n");
        assert_exit(run_on(i ? HOST_THIS : HOST_DOCKER, "project"), 0);
        assert_string_equal(get_file("project/f"), "new\n");
    }
    assert_contains(get_file("L.policy"), "RHEL 8 and WSL need the file's directory");
}

static void other_renames_take_the_directory(void)
{
    put_file("project/f", "old\n");
    assert_grants("project", "sed -i.bak s/old/new/ f", "read_write = .\n", "");
    assert_grants("project", "sh -c 'echo >next; mv next f'", "read_write = .\n", "");
    assert_grants("project", "sh -c 'echo >g.tmp; mv g.tmp g'", "read_write = .\n", "");
    sh_ok("ln -s f project/link");
    assert_string_equal(learned_in("project", "sed -i s/old/new/ link"), "read_write = .\n");
    need_namespaces();
    imitate_host(HOST_RHEL_8);
    keep_real_landlock();
    assert_string_equal(learned_in("project", "sed -i s/old/new/ f"), "read_write = .\n");
}

static void a_command_that_stands_at_home_gets_a_policy_that_runs(void)
{
    need_command("/usr/bin/python3");
    put_file("../home/.ssh/id_ed25519", "");
    put_file("../home/project/file", "");
    put_file("../home/script.py", "import json\nprint('ran')\n");
    assert_grants("~", PYTHON " script.py", "read_only = script.py\n", "ran\n");
    assert_contains(get_file("L.policy"), "# Not granted: ~,");
    assert_grants("~", "find project -type f", "read_only = project\n", "project/file\n");
    assert_grants("~", "ls", "read_only = ~\nhide = -~/.ssh\n", "project\nscript.py\n");
    assert_grants("~/project", "ls ..", "read_only = ~\nhide = -~/.ssh\n", "project\nscript.py\n");
    assert_grants("~", "sh -c ': >lock; rm lock'", "read_write = ~\nhide = -~/.ssh\n", "");
}

static void a_wide_directory_that_python_really_reads_is_granted(void)
{
    need_command("/usr/bin/python3");
    put_file("../home/script.py", "print('ran')\n");
    assert_grants("~", PYTHON " -B -c 'import script'", "read_only = ~\n", "ran\n");
    assert_grants("~", PYTHON " -c 'import os; print(*os.listdir(os.getcwd())); import json'",
                  "read_only = ~\n", "script.py\n");
    assert_contains(learned_in("~", PYTHON " -c 'import os; os.listdir(\"/etc\")'"), "= /etc\n");
    assert_lacks(learned_in(".", PYTHON " -c 'import os; os.listdir(\"/e\" \"tc\"); "
                                        "open(\"/usr/lib/os-release\")'"),
                 "/etc");
}

static void git_is_found_from_a_subdirectory_or_a_linked_worktree(void)
{
    need_command("git");
    put_file("main/sub/file", "");
    sh_ok("cd main; git init -q; git add .; " COMMIT " -m first; git worktree add -q ../linked");
    const char *change = "echo >>main/sub/file; echo >>linked/sub/file";
    const char *lines = "read_only = {repository}\nread_write = {git}\nread_only = -{git}/hooks\n"
                        "read_only = -{git}/config\n";
    sh_ok("%s", change);
    assert_string_equal(learned_in("main/sub", COMMIT " -am next"), lines);
    sh_ok("%s", change);
    assert_exit(run_on(has_namespaces() ? HOST_RHEL_8 : HOST_THIS, "main/sub"), 0);
    assert_exit(run_on(HOST_DOCKER, "linked"), 0);
    sh_ok("%s", change);
    assert_string_equal(learned_in("linked/sub", COMMIT " -am next"),
                        textf("%sread_only = -{git}/commondir\n", lines));
    sh_ok("%s", change);
    assert_exit(run_on(HOST_THIS, "linked/sub"), 0);
    assert_grants("linked/sub", "git log -1 --format=%s",
                  "read_only = ../.git\nread_only = {git}\n", "next\n");
}

static void a_new_root_gets_the_links_and_the_files_that_were_looked_for(void)
{
    put_file("data/input", "read\n");
    put_file("data/other", "");
    sh_ok("mkdir -p project/empty; cd project; ln -s ../data link; touch marker .env");
    assert_grants(
        "project", "sh -c 'test -f .env; test -d empty; test -f marker && cat link/input'",
        "read_only = ../data/input\nread_only = marker\nreadable = -link/input\n", "read\n");
    assert_contains(get_file("L.policy"), "empty will seem to be missing");
}

static void what_is_left_in_tmp_takes_no_grant_on_all_of_it(void)
{
    const char *name = textf("/tmp/learned-%d", getpid());
    put_file("script", textf("echo kept >%s; cat %s; : /tmp/*\n", name, name));
    const char *lines = learned_in(".", "sh script");
    struct ran ran = run_on(HOST_DOCKER, ".");
    sh_ok("rm %s", name);
    assert_string_equal(lines, textf("read_only = script\nread_write = -%s\ntmpfs = /tmp\n", name));
    assert_prints(ran, "kept\n");
    assert_runs_everywhere(".", "kept\n");
    assert_false(is_present(name));

    put_file("script", textf("mktemp %s.XXXXXX >/dev/null\n", name));
    lines = learned_in(".", "sh script");
    sh_ok("rm %s.*", name);
    assert_string_equal(lines, "read_only = script\ntmpfs = /tmp\n");
    assert_contains(get_file("said"), "that ends with the run");

    lines = learned_in(".", textf("cp script %s", name));
    sh_ok("rm %s", name);
    assert_string_equal(lines, textf("read_only = script\nread_write = %s\n", name));
}

static void other_temporary_directories_are_private_where_they_can_be(void)
{
    for (const char *const *place = WORDS("/dev/shm", "/var/tmp"); *place; place++) {
        assert_grants(".",
                      textf("sh -c 'f=$(mktemp -d %s/XXXXXXXX) && : >$f/x && rm -r $f'", *place),
                      textf("tmpfs = %s\nread_write = %s\nwithout = tmpfs\n", *place, *place), "");
        assert_contains(get_file("said"), "grants its own instead");
    }
}

static void a_socket_is_named_by_its_variable(void)
{
    need_command("/usr/bin/python3");
    const char *first = textf("%s/agent.1", getenv("TMPDIR")),
               *next = textf("%s/agent.2", getenv("TMPDIR"));
    listen_on_unix(first, SOCK_STREAM);
    listen_on_unix(next, SOCK_STREAM);
    setenv("SSH_AUTH_SOCK", first, 1);
    assert_string_equal(learned_in(".", PYTHON
                                   " -I -c 'import os, socket as s; "
                                   "s.socket(s.AF_UNIX).connect(os.environ[\"SSH_AUTH_SOCK\"])'"),
                        "socket = {env:SSH_AUTH_SOCK}\n");
    setenv("SSH_AUTH_SOCK", next, 1);
    assert_runs_everywhere(".", "");
}

static const char *mode_for(const char *statements)
{
    need_command("/usr/bin/python3");
    learned_in(".", textf(PYTHON " -I -c 'import socket as s; %s'", statements));
    assert_runs_everywhere(".", "");
    return sh_ok("grep '^mode' L.policy");
}

static void free_ports_and_idle_listeners_need_only_the_loopback(void)
{
    assert_string_equal(
        mode_for("idle = s.create_server((\"\", 0)); own = s.create_server((\"\", 0)); "
                 "s.create_connection((\"localhost\", own.getsockname()[1]))"),
        "mode = loopback\n");
    assert_string_equal(
        mode_for("free = s.socket(); free.bind((\"127.0.0.1\", 0)); c = s.socket(); "
                 "c.settimeout(9); assert c.connect_ex(free.getsockname())"),
        "mode = loopback\n");
    assert_string_equal(mode_for("s.getaddrinfo(None, 80); s.getaddrinfo(\"localhost\", 0); "
                                 "s.getaddrinfo(None, 80, flags=s.AI_PASSIVE)"),
                        "mode = none\n");
}

static void a_picked_port_that_has_a_caller_stays_open(void)
{
    need_command("/usr/bin/python3");
    need_landlock(4);
    put_file("server.py", "import socket as s\nl = s.create_server(('127.0.0.1', 0))\n"
                          "print(l.getsockname()[1], flush=True); l.accept()\n");
    sh_ok("postern learn -o L.policy -- " PYTHON " -I server.py | " PYTHON
          " -c 'import socket as s; s.create_connection((\"127.0.0.1\", int(input())))'");
    assert_contains(get_file("L.policy"), "mode = ports\nbind = 0\n");
}

/* A copy of the shell passes for the tool, which `learn` knows by its name. */
static const char *learned_as(const char *tool, const char *script)
{
    unsetenv("CC");
    sh_ok("mkdir -p bin; cp /bin/sh bin/%s", tool);
    put_file("script", script);
    learned_in(".", textf("bin/%s script", tool));
    return sh_ok("grep -E '^(preset|pass|read)' L.policy | grep -Ev 'script|PATH|LC_ALL|/etc/'; :");
}

static void a_cache_is_left_to_its_preset_unless_the_run_depends_on_it(void)
{
    const char *fill = "mkdir -p ~/.npm/_cacache/ab ~/.npm/_logs; : >~/.npm/_logs/1; "
                       ": >~/.npm/_cacache/ab/cd; cat ~/.npm/_cacache/ab/cd\n";
    assert_string_equal(learned_as("node", fill), "preset = node\n");
    assert_string_equal(
        learned_as("node", ": >~/.npm/_logs/2; cat ~/.npm/_cacache/ab/cd\n"),
        "preset = node\npass = HOME\npass = npm_config_cache\nread_only = ~/.npm/_cacache\n");
    assert_string_equal(learned_as("cargo", "mkdir ~/.cargo; : >~/.cargo/.package-cache\n"),
                        "preset = rust\n");
    assert_string_equal(learned_as("go", "mkdir \"$GOCACHE\"; : >\"$GOCACHE/00\"\n"),
                        "preset = go\n");
    assert_prints(sh("ls $TMPDIR"), "");
    unsetenv("XDG_CACHE_HOME");
    assert_string_equal(learned_as("tool", "mkdir -p ~/.cache/tool/ab; : >~/.cache/tool/ab/cd\n"),
                        "pass = HOME\nread_write = -~/.cache/tool\n");
    assert_string_equal(learned_as("tool", "cat ~/.cache/tool/ab/cd\n"),
                        "pass = HOME\nread_only = -~/.cache/tool\n");
}

static void making_the_home_of_caches_does_not_grant_it(void)
{
    unsetenv("XDG_CACHE_HOME");
    assert_string_equal(
        learned_as("tool", "mkdir ~/.cache ~/.cache/tool; chmod 700 ~/.cache ~/.cache/tool\n"),
        "pass = HOME\nread_write = -~/.cache/tool\n");
}

static void a_grant_on_what_is_obeyed_later_has_a_warning(void)
{
    sh_ok("mkdir tools; touch tools/program ~/.bashrc");
    setenv("PATH", textf("%s:%s", in_test("tools"), getenv("PATH")), 1);
    learned_in(".", "sh -c 'echo >>~/.bashrc; echo >>tools/program'");
    assert_contains(get_file("said"), "leaves in ~/.bashrc is used later");
    assert_contains(get_file("said"), "leaves in tools/program is used later");
}

static void downloads_that_were_found_in_the_cache_are_not_taken_away(void)
{
    need_command("curl");
    const char *fetch = textf("curl -s localhost:%d >/dev/null\n", serve_http(""));
    const char *module = "~/go/pkg/mod/example.org/lib@v1";
    assert_string_equal(
        learned_as("go", textf("%smkdir -p %s; : >%s/a.go\n", fetch, module, module)),
        "preset = go\n");
    assert_string_equal(learned_as("go", textf("%scat %s/a.go\n", fetch, module)),
                        "preset = go\npass = GOMODCACHE\n");
}

static void a_tools_settings_are_passed_but_not_its_tokens(void)
{
    setenv("CARGO_TARGET_DIR", "out", 1);
    setenv("CARGO_REGISTRY_TOKEN", "correct horse", 1);
    setenv("GOFLAGS", "-v", 1);
    assert_string_equal(learned_as("cargo", ":\n"), "preset = rust\npass = CARGO_TARGET_DIR\n");
    setenv("PYTHONUTF8", "1", 1);
    setenv("PYTHONANYWHERE_SITE", "example", 1);
    const char *lines = learned_as("python3.11", ":\n");
    assert_contains(lines, "pass = PYTHONUTF8\n");
    assert_lacks(lines, "PYTHONANYWHERE");
    assert_lacks(learned_as("python3-config", ":\n"), "PYTHONUTF8");
}

static void machine_code_mentions_no_variable(void)
{
    setenv("UNUSED", "1", 1);
    sh_ok("cp /bin/true program; echo '$UNUSED' >>program");
    assert_lacks(learned_from("./program"), "UNUSED");
}

static void a_long_command_line_widens_no_grant(void)
{
    sh_ok("mkdir project; cd project; touch a b c d e f g h other");
    assert_int_equal(count_in(learned_in("project", "cat a b c d e f g h a b c d e f g h"), "\n"),
                     8);
}

static void root_is_told_that_it_cannot_become_another_user(void)
{
    need_root();
    need_command("setpriv");
    learned_from("setpriv --reuid=1 true");
    assert_contains(get_file("said"), "no confined policy allows: a change of user");
}

TESTS(TEST(a_file_that_is_saved_by_rename_is_granted_alone), TEST(other_renames_take_the_directory),
      TEST(a_command_that_stands_at_home_gets_a_policy_that_runs),
      TEST(a_wide_directory_that_python_really_reads_is_granted),
      TEST(git_is_found_from_a_subdirectory_or_a_linked_worktree),
      TEST(a_new_root_gets_the_links_and_the_files_that_were_looked_for),
      TEST(what_is_left_in_tmp_takes_no_grant_on_all_of_it),
      TEST(other_temporary_directories_are_private_where_they_can_be),
      TEST(a_socket_is_named_by_its_variable),
      TEST(free_ports_and_idle_listeners_need_only_the_loopback),
      TEST(a_picked_port_that_has_a_caller_stays_open),
      TEST(a_cache_is_left_to_its_preset_unless_the_run_depends_on_it),
      TEST(making_the_home_of_caches_does_not_grant_it),
      TEST(a_grant_on_what_is_obeyed_later_has_a_warning),
      TEST(downloads_that_were_found_in_the_cache_are_not_taken_away),
      TEST(a_tools_settings_are_passed_but_not_its_tokens), TEST(machine_code_mentions_no_variable),
      TEST(a_long_command_line_widens_no_grant),
      TEST(root_is_told_that_it_cannot_become_another_user))

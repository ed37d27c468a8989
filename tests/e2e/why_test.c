/* `why` names each kind of denial, and its change to the policy cures it. */
#include "tests/support/asking.h"

#include <string.h>
#include <sys/socket.h>

static void each_denial_comes_once_with_its_process_and_line(void)
{
    put_file("one", "");
    put_file("sub/two", "");
    put_file("sub/untouched", "");
    become_unprivileged();
    assert_cured("", "cat one one; head sub/two",
                 "\nDenied by the policy:\n"
                 "  cat: read one\n      to allow: [fs] readable = one\n"
                 "  head: read sub/two\n      to allow: [fs] readable = sub/two\n");
    assert_exit(POSTERN("run", "-p", "amended.policy", "--", "cat sub/untouched"), 1);
}

static void each_operation_on_files_is_named_and_cured(void)
{
    sh_ok("mkdir a b; touch a/x a/y a/z");
    assert_cured("", "ls a", "ls: list a\n      to allow: [fs] readable = a\n");
    assert_cured("", "echo >>a/x", "sh: write a/x\n      to allow: [fs] read_write = a/x\n");
    assert_cured("", "mkdir a/new", "mkdir: create a/new\n      to allow: [fs] read_write = a\n");
    assert_cured("", "rm a/y", "rm: remove a/y\n      to allow: [fs] read_write = a\n");
    assert_cured("read_write = b\n", "mv a/z b/z",
                 "mv: rename a/z\n      to allow: [fs] read_write = a\n");
    assert_cured("read_only = a\nread_write = b\n", "ln a/x b/x", "ln: link to a/x\n");
    assert_cured("", "chmod 600 a/x", "chmod: change the metadata of a/x\n");
    sh_ok("ln -s ../a/made b/dangling");
    assert_cured("read_write = b\n", "echo >b/dangling", "create a/made\n");
}

static void a_script_and_its_interpreter_are_cured_together(void)
{
    sh_ok("cp /bin/sh shell");
    put_program("script", textf("#!%s\n", in_test("shell")));
    assert_cured("", "./script", "run the interpreter shell\n");
}

static void a_read_grant_that_would_outrank_the_cure_is_replaced(void)
{
    assert_cured("read_only = .\n", "touch new",
                 "[fs] read_write = ., and remove `read_only = .` (P.policy:9)");
    assert_lacks(get_file("amended.policy"), "read_only");
    sh_ok("mkdir both; touch both/a both/b");
    assert_cured("read_only = both/a\nread_only = both/b\n", "echo | tee both/a both/b",
                 "read_write = both/a, and remove");
}

static void carve_outs_hidden_paths_and_tmpfs_are_named_and_kept(void)
{
    need_namespaces();
    sh_ok("mkdir -p kept/sub hidden; touch kept/file hidden/file");
    become_unprivileged();
    const char *carved = "read_write = .\nread_only = kept\n";
    assert_left_to_user(carved, "echo >kept/file",
                        "read_write = kept/file, an exception to `read_only = kept`",
                        "$a read_write = kept/file");
    assert_left_to_user(carved, "touch kept/new",
                        "to allow: remove `read_only = kept` (P.policy:10)", "10d");
    assert_left_to_user(carved, "mv kept moved",
                        "mv: rename kept\n      to allow: remove `read_only = kept`", "10d");
    assert_left_to_user("read_only = .\nhide = hidden\n", "cat hidden/file",
                        "remove `hide = hidden`", "10d");
    assert_left_to_user("tmpfs = hidden\n", "cat hidden/file",
                        "[fs] readable = hidden/file, an exception to `tmpfs = hidden`",
                        "$a readable = hidden/file");
}

static void the_other_denials_are_cured_around_a_protection(void)
{
    need_namespaces();
    sh_ok("mkdir hooks; echo secret >.env");
    const char *line = "cat .env; touch new hooks/new";
    const char *report = report_on("read_only = .\nread_only = hooks\nhide = .env\n", line);
    assert_contains(report, "cat: read .env\n      to allow: remove `hide = .env` (P.policy:11)\n");
    assert_contains(report, "and remove `read_only = hooks` (P.policy:10)\n");
    assert_lacks(POSTERN("run", "-p", "amended.policy", "--", line).out, "secret");
    assert_true(is_present("new") && !is_present("hooks/new"));
}

static void patterns_and_missing_carve_outs_are_named_and_kept(void)
{
    need_confinement();
    if (!host_has_listener())
        skip_because("the file broker needs a seccomp listener");
    sh_ok("mkdir -p a/.git/hooks; touch a/.env a/.git/hooks/old");
    assert_left_to_user("read_only = .\nhide = **/.env\n", "cat a/.env",
                        "cat: read a/.env\n      to allow: remove `hide = **/.env`", "10d");
    assert_left_to_user("read_write = a\nread_only = **/*.lock\n", "touch a/b.lock",
                        "touch: create a/b.lock\n      to allow: remove `read_only = **/*.lock`",
                        "10d");
    assert_left_to_user("read_write = a\nread_only = -a/new\n", "mkdir a/new",
                        "to allow: remove `read_only = -a/new`", "10d");
    assert_left_to_user("read_write = .\nhide = -a/.env\n", "touch P.policy",
                        "read_write = P.policy, which lets a run change its own policy",
                        "$a read_write = P.policy");
    assert_left_to_user("readable = a\nread_only = -**/hooks\n", "echo >>a/.git/hooks/old",
                        "to allow: remove `read_only = -**/hooks`", "10s/.*/read_write = a/");
    assert_left_to_user("read_write = a\nread_only = **/.git/hooks\n", "mv a/.git a/b",
                        "mv: rename a/.git\n      to allow: remove `read_only = **/.git/hooks`",
                        "10d");
}

static void a_name_with_wildcards_is_granted_as_it_is(void)
{
    put_file("app/[id]", "");
    put_file("app/other", "");
    assert_cured("", "cat 'app/[id]'", "to allow: [fs] readable %= app/[id]\n");
    put_file("app/a*", "");
    assert_cured("", "cat 'app/a*'", "app/a*\n");
    assert_lacks(POSTERN("lint", "amended.policy").out, "app/a");
}

static void joined_grants_do_not_uncover_a_tmpfs(void)
{
    need_namespaces();
    sh_ok("mkdir private; echo a >private/a; echo b >private/b");
    assert_cured("tmpfs = private\nread_only = private/a\nread_only = private/b\n",
                 "echo | tee -a private/a private/b", "read_write = private/a");
    assert_lacks(get_file("amended.policy"), "read_write = private\n");
}

static void a_read_only_line_becomes_a_carve_out_without_namespaces(void)
{
    imitate_host(HOST_DOCKER);
    keep_real_landlock();
    sh_ok("mkdir hooks");
    assert_lacks(report_on("read_only = hooks\n", "touch new"), "# Note:");
    assert_exit(POSTERN("run", "-p", "amended.policy", "--", "touch new && ! touch hooks/new"), 0);
}

static void ordinary_errors_are_told_apart_and_probes_come_last(void)
{
    sh_ok("mkdir __pycache__; touch closed denied; chmod 0 closed");
    become_unprivileged();
    const char *report =
        report_on("", "(cd __pycache__; echo >$((1 + 1))); cat closed missing denied");
    assert_contains(
        report,
        "Denied by the policy:\n  cat: read denied\n      to allow: [fs] readable = denied\n\n"
        "Ordinary permission errors, which no policy line would cure:\n  cat: read closed\n\n"
        "Also denied; programs often go on without these, but one may have mattered:\n"
        "  sh: create __pycache__/2\n");
    assert_string_equal(strstr(get_file("amended.policy"), "`postern why`"),
                        "`postern why`.\n[fs]\nreadable = denied\n");
}

static void permissions_are_those_of_exec_user(void)
{
    need_root();
    sh_ok("touch closed open; chmod 600 closed; chmod 755 . ..");
    const char *report = report_on("[exec]\nuser = 65534:65534\n", "cat closed open");
    assert_contains(report, "Denied by the policy:\n  cat: read open\n");
    assert_contains(report, "would cure:\n  cat: read closed\n");
}

static void a_gate_denies_no_file(void)
{
    sh_ok("touch closed; chmod 0 closed");
    put_file("P.policy", SHELL_POLICY);
    become_unprivileged();
    struct ran ran = POSTERN("why", "-p", "P.policy", "--", "cat closed");
    assert_contains(ran.err, "would cure:\n  cat: read closed\n");
    assert_lacks(ran.err, "Denied by");
}

static void ports_are_cured(void)
{
    need_command("/usr/bin/python3");
    need_landlock(4);
    int port = listen_on_loopback(SOCK_STREAM).port, free_port = reserve_port();
    const char *ports = "[net]\nmode = ports\nconnect = 1\n";
    const char *connecting = textf(PYTHON "s.create_connection((\"127.0.0.1\", %d))'", port);
    assert_contains(report_on("", connecting), "to see the hosts");
    assert_cured(ports, connecting,
                 textf("connect to TCP port %d\n      to allow: [net] connect = %d\n", port, port));
    assert_cured(ports, textf(PYTHON "s.create_server((\"127.0.0.1\", %d))'", free_port),
                 textf("[net] bind = %d\n", free_port));
    assert_cured(ports, PYTHON "s.socket(type=s.SOCK_DGRAM)'",
                 "open a UDP socket\n      to allow: [net] mode = allow\n");
    assert_cured("[net]\nmode = loopback\n", connecting,
                 textf("[net] mode = hosts, host = localhost:%d\n", port));
}

static void a_foreign_socket_is_cured(void)
{
    need_command("/usr/bin/python3");
    listen_on_unix("service", SOCK_STREAM);
    const char *line = PYTHON "s.socket(s.AF_UNIX).connect(\"service\")'";
    const char *part = "connect to service\n      to allow: [fs] socket = service\n";
    assert_cured("", line, part);
    assert_cured("read_only = .\n", line, part);
}

static void every_route_gets_the_same_cures(void)
{
    sh_ok("mkdir a b; touch a/x b/y top; cp /bin/true a/tool");
    become_unprivileged();
    assert_cured("", "cat a/x", "cat: read a/x\n      to allow: [fs] readable = a/x\n");
    assert_cured("", "echo >>top", "sh: write top\n      to allow: [fs] read_write = top\n");
    assert_cured("", "echo >a/new", "sh: create a/new\n      to allow: [fs] read_write = a\n");
    assert_cured("", "a/tool", "sh: run a/tool\n      to allow: [fs] readable = a/tool\n");
    assert_cured("", "ls | grep top", "ls: list .\n      to allow: [fs] readable = .\n");
    assert_cured("read_write = b\n", "mv b/y a/y",
                 "rename a/y\n      to allow: [fs] read_write = a\n");
    assert_contains(report_on("", "cat missing a/missing"), "and nothing was denied");
}

static void a_new_root_names_what_is_looked_for(void)
{
    sh_ok("mkdir bin a; touch a/x; cp /bin/true bin/tool");
    become_unprivileged();
    assert_cured("", "PATH=$PWD/bin; tool",
                 "sh: look for bin/tool\n      to allow: [fs] readable = bin/tool\n");
    assert_cured("", "test -f a/x && cat a/x", "sh: look for a/x\n");
    assert_cured("readable = a/x\n", "rm a/x", "[fs] read_write = a\n");
    assert_cured("", "mkdir -p a", "mkdir: look for a\n      to allow: [fs] readable = a\n");
    assert_cured("", "realpath -e bin", "realpath: look for bin\n");
}

static void a_link_that_a_new_root_lacks_is_cured(void)
{
    sh_ok("mkdir real; touch real/x real/other; ln -s real link");
    const char *part = "cat: follow the link link\n      to allow: [fs] readable = link/x\n";
    assert_cured("read_only = real\n", "cat link/x", part);
    assert_cured("", "cat link/x", part);
    assert_exit(POSTERN("run", "-p", "amended.policy", "--", "cat link/other"), 1);
    assert_cured("", "echo >link/new", "[fs] read_write = real\n");
}

static void mere_probes_are_not_offered(void)
{
    sh_ok("mkdir a; touch x a/y");
    const char *report = report_on("", "test -d a; test -f x; :");
    assert_contains(report, "the run succeeded without:\n  sh: look for x\n");
    assert_lacks(report, "look for a");
    assert_lacks(report, "Add to");
    assert_lacks(report_on("", "test -d /var/log; test -d a; test -f a/y; cat a/y"), "look for a");
    assert_string_equal(strstr(get_file("amended.policy"), "`postern why`"),
                        "`postern why`.\n[fs]\nreadable = a/y\n");
}

static void private_places_are_not_blamed(void)
{
    need_command("/usr/bin/python3");
    const char *report = report_on(
        "", PYTHON "import os, _multiprocessing as m; os.openpty(); "
                   "m.SemLock(1, 1, 1, \"/postern-why\", True); "
                   "import ctypes; assert ctypes.CDLL(None).tmpfile()'; cat /dev/shm/missing");
    assert_lacks(report, "Traceback");
    assert_lacks(strstr(report, "postern: the run"), "/dev/");
    assert_lacks(report, "no name");
}

static void hidden_processes_are_named_but_not_the_runs_own(void)
{
    need_namespaces();
    need_landlock(1);
    assert_left_to_user(
        "", textf("cat /proc/%d/status", START("sleep", "99")->pid),
        "cat: look at a process outside the run\n      to allow: [sandbox] hide_processes = false",
        "$a [sandbox]\\nhide_processes = false");
    assert_contains(report_on("", "true & wait; kill -0 $!; cat /proc/$!/status /proc/$$/missing"),
                    "and nothing was denied");
}

static void a_socket_that_is_only_tried_does_not_open_the_network(void)
{
    need_command("/usr/bin/python3");
    put_file("data", "");
    assert_cured(
        "",
        PYTHON "import contextlib\nwith contextlib.suppress(OSError): s.socket()\nopen(\"data\")'",
        "may have mattered:\n  python3: open a TCP socket\n");
    assert_lacks(get_file("amended.policy"), "[net]");
}

static void what_no_line_allows_is_said_so(void)
{
    struct job *bystander = START("sleep", "99");
    const char *report =
        report_on("read_write = .\n", textf("kill -0 %d; touch x; chmod u+s x", bystander->pid));
    assert_contains(
        report,
        "only a policy with no [fs] allows it:\n  sh: a signal to a process outside the run\n"
        "  chmod: a set-uid or set-gid file\n");
    assert_lacks(report, "Ordinary");
    assert_lacks(report, "Add to");
}

static void a_run_with_no_denial_says_so(void)
{
    assert_contains(report_on("", "true"), "the run succeeded, and nothing was denied\n");
    assert_contains(report_on("", "cat missing"), "status 1, and nothing was denied");
    assert_contains(report_on("[exec]\ntimeout_ms = 100\n", "sleep 99"), "the run timed out");
    assert_contains(report_on("read_only = missing\n", "true"), "the program never started");
}

static void a_refused_argument_gets_its_line(void)
{
    put_file("P.policy", "[exec]\nprogram = echo\n[args]\nallow = a\n");
    struct ran ran = POSTERN("why", "-p", "P.policy", "--", "a", "b");
    assert_exit(ran, 4);
    assert_string_equal(strstr(ran.err, "[args]"), "[args]\nallow = b\n");
}

static void with_no_policy_file_the_cure_is_flags(void)
{
    need_confinement();
    put_file("it's here", "found");
    put_file("P.json", "{}");
    sh_ok("postern why -p P.json -- cat it* 2>&1 | grep '^--set' >flags");
    assert_prints(sh("eval postern run -p P.json \"$(cat flags)\" -- cat 'it*'"), "found");
    assert_refused(POSTERN("why", "-p", "P.json", "-o", "new", "--", "true"), 1,
                   "amends a .policy file");
}

static void a_hostile_name_cannot_forge_a_line_or_reach_the_terminal(void)
{
    put_file("x\033[2J\nread_write = ~", "");
    const char *line = "cat \"$(printf 'x\\033[2J\\nread_write = ~')\" 2>&-";
    assert_cured("", line, "readable %= x%1b[2J%0aread_write = ~\n");
    assert_lacks(report_on("", line), "\033");
    assert_lacks(get_file("amended.policy"), "\nread_write");
}

static void the_log_is_kept(void)
{
    report_on("[receipt]\nlog = audit.log\n", "true");
    assert_int_equal(count_in(get_file("audit.log"), "\n"), 2);
}

TESTS(TEST(each_denial_comes_once_with_its_process_and_line),
      TEST(each_operation_on_files_is_named_and_cured),
      TEST(a_script_and_its_interpreter_are_cured_together),
      TEST(a_read_grant_that_would_outrank_the_cure_is_replaced),
      TEST(carve_outs_hidden_paths_and_tmpfs_are_named_and_kept),
      TEST(the_other_denials_are_cured_around_a_protection),
      TEST(patterns_and_missing_carve_outs_are_named_and_kept),
      TEST(a_name_with_wildcards_is_granted_as_it_is), TEST(joined_grants_do_not_uncover_a_tmpfs),
      TEST(a_read_only_line_becomes_a_carve_out_without_namespaces),
      TEST(ordinary_errors_are_told_apart_and_probes_come_last),
      TEST(permissions_are_those_of_exec_user), TEST(a_gate_denies_no_file), TEST(ports_are_cured),
      TEST_ON(HOST_DOCKER, ports_are_cured), ON_EACH_ROUTE(a_foreign_socket_is_cured),
      ON_EACH_ROUTE(every_route_gets_the_same_cures), ON_EACH_ROUTE(private_places_are_not_blamed),
      TEST_ON(HOST_RHEL_9, a_new_root_names_what_is_looked_for),
      TEST_ON(HOST_RHEL_8, a_new_root_names_what_is_looked_for),
      TEST_ON(HOST_RHEL_9, a_link_that_a_new_root_lacks_is_cured),
      TEST_ON(HOST_RHEL_9, mere_probes_are_not_offered),
      TEST(hidden_processes_are_named_but_not_the_runs_own),
      TEST(a_socket_that_is_only_tried_does_not_open_the_network),
      TEST(what_no_line_allows_is_said_so), TEST(a_run_with_no_denial_says_so),
      TEST(a_refused_argument_gets_its_line), TEST(with_no_policy_file_the_cure_is_flags),
      TEST(a_hostile_name_cannot_forge_a_line_or_reach_the_terminal), TEST(the_log_is_kept))

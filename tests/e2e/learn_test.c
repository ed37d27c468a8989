/* What a learned policy says, and what it must not. */
#include "tests/support/learning.h"

#include <stdlib.h>
#include <sys/socket.h>

#define PYTHON "/usr/bin/python3 -I -c"

static void warns_first_and_never_overwrites(void)
{
    struct ran ran = sh("postern learn -- echo hello 2>&1");
    assert_exit(ran, 0);
    assert_contains(ran.out, "UNCONFINED, with all your rights, to see what it needs\nhello\n");
    assert_contains(get_file("echo-hello.policy"), "fixed = hello\n");
    put_file("mine", "precious");
    sh_ok("ln -s nowhere dangling");
    assert_refused(POSTERN("learn", "-o", "mine", "--", "touch", "ran"), 5, "'mine' exists");
    assert_refused(POSTERN("learn", "-o", "dangling", "--", "touch", "ran"), 5, "exists");
    assert_refused(POSTERN("learn", "-o", "no/such", "--", "touch", "ran"), 5, "cannot write");
    assert_false(is_present("ran"));
    ran = POSTERN("learn", "-o", "late", "--", "sh", "-c", "echo precious >late");
    assert_refused(ran, 5, "cannot write 'late'");
    assert_contains(ran.err, "program = sh\n");
    assert_string_equal(get_file("late"), "precious\n");
}

static void a_command_that_cannot_run_teaches_nothing(void)
{
    put_program("plain", "echo no interpreter\n");
    assert_refused(POSTERN("learn", "--", "no-such-program"), 3, "not found on PATH");
    assert_refused(POSTERN("learn", "--", "./plain"), 5, "has no #! line");
    assert_exit(POSTERN("learn"), 1);
    assert_prints(sh("ls; ls $TMPDIR"), "plain\n");
}

static void the_launcher_never_takes_the_programs_name(void)
{
    put_program("tool", "#!/bin/sh\n");
    assert_exit(POSTERN("learn", "--", "./tool"), 0);
    assert_contains(get_file("tool-launcher.policy"), "program = ./tool\n");
    assert_lacks(get_file("tool-launcher.policy"), "read_only");
}

static void odd_arguments_and_names_survive(void)
{
    const char *command =
        "sh -c 'cat \"$@\"; echo \"$0\"' '\"quoted\" # $HOME -a -b' 'a#b' ./-x ./~ ' s\n[net]' '*'";
    sh_ok("for name in 'a#b' -x '~' ' s\n[net]' '*'; do echo \"$name\" >\"./$name\"; done");
    learned_from(command);
    assert_prints(run_learned(), sh_ok("%s", command));
}

static void secrets_stay_out_of_the_policy_and_the_receipt(void)
{
    setenv("API_TOKEN", "correct horse", 1);
    setenv("UNTELLING", "q8Zr2LmW9xK4vB7nT1", 1);
    setenv("UNUSED_KEY", "staple-battery", 1);
    put_file("q8Zr2LmW9xK4vB7nT1/file", "");
    const char *policy = learned_from(
        "sh -c 'echo \"$1 $2 $API_TOKEN\"; cat */file; :' - \"Bearer $API_TOKEN\" --password=swordfish \"$UNTELLING\"");
    assert_lacks(policy, "horse");
    assert_lacks(policy, "q8Zr2");
    assert_lacks(policy, "swordfish");
    assert_lacks(policy, "UNUSED_KEY");
    assert_contains(policy, "pass = API_TOKEN\n");
    assert_contains(get_file("said"), "$API_TOKEN, then the secret in argument 5, then $UNTELLING");
    need_confinement();
    struct ran ran = POSTERN("run", "-p", "L.policy", "--", "a token", "trout", "x");
    assert_prints(ran, "Bearer a token --password=trout correct horse\n");
    assert_lacks(ran.err, "trout");
}

static void a_path_that_holds_a_secret_is_left_out(void)
{
    setenv("API_TOKEN", "hunter2hunter2", 1);
    put_file("hunter2hunter2.txt", "");
    assert_lacks(learned_from("sh -c 'cat $API_TOKEN.txt'"), "hunter2");
    assert_contains(get_file("said"), "`read_only = <$API_TOKEN>.txt` is left out");
}

static void passes_the_variables_that_the_run_seems_to_use(void)
{
    put_file("../home/.toolrc", "");
    put_file("../settings/file", "");
    put_program(
        "tool",
        "#!/bin/sh\ncat ~/.toolrc \"$(printenv TOOL_DIRECTORY)/file\"; echo \"${GREETING}\"\n");
    setenv("GREETING", "hello", 1);
    setenv("TOOL_DIRECTORY", textf("%s/settings", fixture_root()), 1);
    setenv("BYSTANDER", "hello", 1);
    const char *policy = learned_from("./tool");
    assert_contains(policy, "pass = GREETING\npass = HOME\npass = PATH\npass = TOOL_DIRECTORY\n");
    assert_contains(policy, "read_only = ~/.toolrc\n");
    assert_lacks(policy, "BYSTANDER");
    assert_prints(run_learned(), "hello\n");
}

static void files_become_a_directory_only_when_that_is_most_of_it(void)
{
    sh_ok("mkdir most few; cd most; touch 1 2 3 4 5 6 7; cd ../few; touch 1 2 3 4 5 6 7");
    assert_contains(learned_from("cat most/[1-6] few/[12]"),
                    "read_only = few/1\nread_only = few/2\n");
    assert_contains(get_file("L.policy"), "read_only = most\n");
}

static void thousands_of_files_take_few_lines(void)
{
    sh_ok(
        "for n in $(seq 40); do mkdir -p tree/$n; (cd tree/$n; touch $(seq 100)); done; mkdir pair; touch pair/a pair/b pair/c");
    const char *policy = learned_from(
        "sh -c 'for n in $(seq 40); do cat $(seq -f tree/$n/%g 45); done; cat pair/a pair/b'");
    assert_contains(policy, "read_only = pair/a\nread_only = pair/b\n");
    assert_int_equal(count_in(policy, "read_only = "), 3);
    assert_exit(run_learned(), 0);
}

static void the_home_directory_is_granted_only_if_it_must_be_and_never_silently(void)
{
    sh_ok("cd; mkdir .ssh .cache; touch .ssh/id_ed25519 $(seq 30)");
    const char *policy =
        learned_from("sh -c 'cat $(seq -f ~/%g 30); mkdir -p ~/.cache/tool; : >~/.cache/tool/x'");
    assert_int_equal(count_in(policy, "read_only = ~/"), 30);
    assert_contains(policy, "read_write = ~/.cache/tool\n");
    assert_lacks(policy, "= ~\n");
    assert_exit(run_learned(), 0);

    assert_contains(learned_from("sh -c 'cat ~/.ssh/id_ed25519'"), "where credentials are kept");
    assert_contains(learned_from("ls /"), "# This grants /, which is every file.\n");
    assert_contains(learned_from("sh -c 'ls ~; exec \"$@\"' -"), "read_only = ~\n");
    assert_contains(get_file("said"), "your whole home directory");
}

static void a_write_grant_over_a_directory_on_path_is_pointed_out(void)
{
    sh_ok("mkdir -p tools/bin");
    setenv("PATH", textf("%s:%s", getenv("PATH"), in_test("tools/bin")), 1);
    assert_contains(learned_from("touch tools/new"), "change tools/bin, which is on your PATH");
}

static void untouched_credentials_beneath_a_grant_are_hidden(void)
{
    need_namespaces();
    put_file(".env", "TOKEN=1\n");
    put_file("script", "ls\n");
    assert_contains(learned_from("sh script"), "hide = -.env\n");
    assert_lacks(get_file("L.policy"), "without");
    put_file("script", "cat .env\n");
    assert_exit(run_learned(), 1);
    assert_lacks(learned_from("sh -c 'ls; cat .env'"), "hide");
}

static void credentials_in_a_closed_directory_are_not_taken_for_missing(void)
{
    put_file("../home/.config/gh/hosts.yml", "");
    become_unprivileged();
    sh_ok("chmod 0 ~/.config");
    const char *policy = learned_from("ls ~");
    sh_ok("chmod 700 ~/.config");
    assert_contains(policy, "hide = -~/.config/gh\n");
}

static void a_repositorys_hooks_and_config_stay_read_only(void)
{
    need_namespaces();
    sh_ok("mkdir -p .git/hooks; touch .git/config");
    put_file("script", "touch new\n");
    learned_from("sh script");
    assert_exit(run_learned(), 0);
    put_file("script", "touch .git/hooks/pre-commit || echo >>.git/config\n");
    assert_int_equal(count_in(run_learned().err, "Permission denied"), 2);
    assert_lacks(learned_from("sh -c 'touch other; echo >>.git/config'"), "= -.git/config");
    assert_contains(get_file("said"), "can change .git/config, which git obeys later");
}

static void temporary_names_and_process_ids_are_not_learned(void)
{
    const char *policy = learned_from(
        "sh -c 'f=$(mktemp); echo x >$f; rm $f; cat /proc/$$/status >/dev/stdout' >printed");
    assert_lacks(policy, "read_only");
    assert_lacks(policy, "read_write");
    assert_exit(run_learned(), 0);
    need_namespaces();
    policy = learned_from("sh -c 'f=$(mktemp -d /tmp/XXXXXXXX) && echo x >$f/x && rm -r $f'");
    assert_contains(policy, "tmpfs = /tmp\n");
    assert_lacks(policy, "read_write");
    assert_exit(run_learned(), 0);
}

static void a_host_without_namespaces_gets_a_policy_that_runs_there(void)
{
    imitate_host(HOST_DOCKER);
    keep_real_landlock();
    const char *policy = learned_from("sh -c 'f=$(mktemp /tmp/XXXXXXXX) && rm $f'");
    assert_contains(policy, "tmpfs = /tmp\n");
    assert_lacks(policy, "read_write");
    assert_exit(run_learned(), 0);
}

static void a_name_with_wildcards_is_learned_as_it_is(void)
{
    put_file("[id]/a*", "");
    put_file("[id]/other", "");
    put_file("script", "cat '[id]/a*'\n");
    assert_contains(learned_from("sh script"), "read_only %= [id]/a*\n");
    assert_exit(run_learned(), 0);
}

static void each_way_of_writing_is_learned(void)
{
    const char *reset = "rm -rf a b c d e f; mkdir a b c d e f; touch a/x c/x d/x e/x e/y";
    sh_ok("%s", reset);
    const char *policy = learned_from(
        "sh -ec 'mv a/x b/x; chmod 600 c/x; rm d/x; echo >>e/x; ln -s x f/x; mkdir -p e'");
    assert_contains(
        policy,
        "read_write = a\nread_write = b\nread_write = c/x\nread_write = d\nread_write = e/x\nread_write = f\n");
    sh_ok("%s", reset);
    assert_exit(run_learned(), 0);
}

static void a_run_that_talks_only_to_itself_gets_a_private_loopback(void)
{
    need_command("/usr/bin/python3");
    need_namespaces();
    assert_contains(
        learned_from(
            PYTHON
            " 'import socket as s; l = s.create_server((\"127.0.0.1\", 0)); s.create_connection(l.getsockname())'"),
        "mode = loopback\n");
    assert_exit(run_learned(), 0);
}

static void a_server_gets_its_port_and_udp_the_whole_network(void)
{
    need_command("/usr/bin/python3");
    need_landlock(4);
    int port = reserve_port();
    assert_contains(
        learned_from(
            textf(PYTHON " 'import socket as s; s.create_server((\"127.0.0.1\", %d))'", port)),
        textf("mode = ports\nbind = %d\n", port));
    assert_contains(get_file("said"), "the timeout ends a server too");
    assert_exit(run_learned(), 0);
    port = listen_on_loopback(SOCK_DGRAM).port;
    assert_contains(
        learned_from(textf(
            PYTHON " 'import socket as s; s.socket(type=2).sendto(b\"x\", (\"127.0.0.1\", %d))'",
            port)),
        "mode = allow");
    assert_contains(get_file("said"), "this allows the whole network");
    assert_exit(run_learned(), 0);
}

static void a_unix_socket_is_learned(void)
{
    need_command("/usr/bin/python3");
    listen_on_unix("service", SOCK_STREAM);
    assert_contains(
        learned_from(PYTHON " 'import socket as s; s.socket(s.AF_UNIX).connect(\"service\")'"),
        "socket = service\n");
    assert_exit(run_learned(), 0);
}

static void what_every_program_gets_takes_no_line(void)
{
    need_command("/usr/bin/python3");
    keep_real_landlock();
    const char *policy = learned_from(
        PYTHON
        " 'import ctypes, os, socket as s, multiprocessing as m; m.Lock(); m.Value(\"i\"); "
        "os.open(os.ttyname(os.openpty()[1]), os.O_RDWR); c = ctypes.CDLL(None); assert c.tmpfile(); "
        "assert c.shmctl(c.shmget(0, 1, 0o600), 0, None) == 0; s.if_nameindex(); "
        "name = os.environ[\"TMPDIR\"] + \"/own\"; l = s.socket(s.AF_UNIX); l.bind(name); l.listen(); "
        "s.socket(s.AF_UNIX).connect(name); os.remove(name)'");
    assert_contains(policy, "mode = none\n");
    assert_lacks(policy, "\nread_write");
    assert_lacks(policy, "\ntmpfs");
    assert_lacks(policy, "\nsocket");
    assert_lacks(policy, "= /dev");
    assert_lacks(policy, "[sandbox]");
    assert_exit(run_learned(), 0);
}

static void the_temporary_files_of_zsh_take_no_line(void)
{
    need_command("zsh");
    assert_lacks(learned_from("zsh -fc 'cat =(echo one) <<<two'"), "/tmp");
    assert_prints(run_learned(), "one\n");
}

static void the_memory_and_terminal_of_another_process_are_granted(void)
{
    need_command("/usr/bin/python3");
    keep_real_landlock();
    put_file("holder.py",
             "import os, subprocess, sys, tempfile, time\n"
             "memory = tempfile.NamedTemporaryFile(dir='/dev/shm')\n"
             "terminal = os.ttyname(os.openpty()[1])\n"
             "time.sleep(0.05)\n"
             "sys.exit(subprocess.call(['sh', '-ec', sys.argv[1], '-', memory.name, terminal]))\n");
    sh_ok(
        "/usr/bin/python3 holder.py %s",
        shell_word(
            "postern learn -o L.policy -- " PYTHON
            " 'import os, sys; os.open(os.ttyname(os.openpty()[1]), 2); "
            "[os.open(name, os.O_RDWR | os.O_NOFOLLOW) for name in sys.argv[1:]]' \"$@\"; postern run -p L.policy"));
    assert_contains(get_file("L.policy"), "\nread_write = /dev/shm/");
    assert_contains(get_file("L.policy"), "\nread_write = /dev/pts\n");
}

static void looking_at_other_processes_keeps_them_visible(void)
{
    need_landlock(1);
    assert_contains(learned_from(textf("cat /proc/%d/comm", START("sleep", "99")->pid)),
                    "\nhide_processes = false\n");
    assert_prints(run_learned(), "sleep\n");
    assert_lacks(
        learned_from(
            "sh -c 'sleep 9 & cat /proc/$!/stat /proc/$PPID/stat /proc/1/cgroup; kill $!'"),
        "hide_processes");
}

static void says_what_no_policy_can_allow(void)
{
    need_command("unshare");
    if (sh("unshare -U true").status != 0)
        skip_because("user namespaces are unusable");
    learned_from("unshare -U true");
    assert_contains(get_file("said"), "no confined policy allows: a new namespace");
}

TESTS(TEST(warns_first_and_never_overwrites), TEST(a_command_that_cannot_run_teaches_nothing),
      TEST(the_launcher_never_takes_the_programs_name), TEST(odd_arguments_and_names_survive),
      TEST(secrets_stay_out_of_the_policy_and_the_receipt),
      TEST(a_path_that_holds_a_secret_is_left_out),
      TEST(passes_the_variables_that_the_run_seems_to_use),
      TEST(files_become_a_directory_only_when_that_is_most_of_it),
      TEST(thousands_of_files_take_few_lines),
      TEST(the_home_directory_is_granted_only_if_it_must_be_and_never_silently),
      TEST(a_write_grant_over_a_directory_on_path_is_pointed_out),
      TEST(untouched_credentials_beneath_a_grant_are_hidden),
      TEST(credentials_in_a_closed_directory_are_not_taken_for_missing),
      TEST(a_repositorys_hooks_and_config_stay_read_only),
      TEST(temporary_names_and_process_ids_are_not_learned),
      TEST(a_host_without_namespaces_gets_a_policy_that_runs_there),
      TEST(a_name_with_wildcards_is_learned_as_it_is), TEST(each_way_of_writing_is_learned),
      TEST(a_run_that_talks_only_to_itself_gets_a_private_loopback),
      TEST(a_server_gets_its_port_and_udp_the_whole_network), TEST(a_unix_socket_is_learned),
      TEST(what_every_program_gets_takes_no_line),
      TEST_ON(HOST_DOCKER, what_every_program_gets_takes_no_line),
      TEST_ON(HOST_RHEL_8, what_every_program_gets_takes_no_line),
      TEST(the_temporary_files_of_zsh_take_no_line),
      TEST(the_memory_and_terminal_of_another_process_are_granted),
      TEST_ON(HOST_DOCKER, the_memory_and_terminal_of_another_process_are_granted),
      TEST(looking_at_other_processes_keeps_them_visible), TEST(says_what_no_policy_can_allow))

#include "tests/support/support.h"

#define NOEXEC "[exec]\nnoexec = true\n"

static void assert_starts_nothing(const char *lines)
{
    make_launcher("L", "[exec]\nprogram = try_exec\nnoexec = true\n%s", lines);
    struct ran ran = RUN("./L");
    assert_prints(ran, "done\n");
    assert_contains(field_of(receipt_in(ran.err), "enforced"), "noexec");
}

static void each_way_works_without_the_key(void)
{
    make_launcher("L", "[exec]\nprogram = try_exec\n");
    struct ran ran = RUN("./L");
    assert_contains(ran.out, "execve\nspare arguments\nexecveat\nposix_spawn\nthread\n");
    assert_string_equal(ran.out, RUN("sh", "-c", "exec $(command -v try_exec)").out);
}

static void a_gate_starts_no_other_program(void)
{
    assert_starts_nothing("");
    assert_starts_nothing("[net]\nmode = allow\n");
}

static void nor_does_a_sandbox(void)
{
    need_confinement();
    sh_ok("touch secret");
    assert_starts_nothing("[net]\nmode = loopback\n");
    assert_starts_nothing("[fs]\n");
    assert_starts_nothing("[fs]\nread_write = .\nhide = secret\n");
}

static void the_gate_still_denies_the_network(void)
{
    need_command("python3");
    make_launcher("L", FREE_POLICY("/usr/bin/python3") NOEXEC);
    assert_contains(RUN("./L", "-c", "import socket; socket.socket()").err, "Permission denied");
}

static void a_shell_can_fork_but_not_run_a_command(void)
{
    make_launcher("L", SHELL_POLICY NOEXEC);
    assert_prints(RUN("./L", "(echo forked); /bin/echo ran; echo $?"), "forked\n126\n");
}

static void a_script_gets_its_interpreter(void)
{
    make_launcher("L", FREE_POLICY("./script") NOEXEC);
    static const char *const first_lines[] = {"/bin/sh", "/usr/bin/env sh", " /usr/bin/env  sh "};
    for (size_t i = 0; i < sizeof first_lines / sizeof *first_lines; i++) {
        put_file("script", textf("#!%s\necho \"$1\"; /bin/echo ran || :\n", first_lines[i]));
        sh_ok("chmod +x script");
        assert_prints(RUN("./L", "a b"), "a b\n");
    }
    put_file("script", "#!/usr/bin/env -S sh -e\n");
    assert_refused(RUN("./L"), 5, "can give env only a program's name");
    put_file("script", "#!/usr/bin/env no-such-shell\n");
    assert_refused(RUN("./L", "--postern-check"), 5, "'no-such-shell' is not in");
}

static void why_names_the_line(void)
{
    put_file("p.policy", SHELL_POLICY NOEXEC);
    struct ran ran = sh("postern why --policy p.policy -- /bin/true");
    assert_contains(ran.err, "Denied by a protection");
    assert_contains(ran.err, "remove `noexec = true`");
}

static void other_systems_refuse_the_key(void)
{
    put_file("p.policy", "[exec]\nprogram = less\nnoexec = true\n[net]\nmode = allow\n");
    assert_refused(sh("postern emit p.policy --out-dir o --target aarch64-macos"), 6, "noexec");
    assert_refused(sh("postern emit p.policy --out-dir o --target x86_64-windows"), 6, "noexec");
}

static bool warns_of_a_shell(const char *lines)
{
    put_file("p.policy", textf("[exec]\ntimeout_ms = 1\n%s\n", lines));
    return sh("postern lint p.policy 2>&1 | grep -q P122").status == 0;
}

static void lint_knows_the_ways_to_a_shell(void)
{
    assert_true(warns_of_a_shell("program = less"));
    assert_true(warns_of_a_shell("program = /usr/bin/vim.basic"));
    assert_true(warns_of_a_shell("program = sqlite3"));
    assert_true(warns_of_a_shell("program = find"));
    assert_true(warns_of_a_shell("program = systemctl\n[args]\nfixed = status"));
    assert_true(warns_of_a_shell("program = git\n[args]\nfixed = log"));
    assert_true(warns_of_a_shell("program = /usr/bin/{choice}\nchoice = cat\nchoice += more"));
    assert_false(warns_of_a_shell("program = less\nnoexec = true"));
    assert_false(warns_of_a_shell("program = less\n[fs]"));
    assert_false(warns_of_a_shell("program = systemctl\n[args]\nfixed = --no-pager"));
    assert_false(warns_of_a_shell("program = git\n[args]\nfixed = status"));
    assert_false(warns_of_a_shell("program = lessons"));
}

TESTS(TEST(each_way_works_without_the_key), TEST_ON_EVERY_HOST(a_gate_starts_no_other_program),
      TEST_ON_EVERY_HOST(nor_does_a_sandbox), LAUNCH_TEST(the_gate_still_denies_the_network),
      LAUNCH_TEST(a_shell_can_fork_but_not_run_a_command),
      LAUNCH_TEST(a_script_gets_its_interpreter), TEST(why_names_the_line),
      TEST(other_systems_refuse_the_key), TEST(lint_knows_the_ways_to_a_shell))

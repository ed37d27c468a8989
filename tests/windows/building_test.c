/* The file that `build --target x86_64-windows` makes. */
#include "tests/windows/wine.h"

#include <stdlib.h>
#include <string.h>

#define BUILD_FOR_WINDOWS(...) POSTERN("build", "--target", "x86_64-windows", __VA_ARGS__)

#define EVERY_PART                                                                              \
    NETWORK_ALLOWED "[exec]\nprogram = actor\ntimeout_ms = 9000\nscratch = true\nlock = lock\n" \
                    "sha256 = %064d\n[path]\nroot = C:\\\ndeny = .\n[limits]\nmemory = 1G\n"    \
                    "[args]\nfrom = ssh\nunder = .\nform = [a-z]+ {path}\ntemplate = {2}\n"     \
                    "[receipt]\nlog = log\ninputs = a\noutputs = b\nrecord = OS\nredact = x.*\n"

static void assert_hardened_and_small(const char *path, size_t most_kib)
{
    const unsigned long high_entropy = 0x20, dynamic_base = 0x40, no_execute = 0x100;
    const unsigned long wanted = high_entropy | dynamic_base | no_execute;
    const char *dump = textf("x86_64-w64-mingw32-objdump -ph %s", path),
               *headers = sh_ok("%s", dump);
    const char *flags = sh_ok("%s | sed -n 's/^DllCharacteristics//p'", dump);
    assert_int_equal(strtoul(flags, NULL, 16) & wanted, wanted);
    assert_contains(headers, " .reloc ");
    assert_contains(headers, "Windows CUI");
    assert_int_equal(count_in(headers, ", CODE"), count_in(headers, "READONLY, CODE"));
    assert_prints(sh("%s | sed -n 's/.*DLL Name: //p' | tr A-Z a-z | sort", dump),
                  "kernel32.dll\nntdll.dll\n");
    size_t size;
    get_bytes(path, &size);
    assert_in_range(size, 1, most_kib * 1024);
}

static void assert_compiler_serves(const char *compiler)
{
    prepare_wine();
    put_file("all.policy", textf(EVERY_PART, 0));
    assert_exit(BUILD_FOR_WINDOWS("--cc", compiler, "all.policy"), 0);
    assert_hardened_and_small("all.exe", 76);
    assert_contains(RUN("wine", "./all.exe", "--postern-info").out, "policy_sha256");

    put_file("L.policy", ACTOR_POLICY "scratch = true\n");
    assert_exit(BUILD_FOR_WINDOWS("--cc", compiler, "L.policy"), 0);
    assert_hardened_and_small("L.exe", 64);
    assert_prints(LAUNCH("args", "a b"), "[a b]");
    sh_ok("sleep 1; mkdir other && cp L.policy other && cd other && umask 077 && "
          "XDG_CACHE_HOME=$PWD postern build --target x86_64-windows --cc %s L.policy && "
          "cmp L.exe ../L.exe",
          shell_word(compiler));
}

static void mingw_builds_a_small_hardened_reproducible_launcher(void)
{
    assert_compiler_serves("x86_64-w64-mingw32-gcc");
}

static void so_does_clang(void)
{
    need_command("clang");
    assert_compiler_serves("clang");
}

static void so_does_zig(void)
{
    need_command("zig");
    set_deadline(300);
    setenv("ZIG_GLOBAL_CACHE_DIR", textf("%s/zig", getenv("XDG_CACHE_HOME")), 1);
    assert_compiler_serves("zig cc");
}

static void emit_and_verify_agree_with_build(void)
{
    make_windows_launcher(ACTOR_POLICY);
    assert_exit(POSTERN("emit", "--target", "x86_64-windows", "L.policy", "--out-dir", "out"), 0);
    sh_ok("make -C out && cmp out/launcher.exe L.exe");
    assert_exit(POSTERN("verify", "L.exe", "L.policy"), 0);
    assert_exit(POSTERN_EXE("emit", "L.policy", "--out-dir", "deep\\öut"), 0);
    sh_ok("for file in order.c runtime.c Makefile; do cmp out/$file deep/öut/$file || exit; done");
}

static void a_launcher_can_be_read_and_checked(void)
{
    make_windows_launcher(ACTOR_POLICY "scratch = true\nlock = lock\n[receipt]\nlog = log\n");
    struct ran inspected = POSTERN("inspect", "L.exe");
    assert_contains(inspected.out, "x86_64-windows");
    assert_prints(POSTERN_EXE("inspect", "L.exe"), inspected.out);
    const char *before = describe_tree(".");
    assert_contains(LAUNCH("--postern-check", "write", "ran").out, "tree (Job Object)");
    assert_string_equal(describe_tree("."), before);
}

static void postern_lints_and_inspects_as_on_linux(void)
{
    prepare_wine();
    put_file("pölicies/base.policy", "[env]\r\npass = 日本\r\nremvoe = TOKEN\r\n");
    put_file("pölicies/好.policy", "include = base.policy\n" ACTOR_POLICY);
    struct ran expected = POSTERN("lint", "pölicies"), ran = POSTERN_EXE("lint", "pölicies");
    assert_exit(ran, 2);
    assert_string_equal(ran.out, expected.out);
    assert_string_equal(ran.err, expected.err);
    assert_exit(POSTERN_EXE("lint", "missing.policy"), 3);

    put_file("pölicies/base.policy", "\xef\xbb\xbf[args]\r\nallow = 日本\r\n");
    assert_prints(POSTERN_EXE("inspect", "--json", "pölicies/好.policy"),
                  POSTERN("inspect", "--json", "pölicies/好.policy").out);
    assert_contains(POSTERN_EXE("inspect", windows_path("pölicies/好.policy")).out, "allow = 日本");
    assert_prints(sh("wine postern.exe lint - <%s", in_source("examples/echo.policy")),
                  sh_ok("postern lint - <%s", in_source("examples/echo.policy")));
}

static void postern_checks_a_policy_and_the_host(void)
{
    prepare_wine();
    put_file("L.policy", NETWORK_ALLOWED "[exec]\nprogram = actor\n");
    assert_contains(POSTERN_EXE("check", "-p", "L.policy").out, "actor.exe");
    assert_refused(POSTERN_EXE("check", "-p", "L.policy", "--", "extra"), 4, "'extra'");
    assert_refused(POSTERN_EXE("run", "--", "actor"), 6, "confined");
    const char *report = POSTERN_EXE("check").out;
    assert_contains(report, "yes  Job Object");
    assert_int_equal(count_in(report, " yes "), 1);
}

static void postern_locks_and_pins(void)
{
    prepare_wine();
    put_actor("tool.exe");
    put_file("L.policy", ACTOR_POLICY "program = ./tool\n");
    assert_exit(POSTERN_EXE("lock", "L.policy"), 0);
    assert_exit(BUILD_FOR_WINDOWS("--locked", "L.policy"), 0);
    assert_exit(POSTERN_EXE("lock", "--pin", "L.policy"), 0);
    assert_exit(POSTERN_EXE("run", "--locked", "-p", "L.policy", "--", "exit", "9"), 9);
    sh_ok("echo >>tool.exe");
    assert_refused(POSTERN_EXE("run", "-p", "L.policy", "--", "exit", "9"), 3, "lock pins");
}

static void postern_imports_only_system_libraries(void)
{
    assert_prints(sh("x86_64-w64-mingw32-objdump -p %s | sed -n 's/.*DLL Name: //p' | tr A-Z a-z | "
                     "sed '/^\\(kernel32\\|ntdll\\|advapi32\\|msvcrt\\|api-ms-win-.*\\).dll$/d'",
                     in_build("windows/postern.exe")),
                  "");
}

static void the_kit_for_real_hosts_runs(void)
{
    prepare_wine();
    struct ran ran = sh("cp -r %s kit && WINE=wine sh kit/native.sh", in_build("windows/kit"));
    assert_exit(ran, 0);
    assert_contains(ran.out, "ok   ends_the_tree");
}

TESTS(TEST(mingw_builds_a_small_hardened_reproducible_launcher), TEST(so_does_clang),
      TEST(so_does_zig), TEST(emit_and_verify_agree_with_build),
      TEST(a_launcher_can_be_read_and_checked), TEST(postern_lints_and_inspects_as_on_linux),
      TEST(postern_checks_a_policy_and_the_host), TEST(postern_locks_and_pins),
      TEST(postern_imports_only_system_libraries), TEST(the_kit_for_real_hosts_runs))

/* Compiling for macOS: profiles, refusals, and Mach-O files linked by zig. */
#include "tests/macos/simulated.h"

#include <stdlib.h>
#include <string.h>

#define ECHO "[exec]\nprogram = echo\ntimeout_ms = 1000\n"

static const struct {
    const char *name;
    uint32_t processor;
} architectures[] = {{"aarch64", 0x0100000c}, {"x86_64", 0x01000007}};

/* Puts the zig that the Makefile used on PATH, and shares one cache of its between the tests. */
static void find_zig(void)
{
    const char *zig = getenv("ZIG");
    if (zig && strchr(zig, '/'))
        setenv("PATH", textf("%.*s:%s", (int)(strrchr(zig, '/') - zig), zig, getenv("PATH")), 1);
    need_command("zig");
    set_deadline(300);
}

static void each_profile_is_its_golden_file(void)
{
    const char *directory = in_source("tests/golden/macos");
    char *names = textf("%s", sh_ok("cd %s && ls *.policy", shell_word(directory)));
    for (char *name = strtok(names, "\n"); name; name = strtok(NULL, "\n")) {
        struct ran ran = POSTERN("inspect", "--platform", "macos", textf("%s/%s", directory, name));
        assert_exit(ran, 0);
        assert_macos_golden(textf("%.*s.sb", (int)strcspn(name, "."), name), ran.out);
    }
}

static void the_base_brings_the_systems_own_paths(void)
{
    static const char *const paths[] = {"/System/Library", "/private/etc/apache2/mime.types",
                                        "/opt/homebrew/etc/gitconfig",
                                        "/private/var/select/developer_dir"};
    put_file("p", ECHO "[fs]\n");
    const char *on_macos = POSTERN("inspect", "--platform", "macos", "p").out;
    const char *on_linux = POSTERN("inspect", "--platform", "linux", "p").out;
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        assert_contains(on_macos, textf(" %s (if", paths[i]));
        assert_lacks(on_linux, paths[i]);
    }
}

static void the_presets_cover_both_homebrew_prefixes(void)
{
    static const char *const presets[] = {"brew", "python", "ruby", "node", "git"};
    put_file("p", ECHO);
    for (size_t i = 0; i < sizeof presets / sizeof *presets; i++) {
        struct ran ran = POSTERN("inspect", "--platform", "macos", "--add", presets[i], "p");
        assert_contains(ran.out, " /opt/homebrew/Cellar (if");
        assert_contains(ran.out, " /usr/local/Cellar (if");
    }
}

static void what_macos_cannot_do_is_refused(void)
{
    static const struct {
        const char *settings, *cause, *excuse;
    } cases[] = {
        {"[net]\nmode = loopback\n", "cannot enforce network", "network"},
        {"[fs]\ntmpfs = /var/tmp\n", "cannot enforce tmpfs", "tmpfs"},
        {"[sandbox]\nhide_processes = true\n", "cannot enforce processes", "processes"},
        {"[net]\nmode = ports\nbind = 0\n", "net.bind = 0", NULL},
        {"[limits]\nmemory = 1G\n", "limits.memory", NULL},
        {"[sandbox]\nnamespaces = always\n", "no namespaces", NULL},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put_file("p", textf(ECHO "%s", cases[i].settings));
        assert_refused(POSTERN("build", "--target", "aarch64-macos", "p", "-o", "L"), 6,
                       cases[i].cause);
        assert_false(is_present("L"));
        if (cases[i].excuse)
            assert_exit(
                POSTERN("inspect", "--platform", "macos", "--without", cases[i].excuse, "p"), 0);
    }
}

/* The header's magic number, processor and kind of file, and its flag for position independence. */
static void assert_mach_o(const char *path, uint32_t processor)
{
    uint32_t header[7];
    memcpy(header, get_file(path), sizeof header);
    assert_int_equal(header[0], 0xfeedfacf);
    assert_int_equal(header[1], processor);
    assert_int_equal(header[3], 2);
    assert_true(header[6] & 0x200000);
    assert_prints(sh("grep -ao '/[A-Za-z/.]*\\.dylib' %s", shell_word(path)),
                  "/usr/lib/libSystem.B.dylib\n");
}

static void postern_links_for_both_architectures(void)
{
    for (size_t i = 0; i < sizeof architectures / sizeof *architectures; i++)
        assert_mach_o(in_build(textf("macos/%s/postern", architectures[i].name)),
                      architectures[i].processor);
}

static void launchers_link_and_can_be_inspected_and_verified(void)
{
    find_zig();
    put_file("p", ECHO "user = nobody\nlock = lock\n[args]\nform = {read}\nunder = .\n"
                       "[receipt]\nlog = log\noutputs = out\n");
    for (size_t i = 0; i < sizeof architectures / sizeof *architectures; i++) {
        const char *target = textf("%s-macos", architectures[i].name);
        assert_exit(POSTERN("build", "--target", target, "p", "-o", "L"), 0);
        assert_mach_o("L", architectures[i].processor);
        assert_field(POSTERN("inspect", "--json", "L").out, "policy_sha256",
                     field_of(POSTERN("inspect", "--json", "p").out, "policy_sha256"));
        assert_exit(POSTERN("verify", "L", "p"), 0);
    }
}

static void emit_and_make_give_what_build_gives(void)
{
    find_zig();
    put_file("p", ECHO);
    assert_exit(POSTERN("build", "--target", "aarch64-macos", "p", "-o", "L"), 0);
    assert_exit(POSTERN("emit", "--target", "aarch64-macos", "p", "--out-dir", "emitted"), 0);
    assert_exit(sh("make -C emitted && cmp L emitted/launcher"), 0);
}

static void the_profiles_numbers_are_the_sdks(void)
{
    find_zig();
    put_file("numbers.c", "#include <fcntl.h>\n#include <sys/ioctl.h>\n#include <sys/socket.h>\n"
                          "_Static_assert(NET_RT_IFLIST == 3, \"\");\n"
                          "_Static_assert(FIONBIO == 2147772030 && FIOASYNC == 2147772029 &&\n"
                          "FIONREAD == 1074030207 && FIODTYPE == 1074030202 &&\n"
                          "TIOCSTI == 2147578994 && F_TRANSFEREXTENTS == 110, \"\");\n");
    assert_exit(sh("zig cc -target aarch64-macos -c numbers.c"), 0);
    assert_exit(sh("grep -oE '[0-9]{10}' %s | while read n; do grep -q $n numbers.c || exit; done",
                   shell_word(in_source("templates/macos/confined.sb.in"))),
                0);
}

static void a_missing_cross_compiler_is_named(void)
{
    put_file("p", ECHO);
    assert_refused(sh("CC= PATH=/nonexistent %s build --target x86_64-macos p -o L",
                      shell_word(in_build("postern"))),
                   5, "install zig");
}

TESTS(TEST(each_profile_is_its_golden_file), TEST(the_base_brings_the_systems_own_paths),
      TEST(the_presets_cover_both_homebrew_prefixes), TEST(what_macos_cannot_do_is_refused),
      TEST(postern_links_for_both_architectures),
      TEST(launchers_link_and_can_be_inspected_and_verified),
      TEST(emit_and_make_give_what_build_gives), TEST(the_profiles_numbers_are_the_sdks),
      TEST(a_missing_cross_compiler_is_named))

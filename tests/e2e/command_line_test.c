/* Help, usage errors, and the command lines of `run` and `check`. */
#include "tests/support/support.h"

#include <string.h>

#define HELLO "[exec]\nprogram = echo\ntimeout_ms = 9000\n[args]\nfixed = hello\nallow = --help\n"

static void has_help_and_version_in_each_spelling(void)
{
    const char *help = sh_ok("postern help");
    assert_prints(POSTERN("-h"), help);
    assert_prints(POSTERN("--help"), help);
    const char *version = sh_ok("postern version | grep -E '^postern [0-9]+\\.[0-9]+\\.[0-9]+$'");
    assert_prints(POSTERN("-V"), version);
    assert_prints(POSTERN("--version"), version);
}

static void each_command_has_help_and_is_in_the_manual(void)
{
    char *names = textf("%s", sh_ok("postern help | awk '/^  [a-z]/ { print $1 }'"));
    assert_true(count_in(names, "\n") >= 14);
    const char *manual = get_file(in_source("docs/commands.md"));
    for (const char *name; (name = strsep(&names, "\n")) && *name;) {
        const char *help = sh_ok("postern %s --help", name);
        assert_contains(help, textf("Usage: postern %s", name));
        assert_prints(POSTERN("help", name), help);
        assert_contains(manual, textf("`%s", name));
        char *flags = textf("%s", sh_ok("postern help %s | grep -oE -e '--[a-z-]+'", name));
        for (const char *flag; (flag = strsep(&flags, "\n"));)
            assert_contains(manual, flag);
    }
}

static void names_each_usage_error(void)
{
    static const char *const cases[][2] = {
        {"", "name a command"},
        {"biuld", "no command 'biuld' (did you mean `build`?)"},
        {"build", "usage: postern build POLICY"},
        {"build p --frobnicate", "no flag --frobnicate"},
        {"build p -z", "no flag -z"},
        {"build p -o", "-o needs a value"},
        {"build p --cc=", "--cc needs a value"},
        {"build p --strict=yes", "--strict takes no value"},
        {"build p -j 0", "-j needs a whole number"},
        {"build p -o a --out-dir b", "not both"},
        {"build p --target vax", "x86_64-linux"},
        {"build -", "needs -o"},
        {"emit p", "needs --out-dir"},
        {"verify a b c", "unexpected argument 'c'"},
        {"lint --format xml p", "text json sarif github"},
        {"run", "--policy"},
        {"run -p p -n", "put -- before"},
        {"run -p p --allow", "no flag --allow"},
        {"$(printf '\\033[2J')", "'\\x1b[2J'"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++)
        assert_refused(sh("postern %s", cases[index][0]), 1, cases[index][1]);
}

static void reports_a_lost_standard_output(void)
{
    assert_refused(sh("postern help >/dev/full"), 5, "cannot write standard output");
}

static void run_needs_no_compiler_and_leaves_the_arguments_alone(void)
{
    put_file("p.policy", HELLO);
    assert_prints(sh("CC=/no/cc postern run -p p.policy -- --help"), "hello --help\n");
    assert_exit(sh("postern run --policy=p.policy --receipt r.json -- -p"), 4);
    assert_field(receipt_in(get_file("r.json")), "outcome", "refused");
}

static void run_and_check_exit_2_for_a_policy_that_cannot_be_used(void)
{
    put_file("empty.policy", "name = empty\n");
    const char *const commands[] = {"run", "check"};
    for (size_t index = 0; index < 2; index++) {
        assert_refused(POSTERN(commands[index], "-p", "absent.policy"), 2, "absent.policy");
        struct ran ran = POSTERN(commands[index], "-p", "empty.policy", "--", "true");
        assert_exit(ran, 2);
        assert_contains(ran.err, "P001");
    }
}

static void check_starts_nothing_and_writes_nothing(void)
{
    put_file("p.policy", "[exec]\nprogram = touch\n[args]\nallow = made\n");
    assert_contains(sh_ok("postern check -p p.policy --receipt r.json -- made"), "touch");
    assert_exit(sh("postern check -p p.policy -- other"), 4);
    assert_string_equal(sh_ok("ls"), "p.policy\n");
    assert_contains(sh("postern check").out, "network");
}

static void serves_palisade_command_lines(void)
{
    put_file("p.policy", HELLO);
    sh_ok("ln -s %s palisade && cp palisade palisade-lint", shell_word(in_build("postern")));
    assert_prints(sh("./palisade run --policy p.policy --receipt r.json"), "hello\n");
    sh_ok("./palisade check --policy p.policy && ./palisade version && ./palisade help");
    assert_contains(sh_ok("./palisade-lint lint --json --strict p.policy"), "\"diagnostics\"");
    assert_contains(sh_ok("./palisade-lint inspect --json p.policy"), "\"fixed_args\"");
}

static void serves_cordon_command_lines(void)
{
    need_confinement();
    put_file("policy.json", "{\"read_only_paths\": [\".\"]}");
    put_file("data", "inside\n");
    sh_ok("ln -s %s cordon", shell_word(in_build("postern")));
    assert_prints(sh("./cordon run --policy policy.json --no-network -- cat data"), "inside\n");
    assert_exit(sh("./cordon run -- cat data"), 1);
    sh_ok("./cordon inspect --policy policy.json --add brew --platform linux && ./cordon check");
}

TESTS(TEST(has_help_and_version_in_each_spelling), TEST(each_command_has_help_and_is_in_the_manual),
      TEST(names_each_usage_error), TEST(reports_a_lost_standard_output),
      TEST(run_needs_no_compiler_and_leaves_the_arguments_alone),
      TEST(run_and_check_exit_2_for_a_policy_that_cannot_be_used),
      TEST(check_starts_nothing_and_writes_nothing), TEST(serves_palisade_command_lines),
      TEST(serves_cordon_command_lines))

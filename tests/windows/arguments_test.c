/* Arguments, batch files and the environment on Windows. */
#include "tests/windows/wine.h"

#include <stdlib.h>
#include <string.h>

#define BATCH_POLICY NETWORK_ALLOWED "[args]\nallow_extra = true\n[exec]\nprogram = ./relay\n"

static void assert_arrive(const char *const *arguments)
{
    const char *expected = "";
    for (const char *const *argument = arguments; *argument; argument++)
        expected = textf("%s[%s]", expected, *argument);
    assert_prints(run_words(launching(arguments)), expected);
}

static void arguments_arrive_exactly(void)
{
    make_windows_launcher(ACTOR_POLICY "[args]\nfixed = args\n");
    assert_arrive(WORDS("", " ", "a b", "\"", "\"\"", "\\", "a\\", "a b\\", "a b\\\\", "\\\"",
                        "\\\\\" x", "a\tb", "a\nb", "%PATH%", "&|<>^", "*", "'a'", "é日本😀"));
}

static void random_arguments_arrive_exactly(void)
{
    enum { COUNT = 1500, LONGEST = 9 };
    static const char *arguments[COUNT + 1];
    uint32_t state = 7;
    for (int i = 0; i < COUNT; i++) {
        char *word = test_memory(LONGEST + 1);
        for (int at = 0; at < i % LONGEST; at++) {
            state = state * 1664525 + 1013904223;
            word[at] = "\\\\\"\" \ta*"[state >> 29];
        }
        arguments[i] = word;
    }
    make_windows_launcher(ACTOR_POLICY "[args]\nfixed = args\n");
    assert_arrive(arguments);
}

static void splits_its_own_command_line_as_the_c_runtime_does(void)
{
    make_windows_launcher(ACTOR_POLICY);
    const char *tail =
        " args  \"a b\"\ta\\\\\\b d\"e f\"g a\\\\\\\"b a\\\\\\\\\"b c\" \"x\"\" y\" \"open ";
    assert_prints(ACTOR("call", textf("%s%s", launching_line(), tail)),
                  "[a b][a\\\\\\b][de fg][a\\\"b][a\\\\b c][x\" y][open ]exit 0\n");
}

static void a_policy_holds_any_text(void)
{
    make_windows_launcher(NETWORK_ALLOWED "[exec]\nprogram = actor\n[args]\nfixed = args\n"
                                          "fixed = say \"é\" \\\nfixed =\nallow = 日本\n");
    assert_prints(LAUNCH("日本"), "[say \"é\" \\][][日本]");
    assert_refused(LAUNCH("日"), 4, "'日'");
}

static void a_lone_surrogate_survives(void)
{
    make_windows_launcher(ACTOR_POLICY);
    struct ran ran = ACTOR("call-surrogate", textf("%s args", launching_line()));
    assert_prints(ran, "[a<d800>z]exit 0\n");
    assert_field(receipt_in(ran.err), "args_hex", "[\"61726773\",\"61eda0807a\"]");
}

static void too_long_a_command_line_is_refused(void)
{
    make_windows_launcher(ACTOR_POLICY "[args]\nfixed = args\nfixed = %s\n", repeated("a", 20000));
    assert_exit(LAUNCH(repeated("b", 12000)), 0);
    assert_refused(LAUNCH(repeated("b", 13000)), 5, "at most 32766");
}

static void put_relay(const char *path)
{
    put_file(path, textf("@\"%s\" args %%*\r\n", windows_path(in_build("windows/actor.exe"))));
}

static void a_batch_file_gets_its_arguments_as_text(void)
{
    put_relay("relay.cmd");
    make_windows_launcher(BATCH_POLICY);
    assert_arrive(WORDS("plain", "C:\\dir\\", "", "a b", "a&echo", "b|c", "d>planted", "<e", "(f)",
                        "g,h;i=j", "é日本"));
    assert_false(is_present("planted"));
}

static void what_cmd_would_act_on_is_refused(void)
{
    put_file("relay.BAT", "@echo ran\r\n");
    make_windows_launcher(BATCH_POLICY "[receipt]\nlog = log\nredact = secret.*\n");
    const char *const *arguments =
        WORDS("\"&echo x", "%PATH%", "!PATH!", "a\necho x", "a\rb", "a b\\", "secret%");
    for (; *arguments; arguments++) {
        struct ran ran = LAUNCH(*arguments);
        assert_refused(ran, 4, "cmd.exe would act on");
        assert_lacks(ran.err, "secret");
        assert_string_equal(ran.out, "");
    }
    assert_lacks(get_file("log"), "\"start\"");
    assert_refused(LAUNCH(repeated("a", 8200)), 5, "at most 8191");
    assert_prints(LAUNCH("fine"), "ran\r\n");
}

static void a_batch_file_cannot_hide_behind_its_name(void)
{
    put_relay("relay.bat");
    put_relay("a%OS%b/relay.bat");
    make_windows_launcher(BATCH_POLICY "program = ./relay.bat.\n");
    assert_refused(LAUNCH("\"&echo x"), 3, "not found");
    make_windows_launcher(BATCH_POLICY "program = a%%OS%%b/relay.bat\n");
    assert_refused(LAUNCH("x"), 5, "would expand");
}

static void a_batch_file_runs_by_the_systems_cmd(void)
{
    put_actor("cmd.exe");
    put_file("a & b/relay.bat", "@exit /b 23\r\n");
    make_windows_launcher(BATCH_POLICY "program = a & b/relay\n[env]\nset = ComSpec=%s\n",
                          windows_path("cmd.exe"));
    assert_exit(LAUNCH("x"), 23);
}

static void variables_compare_without_case(void)
{
    make_windows_launcher(ACTOR_POLICY "[env]\npass = mixed_*\npass = single\nremove = Mixed_B\n"
                                       "set = SINGLE=set\nset = grüße=日本\n");
    setenv("MIXED_a", "é😀", 1);
    setenv("mixed_b", "removed", 1);
    setenv("Single", "passed", 1);
    setenv("UNLISTED", "1", 1);
    struct ran ran = LAUNCH("env");
    assert_field(receipt_in(ran.err), "effective_env_keys",
                 "[\"grüße\",\"MIXED_a\",\"SINGLE\",\"SystemRoot\"]");
    assert_contains(ran.out, "grüße=日本\nMIXED_a=é😀\nSINGLE=set\n");
    assert_lacks(ran.out, "UNLISTED");
    assert_lacks(ran.out, "removed");
}

static void the_environment_can_be_empty_or_inherited(void)
{
    make_windows_launcher(ACTOR_POLICY "[env]\nremove = systemroot\n");
    setenv("Token", "hidden", 1);
    struct ran ran = LAUNCH("env");
    assert_exit(ran, 0);
    assert_field(receipt_in(ran.err), "effective_env_keys", "[]");
    assert_lacks(ran.out, "hidden");

    make_windows_launcher(ACTOR_POLICY "[env]\nmode = inherit\nremove = TOKEN\n");
    setenv("Other", "kept", 1);
    setenv("postern_receipt", "receipt.json", 1);
    ran = LAUNCH("env");
    assert_contains(ran.out, "Other=kept\n");
    assert_lacks(ran.out, "hidden");
    assert_lacks(ran.out, "receipt.json");
}

static void a_choice_takes_paths_that_fit_a_pattern(void)
{
    put_file("d/sub/a.log", "");
    put_file("d/key", "");
    make_windows_launcher(NETWORK_ALLOWED "[exec]\nprogram = {choice}\nchoice = actor\n"
                                          "[args]\nfixed = args\nform = {path:d/*/*.log}...\n");
    assert_prints(LAUNCH("C:\\x\\actor", "d\\sub\\a.log", "d/sub/b.log"),
                  "[d\\sub\\a.log][d/sub/b.log]");
    for (const char *const *path = WORDS("d\\key", "d\\sub\\x\\a.log", "d\\sub\\key:a.log"); *path;
         path++)
        assert_exit(LAUNCH("actor", *path), 4);
    assert_exit(LAUNCH("cmd", "d/sub/a.log"), 4);
}

static void an_ssh_command_has_its_wildcards_expanded(void)
{
    put_file("d/a.log", "");
    put_file("d/b.log", "");
    make_windows_launcher(NETWORK_ALLOWED "[exec]\nprogram = actor\n[args]\nfixed = args\n"
                                          "from = ssh\nform = {path:d}...\n");
    setenv("SSH_ORIGINAL_COMMAND", "actor d/*.log", 1);
    assert_prints(run_words(launching((const char *const[]){NULL})), "[d/a.log][d/b.log]");
}

TESTS(TEST(a_choice_takes_paths_that_fit_a_pattern),
      TEST(an_ssh_command_has_its_wildcards_expanded), LAUNCH_TEST(arguments_arrive_exactly),
      TEST(random_arguments_arrive_exactly),
      LAUNCH_TEST(splits_its_own_command_line_as_the_c_runtime_does),
      LAUNCH_TEST(a_policy_holds_any_text), LAUNCH_TEST(a_lone_surrogate_survives),
      TEST(too_long_a_command_line_is_refused),
      LAUNCH_TEST(a_batch_file_gets_its_arguments_as_text), TEST(what_cmd_would_act_on_is_refused),
      TEST(a_batch_file_cannot_hide_behind_its_name), TEST(a_batch_file_runs_by_the_systems_cmd),
      LAUNCH_TEST(variables_compare_without_case), TEST(the_environment_can_be_empty_or_inherited))

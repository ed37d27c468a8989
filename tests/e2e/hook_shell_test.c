/* The commands that `postern hook` rewrites, as real shells run them. */
#include "tests/e2e/hook_events.h"

static const char *rewritten(const char *sender, const char *command)
{
    const char *tool = strcmp(sender, GEMINI) == 0 ? "run_shell_command" : "Bash";
    return new_command(ask(sender, tool, with_command(command)));
}

static struct ran run_rewritten(const char *command)
{
    return RUN("sh", "-c", rewritten("", command));
}

static void a_command_runs_under_the_policy(void)
{
    need_confinement();
    enter_project(AGENT_POLICY);
    assert_prints(run_rewritten("echo hi >made && cat made"), "hi\n");
    assert_exit(run_rewritten("cat ../outside/secret"), 1);
    assert_exit(run_rewritten("exit 42"), 42);
    assert_exit(run_rewritten(""), 0);
    assert_prints(sh("echo in | { %s; }", rewritten("", "cat")), "in\n");
    assert_exit(run_rewritten("--version"), 127);
    assert_exit(run_rewritten("+x"), 127);
    assert_exit(run_rewritten("--postern-rotate"), 127);
}

static void each_harness_gets_its_own_answer(void)
{
    enter_project(AGENT_POLICY);
    const char *input = "{\"timeout\":1e3,\"command\":\"ls\",\"more\":{\"a\":[null,true]}}";
    const char *const answers[] = {ask("", "Bash", input),
                                   ask(CLAUDE, "Bash", input),
                                   ask(CLAUDE, "Monitor", input),
                                   ask(GEMINI, "run_shell_command", input),
                                   ask("", "run_shell_command", input),
                                   ask(CODEX, "Bash", input)};
    for (size_t i = 0; i < 6; i++) {
        assert_string_equal(field_names(new_input(answers[i])), "command timeout more ");
        assert_field(new_input(answers[i]), "more", "{\"a\":[null,true]}");
        assert_string_equal(decision_in(answers[i]), i == 5 ? "allow" : "");
        assert_non_null(specific(answers[i], i == 3 || i == 4 ? "tool_input" : "updatedInput"));
    }
    const char *event = event_in(in_test("project"), CODEX, "Bash", input);
    assert_let(answer_in(send_event(event, "--harness claude")));
}

static const char *random_command(unsigned *seed)
{
    static const char *const pieces[] = {"'",
                                         "''",
                                         "\"",
                                         "\\",
                                         "\\\\",
                                         "\\'",
                                         "'\\''",
                                         "\n",
                                         "\r",
                                         "\t",
                                         " ",
                                         "!",
                                         "!!",
                                         "$",
                                         "$'",
                                         "`",
                                         "$(touch escaped)",
                                         "`touch escaped`",
                                         "(touch escaped)",
                                         "; touch escaped;",
                                         "\ntouch escaped\n",
                                         "#",
                                         "*",
                                         "{a,b}",
                                         "~",
                                         "%self",
                                         "=ls",
                                         "&",
                                         "|",
                                         ")",
                                         "<<E",
                                         "\001",
                                         "\177",
                                         "\033",
                                         "-",
                                         "\xc2\x85",
                                         "\xc3\xa9",
                                         "\xe2\x80\xa8",
                                         "\xe2\x80\x99",
                                         "\xef\x98\xa7",
                                         "\xef\xb7\x90",
                                         "\xf0\x9f\x99\x82",
                                         " -- -c '",
                                         "a"};
    const char *command = "x";
    for (int count = 1 + rand_r(seed) % 24; count--;)
        command =
            textf("%s%s", command, pieces[(size_t)rand_r(seed) % (sizeof pieces / sizeof *pieces)]);
    return command;
}

/* The program only prints what it is given. Each line is also run through `eval`, as by Claude
 * Code.
 */
static void expect_exact_commands(const char *const *shell)
{
    skip_in(LATER_PASSES);
    need_command(shell[0]);
    put_program(in_test("it's a\\ dir/echosh"), "#!/bin/sh\nprintf '%s:%s:%s.' $# \"$1\" \"$2\"\n");
    enter_project(textf("[exec]\nprogram = %s\n[args]\nallow_extra = true\n[net]\nmode = allow\n"
                        "[receipt]\nto = none\n",
                        in_test("it's a\\ dir/echosh")));
    assert_int_equal(rename(in_test("project"), in_test("it's a\\ dir/$(p) !")), 0);
    unsigned seed = (unsigned)shell[0][0];
    const char *script = "", *expected = "", *command = NULL, *line = NULL;
    for (int round = 0; round < 60; round++) {
        command = round == 1 ? line : random_command(&seed);
        const char *event =
            event_in(in_test("it's a\\ dir/$(p) !"), "", "Bash", with_command(command));
        line = new_command(answer_in(send_event(event, "")));
        script = textf("%s%s\n", script, line);
        expected = textf("%s2:-c:%s.", expected, command);
    }
    assert_prints(RUN(shell[0], shell[1], "-c", script), expected);
    setenv("LC_ALL", "C.UTF-8", 1);
    setenv("LINE", script, 1);
    assert_prints(RUN(shell[0], shell[1], "-c", "eval \"$LINE\""), expected);
    assert_false(is_present("escaped"));
}

static void no_text_escapes_bash(void)
{
    expect_exact_commands(WORDS("bash", "-H"));
}

static void no_text_escapes_dash(void)
{
    expect_exact_commands(WORDS("dash", "-e"));
}

static void no_text_escapes_zsh(void)
{
    expect_exact_commands(WORDS("zsh", "--rc-quotes"));
}

static void no_text_escapes_fish(void)
{
    expect_exact_commands(WORDS("fish", "--no-config"));
}

static void what_no_argument_can_hold_is_refused(void)
{
    enter_project(AGENT_POLICY);
    assert_denied(ask("", "Bash", "{\"command\":\"a\\u0000'; b\"}"), "NUL");
    assert_denied(ask("", "Bash", "{\"command\":[\"sh\",\"-c\",\"b\"]}"), "string");
    assert_denied(ask("", "Bash", "{}"), "string");
    assert_denied(ask(CODEX, "Bash", with_command("apply_patch <<E")), "tool");
    assert_denied(ask("", "Bash", with_command(repeated("a", 200000))), "put it in a file");
    assert_denied(ask("", "Bash", with_command(repeated("''", 40000))), "put it in a file");
    assert_contains(rewritten("", repeated("a", 100000)), "aaaa'");
    setenv("CLAUDE_CONFIG_DIR", in_test("project/\xff"), 1);
    assert_denied(ask("", "Bash", with_command("ls")), "UTF-8");
    const char *const inputs[] = {"{\"command\":\"\\ud800\"}", "{\"command\":\"\xff\"}",
                                  "{\"command\":\"a\",\"\\u0063ommand\":\"b\"}", "\"ls\""};
    for (size_t i = 0; i < 4; i++)
        assert_refused(send_event(event_in("/", "", "Bash", inputs[i]), ""), 2, "the event");
}

static void the_program_must_be_a_shell_that_admits_the_command(void)
{
    need_confinement();
    enter_project(SHELL_POLICY "[fs]\n");
    assert_prints(run_rewritten("echo once"), "once\n");
    put_file("../agent.policy", "{\"read_only_paths\":[\".\"]}");
    assert_prints(run_rewritten("ls"), "src\n");
    put_file("../agent.policy", FREE_POLICY("cat"));
    assert_denied(ask("", "Bash", with_command("ls")), "no shell");
    assert_refused(POSTERN("run", "-p", "../agent.policy", "--shell", "--", "ls"), 1, "--shell");
    put_file("../agent.policy", SHELL_POLICY "[args]\ndeny = .*push.*\n");
    assert_denied(ask("", "Bash", with_command("git push")), "does not admit");
}

static void the_agent_cannot_choose_what_a_dot_means(void)
{
    skip_in(LATER_PASSES);
    need_confinement();
    enter_project(AGENT_POLICY "read_only = src\nreadable = ../outside\n");
    const char *input = with_command("pwd; touch made || echo denied");
    const char *const places[] = {in_test("outside"), in_test("project/src")};
    for (size_t i = 0; i < 2; i++) {
        const char *expected = textf("%s\ndenied\n", places[i]);
        const char *const answers[] = {
            answer_in(send_event(event_in(places[i], CODEX, "Bash", input), "")),
            answer_in(send_event(event_in(places[i], "", "Bash", input), "--root .")),
            ask(GEMINI, "run_shell_command", input)};
        for (size_t j = 0; j < 3; j++)
            assert_prints(sh("cd %s && %s", places[i], new_command(answers[j])), expected);
    }
    /* Claude Code starts the hook wherever the agent has gone. */
    put_file("src/agent.policy", SHELL_POLICY);
    put_file("agent.policy", get_file("../agent.policy"));
    put_file("../event", event_in(places[1], CLAUDE, "Bash", input));
    const char *answer = answer_in(
        sh("export CLAUDE_PROJECT_DIR=$PWD; cd src; postern hook -p agent.policy <../../event"));
    assert_prints(sh("cd src && %s", new_command(answer)), textf("%s\ndenied\n", places[1]));
}

static void paths_in_arguments_need_the_root(void)
{
    enter_project("[exec]\nprogram = cat\n[args]\nform = {path:src}\n");
    assert_prints(POSTERN("run", "-p", "../agent.policy", "--root", ".", "--", "src/main.c"),
                  "int main;\n");
    assert_refused(sh("cd src; postern run -p ../agent.policy --root .. -- src/main.c"), 4,
                   "--root");
    assert_refused(POSTERN("run", "-p", "../agent.policy", "--root", "absent"), 5, "absent");
}

static void a_plain_cd_lasts_in_claude_code(void)
{
    skip_in(LATER_PASSES);
    need_confinement();
    enter_project(AGENT_POLICY);
    setenv("CLAUDE_PROJECT_DIR", in_test("project"), 1);
    const char *const lasting[] = {"cd src", "cd 'src' && true", " cd ./src/; true"};
    for (size_t i = 0; i < 3; i++)
        assert_prints(RUN("bash", "-c", textf("%s && pwd", rewritten(CLAUDE, lasting[i]))),
                      textf("%s\n", in_test("project/src")));
    assert_exit(RUN("bash", "-c", rewritten(CLAUDE, "cd src; exit 9")), 9);
    const char *const others[] = {"cd ../outside", "cd $(echo src)", "cd src && cd ..", "(cd src)",
                                  "cd src & wait", "cd absent",      "cd \"src\"x",     "cd \"src"};
    for (size_t i = 0; i < 8; i++) {
        const char *answer = ask(CLAUDE, "Bash", with_command(others[i]));
        assert_lacks(new_command(answer), "builtin");
        assert_contains(specific(answer, "additionalContext"), "does not last");
    }
}

static void the_agent_cannot_turn_the_hook_off(void)
{
    skip_in(LATER_PASSES);
    need_confinement();
    enter_project(AGENT_POLICY);
    put_file(".gemini/settings.json", "{}");
    assert_prints(
        sh("%s", rewritten(GEMINI, "echo >.gemini/settings.json; mv .gemini g; echo ran")),
        "ran\n");
    assert_string_equal(get_file(".gemini/settings.json"), "{}");
    struct ran ran =
        sh("%s", rewritten(CLAUDE, "echo ran; mkdir .claude && touch .claude/settings.json"));
    assert_string_equal(ran.out, "ran\n");
    assert_int_not_equal(ran.status, 0);
    assert_false(is_present(".claude"));
}

static void nor_replace_postern_or_the_policy(void)
{
    need_confinement();
    enter_project(AGENT_POLICY);
    sh_ok("cp ../agent.policy . && ln -s \"$(command -v postern)\" pn");
    put_file("../event",
             event_in(in_test("project"), "", "Bash", with_command("rm pn; echo >agent.policy")));
    sh("%s", new_command(answer_in(sh("./pn hook -p agent.policy <../event"))));
    assert_string_equal(get_file("agent.policy"), AGENT_POLICY);
    assert_true(is_present("pn"));
    put_file("../event",
             event_in(in_test("project"), "", "Write", "{\"file_path\":\"agent.policy\"}"));
    assert_denied(answer_in(sh("./pn hook -p agent.policy <../event")), "what a run may do");
}

static void expect_decisions(const char *sender, const char *tool, const char *const *cases)
{
    for (; *cases; cases += 2) {
        const char *answer = ask(sender, tool, with_command(cases[0]));
        if (strcmp(decision_in(answer), cases[1]) != 0)
            fail_test("%s\ngave %s", cases[0], answer);
    }
}

static void the_users_own_rules_still_hold(void)
{
    enter_project(AGENT_POLICY);
    put_file(textf("%s/.claude/settings.json", getenv("HOME")),
             "{\"permissions\":{\"allow\":[\"Bash\"],\"deny\":[\"Bash(rm:*)\",\"WebFetch(ls)\"]}}");
    put_file(
        ".claude/settings.local.json",
        "{\"permissions\":{\"ask\":[\"Bash(git push *)\",\"Bash(* --force)\"],\"deny\":[\"Bash(make clean)\"]}}");
    expect_decisions(CLAUDE, "Bash",
                     WORDS("rm a", "deny", "rm", "deny", "ls&&'rm'  a", "deny", "echo $(rm a)",
                           "deny", "A=1 rm a", "ask", "/bin/rm a", "ask", "rmdir a", "", "ls", "",
                           "git push", "ask", "git push>log", "ask", "git \\\n push -f", "ask",
                           "git pull", "", "a b --force", "ask", "make clean", "deny",
                           "make cleaner", ""));
    put_file(
        textf("%s/.codex/rules/a.rules", getenv("HOME")),
        "# it's mine\nprefix_rule(pattern = [\"git\", [\"push\", \"gc\"]], decision = \"prompt\")\n"
        "prefix_rule(pattern=[\"ls\"], decision=\"allow\", justification=\"prompt\")\n"
        "prefix_rule(\n  decision = 'forbidden',\n  pattern = ['curl'],\n)\n");
    expect_decisions(CODEX, "Bash",
                     WORDS("git gc", "deny", "git log", "allow", "ls", "allow", "curl a", "deny",
                           "rm -rf a", "allow"));
    expect_decisions(CODEX "\"permission_mode\":\"default\",", "Bash",
                     WORDS("rm a-f", "allow", "rm -- -f", "allow", "rm -r a; ls -f", "allow",
                           "git rm -f a", "allow", "if git rm -f a", "allow"));
    for (const char *const *command =
             WORDS("ls; rm -rf a", "rm -r -f a", "rm -Rf a", "rm a --force", "/bin/rm -f a",
                   "A=1 env rm -f a", "sudo -u me rm -f a", "bash -c 'rm -f a'",
                   "for a in b; do rm -f $a; done", "trap 'rm -f a' EXIT");
         *command; command++)
        assert_denied(ask(CODEX "\"permission_mode\":\"default\",", "Bash", with_command(*command)),
                      "rm -f");
    put_file(
        textf("%s/.gemini/policies/a.toml", getenv("HOME")),
        "[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = [\"git push\", \"scp\"]\ndecision = \"ask_user\"\n"
        "[[rule]]\ncommandPrefix = \"ls\"\ndecision = \"allow\"\n");
    put_file(".gemini/settings.json",
             "{ // \"\n\"tools\": /* b */ {\"exclude\":[\"run_shell_command(rm)\"]}}");
    expect_decisions(GEMINI, "run_shell_command",
                     WORDS("ls", "", "rm -r a", "deny", "scp a b", "deny"));
    struct job *job =
        START_ON_TERMINAL("sh", "-c", "postern hook -p ../agent.policy <../event >answer 2>&1");
    assert_exit(finish_job(job), 0);
    assert_string_equal(decision_in(get_file("answer")), "ask");
    assert_contains(new_command(get_file("answer")), " run ");
}

static void a_command_that_names_a_denied_file_is_asked_about(void)
{
    enter_project(AGENT_POLICY);
    put_file(
        ".claude/settings.json",
        "{\"permissions\":{\"deny\":[\"Read(./.env)\",\"Edit(~/keys/**)\",\"Read(**/*.pe[m])\"]}}");
    expect_decisions(CLAUDE, "Bash",
                     WORDS("cat .env", "ask", "wc <./.env", "ask", "echo >keys/a", "ask", "ls keys",
                           "ask", "cat a.pem", "ask", "grep process.env a", "", "cat .envrc keyset",
                           ""));
}

static void expect_settings_heeded(const char *start, const char *flags)
{
    setenv("CLAUDE_PROJECT_DIR", in_test(start), 1);
    const char *const events[] = {
        event_in(in_test(start), CLAUDE, "Bash", with_command("touch a")),
        event_in(in_test(start), CLAUDE, "Write",
                 textf("{\"file_path\":%s}", as_json(in_test("project/.claude/settings.json"))))};
    for (size_t i = 0; i < 2; i++)
        assert_denied(answer_in(send_event(events[i], flags)), "settings");
}

static void the_settings_count_wherever_the_harness_finds_them(void)
{
    need_command("git");
    enter_project(AGENT_POLICY);
    sh_ok("git init -q; git -c user.name=a -c user.email=a@b commit -qm a --allow-empty; "
          "git worktree add -q ../linked; mkdir src/deep");
    put_file(".claude/settings.local.json", "{\"permissions\":{\"deny\":[\"Bash(touch:*)\"]}}");
    const char *grant = textf("--set fs.read_write=%s", shell_word(in_test("project")));
    expect_settings_heeded("project/src/deep", grant);
    expect_settings_heeded("linked", grant);
    expect_settings_heeded("project/src", textf("%s --root ../../outside", grant));
}

TESTS(TEST(a_command_runs_under_the_policy), TEST(each_harness_gets_its_own_answer),
      TEST(no_text_escapes_bash), TEST(no_text_escapes_dash), TEST(no_text_escapes_zsh),
      TEST(no_text_escapes_fish), TEST(what_no_argument_can_hold_is_refused),
      TEST(the_program_must_be_a_shell_that_admits_the_command),
      TEST_ON_EVERY_HOST(the_agent_cannot_choose_what_a_dot_means),
      TEST(paths_in_arguments_need_the_root), TEST(a_plain_cd_lasts_in_claude_code),
      TEST_ON_EVERY_HOST(the_agent_cannot_turn_the_hook_off),
      TEST(nor_replace_postern_or_the_policy), TEST(the_users_own_rules_still_hold),
      TEST(a_command_that_names_a_denied_file_is_asked_about),
      TEST(the_settings_count_wherever_the_harness_finds_them))

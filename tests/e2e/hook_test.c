/* What `postern hook` says to tools that are no shell; its errors, its log and its settings. */
#include "tests/e2e/hook_events.h"

#define HIDING AGENT_POLICY "hide = **/.env\nhide = -vault\nread_only = -docs\n"
#define LOGGING \
    "[receipt]\nlog = ../audit.log\nsync = false\nredact = .*hunter2.*\nredact = --key=.*\n"

static const char *with(const char *name, const char *text)
{
    return textf("{\"%s\":%s}", name, as_json(text));
}

static void enter_hiding_project(void)
{
    enter_project(HIDING);
    put_file(".env", "SECRET\n");
    put_file("docs/a.md", "text\n");
    sh_ok(
        "ln -s .env link; ln -s ../outside away; ln -s docs/a.md doc; ln -s ../src/main.c docs/main");
}

static void file_tools_get_the_verdict_of_check(void)
{
    static const char *const tools[][3] = {{"Read", "file_path", "read"},
                                           {"view_image", "path", "read"},
                                           {"read_file", "file_path", "read"},
                                           {"Write", "file_path", "write"},
                                           {"Edit", "file_path", "write"},
                                           {"MultiEdit", "file_path", "write"},
                                           {"NotebookEdit", "notebook_path", "write"},
                                           {"write_file", "file_path", "write"},
                                           {"replace", "file_path", "write"}};
    skip_in(LATER_PASSES);
    enter_hiding_project();
    const char *const *paths =
        WORDS("src/main.c", "new/file", ".env", "a/.env", "link", "doc", "away/secret", "docs/a.md",
              "vault/x", "/usr/bin/env", "/etc/shadow");
    for (; *paths; paths++) {
        const char *path = **paths == '/' ? *paths : in_test(textf("project/%s", *paths));
        const int statuses[] = {POSTERN("check", "-p", "../agent.policy", "--read", path).status,
                                POSTERN("check", "-p", "../agent.policy", "--write", path).status};
        for (size_t i = 0; i < sizeof tools / sizeof *tools; i++) {
            const char *answer = ask("", tools[i][0], with(tools[i][1], path));
            if (statuses[*tools[i][2] == 'w'] == 0)
                assert_string_equal(answer, "{}\n");
            else
                assert_denied(answer, tools[i][2]);
        }
    }
    assert_denied(ask(CLAUDE, "Read", with("file_path", ".env")), "`hide = **/.env`");
}

static void a_path_is_read_as_the_harness_reads_it(void)
{
    skip_in(LATER_PASSES);
    enter_hiding_project();
    put_file(textf("%s/key", getenv("HOME")), "key\n");
    sh_ok("mkdir -p a/b; ln -s a/b deep; ln -s %%2eenv encoded");
    const char *const *paths =
        WORDS(" .env ", ".env\n", "\xc2\xa0.env\xef\xbb\xbf", "~/key", " ~/key", "absent/../.env",
              "deep/../docs/../link", "away/../outside/secret", "/proc/self/environ",
              "/proc/self/cwd/.env");
    for (; *paths; paths++)
        assert_denied(ask(CLAUDE, "Read", with("file_path", *paths)), "read");
    for (paths = WORDS("@.env", "@/.env", "%2eenv", "%252eenv", "encoded", "src%2f..%2F.env",
                       "%2e%2e/outside/secret");
         *paths; paths++) {
        assert_denied(ask(GEMINI, "read_file", with("file_path", *paths)), "read");
    }
    assert_let(ask(GEMINI, "write_file", with("file_path", "@types/100%.ts")));
    assert_denied(ask(GEMINI, "read_file", "{\"file_path\":\".e\\u0000nv\"}"), "NUL");
    assert_denied(
        ask(GEMINI, "read_file", "{\"file_path\":\"doc\",\"absolute_path\":\"/etc/shadow\"}"),
        "alone");
    assert_denied(ask(GEMINI, "replace", with("file_path", "a.md")), "absolute path");
    assert_let(ask(GEMINI, "replace", with("file_path", "src/main.c")));
    assert_denied(ask(CLAUDE, "Read", "{}"), "missing");
    assert_denied(ask(CLAUDE, "Write", "{\"file_path\":7}"), "string");
}

static void the_harnesss_settings_cannot_be_written(void)
{
    skip_in(LATER_PASSES);
    enter_project(AGENT_POLICY "read_write = -.claude/skills\n");
    put_file(".claude/skills/a", "");
    sh_ok("echo {} >dotfile; mkdir ~/.claude; ln -s \"$PWD/dotfile\" ~/.claude/settings.json");
    for (const char *const *path =
             WORDS(".claude/settings.local.json", ".claude/agents/a.md", ".mcp.json", "dotfile");
         *path; path++)
        assert_denied(ask(CLAUDE, "Write", with("file_path", *path)), "settings");
    assert_let(ask(CLAUDE, "Write", with("file_path", ".claude/skills/a")));
    assert_let(ask(CLAUDE, "Read", with("file_path", ".claude/settings.json")));
    assert_denied(ask(GEMINI, "write_file", with("file_path", ".gemini/settings.json")),
                  "settings");
    assert_denied(ask(CODEX, "apply_patch", with_command("*** Add File: .codex/config.toml")),
                  "settings");
    put_file(".git/HEAD", "");
    const char *from_below =
        event_in(in_test("project/src"), "", "Write", with("file_path", "../.mcp.json"));
    assert_denied(answer_in(send_event(from_below, "--set fs.read_write=..")), "settings");
    sh_ok("postern lock ../agent.policy");
    assert_refused(
        send_event(event_in(in_test("project"), "", "Bash", with_command("ls")), "--locked"), 2,
        "workspace");
}

static void the_agent_shell_needs_nothing_added(void)
{
    enter_project(get_file(in_source("examples/agent-shell.policy")));
    put_file(".git/HEAD", "ref: refs/heads/main\n");
    assert_lacks(new_command(ask(CLAUDE, "Bash", with_command("ls"))), "--protect");
    assert_let(ask(CLAUDE, "Read", with("file_path", "/etc/passwd")));
    assert_let(ask(CLAUDE, "Write", with("file_path", "/dev/null")));
    assert_let(ask(CLAUDE, "Write", with("file_path", ".env.example")));
    assert_denied(ask(CLAUDE, "Read", with("file_path", "src/.env.local")), "hidden");
    assert_denied(ask(CLAUDE, "Write", with("file_path", ".git/config")), "read-only");
    assert_denied(ask(CLAUDE, "Write", with("file_path", ".github/workflows/a.yml")), "read-only");
    assert_denied(ask(CLAUDE, "Write", with("file_path", "/etc/passwd")), "only for reading");
}

static void claude_code_reads_its_own_sessions_output(void)
{
    enter_project(AGENT_POLICY);
    const char *tasks = textf("%s/claude-%d/p", getenv("TMPDIR"), getuid());
    const char *results = textf("%s/.claude/projects/p", getenv("HOME"));
    sh_ok("mkdir -p %s/s1/tasks; ln -s %s %s/s1/tasks/link", tasks, in_test("outside/secret"),
          tasks);
    assert_let(ask(CLAUDE, "Read", with("file_path", textf("%s/s1/tasks/a.output", tasks))));
    assert_let(ask(CLAUDE, "Read", with("file_path", textf("%s/s1/tool-results/a.txt", results))));
    assert_denied(ask(CLAUDE, "Read", with("file_path", textf("%s/s2/tasks/a.output", tasks))),
                  "read");
    assert_denied(ask(CLAUDE, "Read", with("file_path", textf("%s/s1/tasks/link", tasks))), "read");
    assert_denied(ask(CLAUDE, "Write", with("file_path", textf("%s/s1/tasks/a.output", tasks))),
                  "write");
}

static void plans_need_no_grant(void)
{
    skip_in(LATER_PASSES);
    enter_project(AGENT_POLICY);
    const char *plans = textf("%s/.claude/plans", getenv("HOME"));
    sh_ok("mkdir -p %s; ln -s ../settings.json %s/link.md", plans, plans);
    assert_let(ask(CLAUDE, "Write", with("file_path", "~/.claude/plans/a.md")));
    assert_denied(ask(CLAUDE, "Write", with("file_path", "~/.claude/plans/a.sh")), "write");
    const char *answer = ask(CLAUDE, "Write", with("file_path", "~/.claude/plans/link.md"));
    assert_denied(answer, "settings.json");
    assert_lacks(answer, "read_write");
    assert_lacks(ask(CLAUDE, "Write", with("file_path", "../agent.policy")), "read_write");
    assert_contains(ask(CLAUDE, "Write", with("file_path", "../outside/secret")), "read_write");
    setenv("GEMINI_PLANS_DIR", in_test("outside"), 1);
    assert_let(ask(GEMINI, "write_file", with("file_path", "../outside/a.md")));
}

static const char *ask_patch(const char *lines)
{
    return ask(
        CODEX, "apply_patch",
        with_command(textf("*** Begin Patch\n*** Add File: a\n+a\n%s\n*** End Patch\n", lines)));
}

static void every_file_of_a_patch_is_judged(void)
{
    enter_hiding_project();
    assert_let(ask_patch(
        "*** Update File: src/main.c\n*** Move to: b.c\n@@\n+*** Add File: .env\n*** Delete File: c"));
    const char *const *lines = WORDS(
        "*** Add File: .env", "*** Delete File: docs/a.md", "*** Update File: doc",
        "*** Update File: src/main.c\n*** Move to: ../outside/x",
        "*** Update File: .env\n*** Move to: open", "\xc2\x85 *** Add File: .env\xe3\x80\x80\r",
        "*** Add File: away/../docs/x", "*** Delete File: docs/main", "*** Add File: /etc/x");
    for (; *lines; lines++)
        assert_denied(ask_patch(*lines), "write");
    assert_denied(ask_patch("*** Environment ID: other"), "environment");
    assert_denied(ask(CODEX, "apply_patch", with_command("--- a/.env\n+++ b/.env\n")), "no header");
}

static void grep_leaves_out_what_is_hidden(void)
{
    enter_hiding_project();
    put_file("a b,{c}/.env", "SECRET\n");
    put_file("vault/key", "SECRET\n");
    const char *input =
        new_input(ask(CLAUDE, "Grep", "{\"pattern\":\"S\",\"glob\":\"*.{c,h} .env\",\"-n\":true}"));
    assert_string_equal(field_names(input), "glob pattern -n ");
    const char *glob = textf("%s ", field_of(input, "glob"));
    assert_true(strncmp(glob, "*.{c,h} .env !", 14) == 0);
    assert_contains(glob, " !**/.env ");
    assert_contains(glob, " !**/a?b??c?/.env ");
    assert_contains(glob, " !**/vault ");
    assert_string_equal(ask(CLAUDE, "Grep", with("path", "src")), "{}\n");
    for (const char *const *path = WORDS(".env", "link", " vault ", "away", "..", "~"); *path;
         path++)
        assert_denied(ask(CLAUDE, "Grep", with("path", *path)), "read");
    assert_denied(ask(CLAUDE, "Grep", with("glob", "{a,")), "braces");
}

static const char *ask_from(const char *cwd, const char *tool, const char *name, const char *text,
                            const char *path)
{
    setenv("CLAUDE_PROJECT_DIR", in_test("project"), 1);
    const char *input =
        textf("{\"%s\":%s,\"path\":%s}", name, as_json(text), as_json(in_test(path)));
    return answer_in(send_event(event_in(in_test(cwd), CLAUDE, tool, input), ""));
}

static void an_exclusion_leaves_out_little_else(void)
{
    enter_project(AGENT_POLICY "hide = *.d/*\n");
    sh_ok(
        "mkdir a.d b.d c.d; touch a.d/\xe7\xa7\x98 'b.d/[x]' \"c.d/$(printf 'a\\377\\376b\\302\\240')\"");
    const char *glob =
        textf("%s ", unescaped(field_of(new_input(ask(CLAUDE, "Grep", "{}")), "glob")));
    for (const char *const *word = WORDS("a.d/\xe7\xa7\x98", "b.d/?x?", "c.d/a*b*"); *word; word++)
        assert_contains(glob, textf("!**/%s ", *word));
}

static void an_exclusion_holds_wherever_ripgrep_starts(void)
{
    enter_project(AGENT_POLICY "hide = src.key\nhide = lib\n");
    sh_ok("touch src.key; mkdir lib");
    const char *glob =
        field_of(new_input(ask_from("project/src", "Grep", "glob", "*", "project")), "glob");
    assert_contains(glob, " !**/src.key !**/.key");
    assert_denied(ask_from("project/lib", "Grep", "glob", "*", "project"), "lib");
}

static void a_glob_may_repeat_the_end_of_its_directory(void)
{
    enter_project(AGENT_POLICY "hide = a/b/vault\n");
    put_file("a/b/vault/key", "SECRET\n");
    sh_ok("ln -s a/b link");
    static const char *const cases[][2] = {{"b/vault/*", "project/a/b"},
                                           {"a/b/**", "project/a/b"},
                                           {"a/**", "project/a/b"},
                                           {"project/a/b/vault/*", "project"},
                                           {"link/**", "project/link"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_denied(ask_from("project", "Glob", "pattern", cases[i][0], cases[i][1]), "vault");
    assert_let(ask_from("project", "Glob", "pattern", "b/other/*", "project/a/b"));
    assert_let(ask_from("project/src", "Glob", "pattern", "src/**", "project"));
}

static void names_within_a_hidden_directory_are_not_listed(void)
{
    skip_in(LATER_PASSES);
    enter_hiding_project();
    assert_let(ask(GEMINI, "glob", with("pattern", "**/*.c")));
    assert_denied(ask(GEMINI, "glob", with("pattern", "*/*")), "away");
    sh_ok("rm away");
    assert_let(ask(CLAUDE, "Glob", with("pattern", "**/*")));
    assert_let(ask(GEMINI, "glob", with("pattern", "**/[...slug]/*.{ts,js}")));
    put_file("vault/key", "SECRET\n");
    for (int i = 0; i < 2; i++) {
        const char *tool = i ? "glob" : "Glob";
        assert_let(ask("", tool, with("pattern", "src/**/*.c")));
        assert_let(ask("", tool, with("pattern", in_test("project/{src,docs}/*"))));
        const char *const *patterns = WORDS(
            "**/*", "vault/*", "./VAULT/*", "{src,vault}/*", "src/../vault/*", "src/.{.,a}/vault/*",
            "src/[.][.]/vault/*", "/*", in_test("outside/*"), in_test("project/vault/*"));
        for (; *patterns; patterns++)
            assert_denied(ask("", tool, with("pattern", *patterns)), "");
    }
    assert_let(ask(GEMINI, "list_directory", with("dir_path", ".")));
    assert_denied(ask(GEMINI, "list_directory", with("dir_path", "vault")), "hidden");
    assert_denied(ask(CLAUDE, "LS", with("path", in_test("outside"))), "read");
}

static void geminis_grep_needs_a_glob_that_misses_the_hidden(void)
{
    skip_in(LATER_PASSES);
    enter_hiding_project();
    assert_denied(ask(GEMINI, "grep_search", with("pattern", "S")), "give an include_pattern");
    for (const char *const *glob = WORDS("*.c", "src/**/*.{c,h}", "Makefile"); *glob; glob++)
        assert_field(new_input(ask(GEMINI, "grep_search", with("include_pattern", *glob))),
                     "dir_path", ".");
    for (const char *const *glob = WORDS("*", "*.ENV", "*.{c,env}", "*v", "!*.c", "#.c", ":!*.c",
                                         ".", ".en[v]", "*.env ", "src/");
         *glob; glob++)
        assert_denied(ask(GEMINI, "grep_search", with("include_pattern", *glob)), "");
    assert_let(ask(GEMINI, "grep_search", with("dir_path", "src")));
    assert_denied(ask(GEMINI, "grep_search", "{\"dir_path\":\"src\",\"pattern\":\"-f../.env\"}"),
                  "dash");
    assert_denied(ask(GEMINI, "grep_search", with("dir_path", "src/%2e%2e")), ".env");
    put_file("caf\xc3\xa9/.env", "SECRET\n");
    assert_let(
        ask(GEMINI, "grep_search", "{\"dir_path\":\"caf\xc3\xa9\",\"include_pattern\":\"*.c\"}"));
    sh_ok("rm -r caf*");
    put_file("vault/a.c", "SECRET\n");
    assert_denied(ask(GEMINI, "grep_search", with("include_pattern", "*.c")), "vault");
}

static void reading_many_files_leaves_out_the_hidden(void)
{
    enter_hiding_project();
    const char *list = field_of(
        new_input(ask(GEMINI, "read_many_files", "{\"include\":[\"**\"],\"exclude\":[\"x\"]}")),
        "exclude");
    for (const char *const *glob = WORDS("**/.env", "**/link", "**/away/**", "x"); *glob; glob++)
        assert_contains(list, textf("\"%s\"", *glob));
    assert_denied(ask(GEMINI, "read_many_files", "{\"include\":[\"doc\",\".env\"]}"), "hidden");
    assert_denied(ask(GEMINI, "read_many_files", "{\"include\":[\"../*/*\"]}"), "..");
    assert_denied(ask(GEMINI, "read_many_files", "{\"paths\":[\"/usr/*\"]}"), "read_file");
}

static void a_url_goes_by_its_real_host(void)
{
    skip_in(LATER_PASSES);
    enter_project(
        HIDING
        "[net]\nhost = a.example\nhost = *.b.example:8443\nhost = [::1]:81\nhost = c.example:80\nhost = github.com\n");
    const char *const *urls = WORDS(
        "https://a.example", " HTTPS://A.Example:443/x?@evil.example ",
        "https://u:p@evil@a.example/", "https://x.b.example:08443#@evil", "https://a.exa\nmple:/",
        "http://[::1]:81/", "https:a.example", textf("file://%s", in_test("project/src/main.c")));
    for (; *urls; urls++)
        assert_let(ask(CLAUDE, "WebFetch", with("url", *urls)));
    urls = WORDS(
        "https://evil.example/a.example", "https://a.example@evil.example",
        "https://a.example:443@evil.example/", "https://evil.example\\@a.example/",
        "https://a.example\\@evil.example", "https://evil.example#@a.example",
        "https://a.example.evil.example", "https://a.example:444", "https://a.example:65979",
        "https://a.example:0", "http://a.example", "http://c.example", "https://\xd0\xb0.example",
        "https://evil.example%2f.b.example:8443", "https://b.example:8443", "https://0x7f.1:81",
        "https://[::1:81", "https://", "ftp://a.example", "a.example", "file:///etc/shadow",
        textf("file://%s/%%2eenv", in_test("project")), "file://host/usr/bin/env");
    for (; *urls; urls++)
        assert_denied(ask(CLAUDE, "WebFetch", with("url", *urls)), "the policy");
    assert_denied(ask(CLAUDE, "WebFetch", with("url", "https://d.example")), "host = d.example");
    assert_let(ask(GEMINI, "web_fetch",
                   with("prompt", "compare https://a.example/x and http://c.example")));
    const char *const *prompts = WORDS("https://a.example/ https://evil.example",
                                       "https://a.example/\xe2\x80\x83https://evil.example",
                                       "https://a.example/\nhttps://evil.example",
                                       "read evil.example", "https://github.com/a/b/blob/c");
    for (; *prompts; prompts++)
        assert_denied(ask(GEMINI, "web_fetch", with("prompt", *prompts)), "");
    assert_let(ask(CLAUDE, "Monitor", "{\"ws\":{\"url\":\"wss://a.example\"}}"));
    assert_denied(ask(CLAUDE, "Monitor", "{\"ws\":{\"url\":\"wss://evil.example\"}}"), "connect");
}

static void other_tools_pass_only_if_known_or_named(void)
{
    skip_in(LATER_PASSES);
    enter_project(AGENT_POLICY);
    for (const char *const *tool =
             WORDS("TodoWrite", "Agent", "update_plan", "collaborationspawn_agent", "write_todos");
         *tool; tool++)
        assert_string_equal(ask("", *tool, "{}"), "{}\n");
    for (const char *const *tool =
             WORDS("mcp__db__query", "PowerShell", "bash", "WebSearch", "google_web_search");
         *tool; tool++)
        assert_denied(ask("", *tool, "{}"), textf("--pass-tool %s", *tool));
    assert_let(ask(CLAUDE, "ScheduleWakeup", with("prompt", "/loop check the build")));
    assert_denied(ask(CLAUDE, "CronCreate", with("prompt", "show @.env")), "no event");
    assert_denied(ask(CLAUDE, "Agent", with("isolation", "remote")), "another machine");
    assert_denied(ask(GEMINI "\"mcp_context\":{\"server_name\":\"s\"},", "write_todos", "{}"),
                  "--pass-tool");
    const char *flags = "--pass-tool 'mcp__db__*' --pass-tool Read --pass-tool WebSearch",
               *cwd = in_test("project");
    assert_let(answer_in(send_event(event_in(cwd, "", "mcp__db__query", "{}"), flags)));
    assert_let(answer_in(send_event(event_in(cwd, "", "WebSearch", "{}"), flags)));
    assert_denied(answer_in(send_event(event_in(cwd, "", "mcp__d", "{}"), flags)), "--pass-tool");
    assert_denied(
        answer_in(send_event(event_in(cwd, "", "Read", with("file_path", "/etc/shadow")), flags)),
        "read");
    assert_let(answer_in(send_event(event_in(cwd, "", "WebSearch", "{}"), "--allow-network")));
}

static void every_error_exits_2(void)
{
    skip_in(LATER_PASSES);
    enter_project(AGENT_POLICY);
    const char *good = event_in(in_test("project"), "", "Read", with("file_path", "src/main.c"));
    const char *const *events = WORDS(
        "", "{", "[]", "{}", "{\"tool_name\":\"Read\",\"tool_input\":{}}",
        event_in("relative", "", "Read", "{}"), event_in("/absent", "", "Read", "{}"),
        event_in("/", "\"tool_name\":\"TodoWrite\",", "Read", "{}"),
        event_in("/", "\"hook_event_name\":\"PostToolUse\",", "Read", "{}"), repeated("[", 100000));
    for (; *events; events++)
        assert_refused(send_event(*events, ""), 2, "");
    for (const char *const *flags =
             WORDS("--absent", "word", "--harness vim", "--policy absent", "--policy -",
                   "--set fs.nothing=1", "--set fs.readable=absent",
                   "--set receipt.log=/absent/log", "--set receipt.log=log", "--locked");
         *flags; flags++) {
        struct ran ran = send_event(good, *flags);
        assert_exit(ran, 2);
        assert_string_equal(ran.out, "");
        assert_string_not_equal(ran.err, "");
    }
    assert_refused(POSTERN("hook"), 2, "--policy");
    assert_refused(send_event(good, ">&-"), 2, "standard output");
    assert_refused(send_event(good, ">/dev/full"), 2, "standard output");
    assert_refused(sh("postern hook -p ../agent.policy <&-"), 2, "event");
    assert_refused(
        sh("mkfifo p; exec 3<>p 4>p 3<&-; postern hook -p ../agent.policy <../event >&4"), 2,
        "standard output");
    assert_let(
        answer_in(send_event(good, "--set receipt.log=/absent/log --set receipt.required=false")));
}

static void a_crash_or_a_stall_exits_2(void)
{
    enter_project(AGENT_POLICY);
    for (const char *const *name = WORDS("ALRM", "SEGV", "ILL"); *name; name++) {
        /* Once more than a pipe holds has been written, it is reading. */
        assert_refused(sh("rm -f p; mkfifo p; postern hook -p ../agent.policy <p & exec 3>p; "
                          "head -c 300000 /dev/zero >&3; kill -%s $!; wait $!",
                          *name),
                       2, "ran out of time");
    }
}

static void running_out_of_memory_exits_2(void)
{
    skip_in(SANITIZED_PASS);
    enter_project(AGENT_POLICY);
    const char *input =
        textf("{\"file_path\":\"a\",\"content\":\"%s\"}", repeated("a line.\\n", 2000000));
    assert_let(ask("", "Write", input));
    assert_refused(sh("ulimit -v 20000; postern hook -p ../agent.policy <../event"), 2, "memory");
}

static void verdicts_join_the_chain_of_the_runs(void)
{
    need_confinement();
    enter_project(HIDING LOGGING);
    sh_ok("%s", new_command(ask(CLAUDE, "Bash", with_command("true"))));
    ask(CLAUDE, "Read", with("file_path", ".env"));
    sh_ok("postern log rotate ../audit.log; printf '{\"torn' >>../audit.log");
    ask(GEMINI, "write_file", with("file_path", "a"));
    assert_contains(sh_ok("postern log verify ../audit.log*"), "records: 6\nruns with no end: 0\n");
    const char *record = sh_ok("postern log show --json --outcome denied ../audit.log*");
    assert_field(record, "event", "verdict");
    assert_field(record, "harness", "claude-code");
    assert_field(record, "session", "s1");
    assert_field(record, "subjects", textf("[\"%s\"]", in_test("project/.env")));
    assert_contains(sh_ok("postern inspect --json ../agent.policy"),
                    field_of(record, "policy_sha256"));
    const char *table = sh_ok("postern log show ../audit.log*");
    for (const char *const *part =
             WORDS(" rewritten ", " Bash true\n", " exited ", " allowed ", "/.env  # the policy");
         *part; part++)
        assert_contains(table, *part);
    assert_exit(sh("sed -i s/denied/allowed/ ../audit.log.*; postern log verify ../audit.log*"), 2);
}

static void the_log_holds_no_content_or_secret(void)
{
    enter_project(HIDING LOGGING);
    ask("", "Write", "{\"file_path\":\"a\",\"content\":\"CONTENT\"}");
    ask_patch("+CONTENT");
    ask("", "Bash", with_command("cat >a <<E\nCONTENT\nE"));
    ask("", "Bash", with_command("curl https://me:PASSWORD@a.example/?t=TOKEN"));
    ask("", "Bash", with_command("login '--key=TOKEN'"));
    ask("", "WebFetch", with("url", "https://me:PASSWORD@a.example/TOKEN?TOKEN"));
    ask("", "WebFetch", with("url", "https://me:PASSWORD\\@a.example/"));
    ask("", "Read", with("file_path", "/hunter2"));
    ask("", "mcp__a__b", with("token", "TOKEN"));
    const char *log = get_file("../audit.log");
    assert_int_equal(count_in(log, "\n"), 9);
    assert_contains(log, "curl https://a.example/...");
    for (const char *const *secret = WORDS("CONTENT", "PASSWORD", "TOKEN", "hunter2"); *secret;
         secret++)
        assert_lacks(log, *secret);
}

static void a_long_text_is_cut_between_characters(void)
{
    enter_project(HIDING LOGGING);
    const char *text = textf("a%s", repeated("\xc3\xa9", 150));
    ask("", "Bash", with_command(text));
    assert_lacks(ask("", text, "{}"), "\\x");
    assert_lacks(get_file("../audit.log"), "\xef\xbf\xbd");
    assert_contains(get_file("../audit.log"), "\xc3\xa9 ...");
}

static void the_printed_settings_work_and_fail_closed(void)
{
    static const char *const harnesses[][3] = {{"claude", "PreToolUse", "Read"},
                                               {"codex", "PreToolUse", "view_image"},
                                               {"gemini-cli", "BeforeTool", "read_file"}};
    skip_in(LATER_PASSES);
    enter_project(HIDING);
    sh_ok("ln -s \"$(command -v postern)\" \"../it's\"");
    const char *line = NULL;
    for (size_t i = 0; i < 3; i++) {
        const char *settings = answer_in(RUN("../it's", "hook", "--print", harnesses[i][0], "-p",
                                             "../agent.policy", "--pass-tool", "a*"));
        assert_non_null(field_of(field_of(settings, "hooks"), harnesses[i][1]));
        const char *member = strstr(settings, "\"command\": ");
        line = unescaped(field_of(textf("{%.*s}", (int)strcspn(member, "\n"), member), "command"));
        assert_contains(line, "--pass-tool 'a*'");
        put_file("../event", event_in(in_test("project"), "", harnesses[i][2],
                                      with(i == 1 ? "path" : "file_path", ".env")));
        assert_denied(answer_in(sh("{ %s; } <../event", line)), "hidden");
    }
    sh_ok("rm \"../it's\"");
    assert_refused(sh("%s", line), 2, "blocked");
    put_program("../it's", "#!/bin/sh\nkill -KILL $$\n");
    assert_refused(sh("%s", line), 2, "blocked");
    assert_lacks(line, "receipt");
    assert_contains(
        sh_ok("postern hook --print codex -p %s", in_source("examples/agent-shell.policy")),
        "receipt.to=none");
    assert_contains(answer_in(POSTERN("hook", "--print", "codex")), "/.codex/postern.policy");
    assert_exit(POSTERN("hook", "--print", "codex", "-p", "absent"), 2);
}

static void a_search_may_leave_out_1000_files(void)
{
    enter_project(AGENT_POLICY "hide = **/*.key\n");
    sh_ok("cd src && touch $(seq -f %%.0f.key 1000)");
    assert_int_equal(count_in(ask(CLAUDE, "Grep", with("path", "src")), ".key"), 1000);
    put_file("src/last.key", "");
    assert_denied(ask(CLAUDE, "Grep", with("path", "src")), "too many files");
    put_file(textf("deep/%sfile", repeated("a/", 201)), "");
    assert_denied(ask(CLAUDE, "Grep", with("path", "deep")), "too large");
}

static void a_verdict_records_100_subjects(void)
{
    enter_project(AGENT_POLICY LOGGING);
    const char *files = sh_ok("seq -f '*** Add File: new-%%.0f' 101");
    ask(CODEX, "apply_patch", with_command(textf("*** Begin Patch\n%s*** End Patch\n", files)));
    assert_int_equal(count_in(field_of(get_file("../audit.log"), "subjects"), "/new-"), 100);
}

TESTS(TEST(a_search_may_leave_out_1000_files), TEST(a_verdict_records_100_subjects),
      TEST(file_tools_get_the_verdict_of_check), TEST(a_path_is_read_as_the_harness_reads_it),
      TEST(the_harnesss_settings_cannot_be_written), TEST(the_agent_shell_needs_nothing_added),
      TEST(claude_code_reads_its_own_sessions_output), TEST(plans_need_no_grant),
      TEST(every_file_of_a_patch_is_judged), TEST(grep_leaves_out_what_is_hidden),
      TEST(an_exclusion_leaves_out_little_else), TEST(an_exclusion_holds_wherever_ripgrep_starts),
      TEST(a_glob_may_repeat_the_end_of_its_directory),
      TEST(names_within_a_hidden_directory_are_not_listed),
      TEST(geminis_grep_needs_a_glob_that_misses_the_hidden),
      TEST(reading_many_files_leaves_out_the_hidden), TEST(a_url_goes_by_its_real_host),
      TEST(other_tools_pass_only_if_known_or_named), TEST(every_error_exits_2),
      TEST(a_crash_or_a_stall_exits_2), TEST(running_out_of_memory_exits_2),
      TEST(verdicts_join_the_chain_of_the_runs), TEST(the_log_holds_no_content_or_secret),
      TEST(a_long_text_is_cut_between_characters), TEST(the_printed_settings_work_and_fail_closed))

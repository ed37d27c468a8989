/* What a macOS launcher hands to sandbox-exec, and the rules that this comes to. */
#include "tests/macos/simulated.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define BARE_SHELL SHELL_POLICY "[exec]\nscratch = false\n[fs]\nbase = false\n"

static const char *in_home(const char *name)
{
    return textf("%s/%s", getenv("HOME"), name);
}

static const char *next_word(const char *word)
{
    return word + strlen(word) + 1;
}

/* Returns the profile in the last command line; its other words follow it, each after a NUL. */
static const char *profile_used(void)
{
    const char *word = get_file(in_home("sandbox-exec"));
    assert_string_equal(word, "/usr/bin/sandbox-exec");
    assert_string_equal(next_word(word), "-p");
    return next_word(next_word(word));
}

/* Returns the parameters, one to a line. */
static const char *parameters_used(void)
{
    const char *all = "", *word = next_word(profile_used());
    for (; strcmp(word, "-D") == 0; word = next_word(next_word(word)))
        all = textf("%s%s\n", all, next_word(word));
    assert_string_equal(word, "--");
    return all;
}

/* Returns the rules of the last launch, in which the test's own files are beneath HERE. TinyScheme
 * prints every symbol in lower case. */
static const char *all_rules_used(void)
{
    need_command("tinyscheme");
    put_file("profile", profile_used());
    put_file("parameters", parameters_used());
    /* TinyScheme reads only short strings. */
    sh_ok("sed -E 's/[\\\"]/\\\\&/g; s/([^\\]|[\\].){100}/&\" \"/g;"
          "s/([^=]*)=(.*)/(set-parameter \"\\1\" (string-append \"\\2\"))/' parameters >calls");
    return sh_ok("cat %s calls profile >program && tinyscheme program >rules && "
                 "sed 's|%s|HERE|' rules",
                 shell_word(in_source("tests/macos/simulation/expand.scm")), in_test(""));
}

static const char *rules_with(const char *text)
{
    put_file("all-rules", all_rules_used());
    return sh("grep -F %s all-rules", shell_word(text)).out;
}

static void the_profile_used_is_the_one_that_inspect_prints(void)
{
    make_simulated_launcher(SHELL_POLICY);
    assert_exit(RUN("./L", "true"), 0);
    assert_prints(POSTERN("inspect", "--platform", "macos", "L"), profile_used());
    assert_string_equal(parameters_used(), "");
}

static void a_gate_that_allows_the_network_needs_no_sandbox(void)
{
    make_simulated_launcher(SHELL_POLICY "[net]\nmode = allow\n");
    assert_prints(RUN("./L", "echo hi"), "hi\n");
    assert_false(is_present(in_home("sandbox-exec")));
}

static void grants_become_rules_in_which_the_deepest_wins(void)
{
    sh_ok("mkdir -p data repo/.git/hooks/cache repo/conf/keys && touch repo/.env agent.sock && "
          "ln -s data alias && ln -s conf/keys repo/keys");
    make_simulated_launcher(BARE_SHELL "read_write = repo/.git/hooks/cache\nread_write = ./repo/\n"
                                       "read_only = repo/.git/hooks\nread_only = alias\n"
                                       "read_only = -absent\nhide = repo/.env\nhide = repo/keys\n"
                                       "socket = agent.sock\n");
    become_unprivileged();
    struct ran ran = RUN("./L", "true");
    assert_exit(ran, 0);
    assert_contains(field_of(receipt_in(ran.err), "enforced"), "carve_outs");
    assert_macos_golden("layers.rules", rules_with("HERE"));
}

static const char *parameter(const char *series, int index)
{
    const char *name = textf("\n%s_%d=", series, index);
    const char *found = strstr(textf("\n%s", parameters_used()), name);
    return found ? textf("%.*s", (int)strcspn(found + strlen(name), "\n"), found + strlen(name))
                 : NULL;
}

static bool matches(const char *text, const char *path)
{
    regex_t regex;
    assert_int_equal(regcomp(&regex, text, REG_EXTENDED | REG_NOSUB), 0);
    bool found = regexec(&regex, path, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

/* Whether a rule of the last launch covers the path. `exceptions` may be null. */
static bool is_in_series(const char *series, const char *exceptions, const char *path)
{
    for (int i = 0; parameter(series, i); i++)
        if (matches(parameter(series, i), path) &&
            !(exceptions && matches(parameter(exceptions, i), path)))
            return true;
    return false;
}

/* Each case is a path and the letters of the rules that cover it: Hidden, Kept, Parent, and for a
 * directory that cannot be Removed or Made. */
static void assert_covers(const char *const *cases)
{
    for (; *cases; cases += 2) {
        const char *path = *cases[0] == '/' ? cases[0] : in_test(cases[0]);
        const char *found =
            textf("%s%s%s%s%s", is_in_series("HIDDEN_NAMES", "HIDDEN_BUT", path) ? "H" : "",
                  is_in_series("KEPT_NAMES", "KEPT_BUT", path) ? "K" : "",
                  is_in_series("PARENTS", NULL, path) ? "P" : "",
                  is_in_series("UNMOVED", NULL, path) ? "R" : "",
                  is_in_series("UNMADE", NULL, path) ? "M" : "");
        if (strcmp(found, cases[1]) != 0)
            fail_test("%s has \"%s\", not \"%s\", by\n%s", path, found, cases[1],
                      parameters_used());
    }
}

static void patterns_become_regular_expressions(void)
{
    sh_ok("mkdir -p 'r (1)/.git/hooks/open' other");
    make_simulated_launcher(BARE_SHELL
                            "read_write = r (1)\nread_write = other\n"
                            "read_write = r (1)/.git/hooks/open\nread_only = r (1)/**/.git/hooks\n"
                            "hide = r (1)/**/.env.!(*example|?)\nhide = other/*/k[!a-c].?\n"
                            "read_only = r (1)/**/modules/*/**/config\n"
                            "read_only = other/app/[id]\nhide = other/deep/x/**/*.pem\n");
    become_unprivileged();
    struct ran ran = RUN("./L", "true");
    assert_exit(ran, 0);
    assert_contains(field_of(receipt_in(ran.err), "enforced"), "carve_outs");
    assert_covers(WORDS(
        "r (1)/a/modules/b/c", "RM", "r (1)/.env.local", "H", "r (1)/a/.ENV.local/b", "H",
        "r (1)/xenv.local", "", "r (1)/a/.env.example", "", "r (1)/.env.example/a", "",
        "r (1)/.env.a", "", "r (1)/.env.example/.env.local", "H", "r (1)/.env.local/.env.example",
        "H", "r (1)/a/.git", "P", "r (1)/a/.git/HEAD", "", "r (1)/a/.git/hooks/b", "K",
        "r (1)/.git/hooks/open/a", "", "r (1)/.git/hooks/open/.git/hooks", "K", "r 1/.env.local",
        "", "/.env.local", "", "other/a/b/.env.local", "H", "other/a", "R", "other/a/kd.\xc3\xa9",
        "H", "other/a/k+.x", "H", "other/a/kd.xy", "", "other/app", "PR", "other/app/i", "K",
        "other/app/[id]/a", "K", "other/app/x", "", "other/deep/x/a/b.pem", "HR", "other/a/b.pem",
        ""));
    assert_contains(rules_with("require-not (regex"),
                    "(deny file-write* file-link (require-all (regex \"^HERE/r ");
    assert_contains(rules_with("vnode-type directory"), "(deny file-clone (with errno enotsup)");
    assert_lacks(profile_used(), "example");
}

static void a_missing_carve_out_holds_in_any_case_and_so_do_its_parents(void)
{
    sh_ok("mkdir repo");
    make_simulated_launcher(BARE_SHELL "read_write = repo\nread_only = -repo/.git/hooks\n"
                                       "hide = -repo/.env\nread_only = -absent\n");
    become_unprivileged();
    assert_exit(RUN("./L", "true"), 0);
    assert_covers(WORDS("repo/.Git/HOOKS/a", "K", "repo/.GIT", "P", "repo/.Env", "H", "repo/.envy",
                        "", "repo/.git/HEAD", "", "absent", ""));
    assert_contains(strstr(all_rules_used(), "(deny file-read*"),
                    "(allow file-read-metadata file-test-existence)");
}

static void no_path_becomes_code(void)
{
    static const char name[] = "a\")) (allow default) (\\\n=;b";
    put_file(name, "");
    make_simulated_launcher("[exec]\nprogram = cat\n[args]\nform = {read}\nunder = .\n");
    become_unprivileged();
    assert_exit(RUN("./L", name), 0);
    assert_contains(parameters_used(), textf("=%s\n", in_test(name)));
    assert_lacks(profile_used(), fixture_root());
    assert_contains(POSTERN("inspect", "--platform", "macos", "L").out, profile_used());
}

static void the_scratch_directory_is_writable_and_stands_in_for_tmp(void)
{
    make_simulated_launcher(BARE_SHELL "tmpfs = /tmp\n");
    become_unprivileged();
    struct ran ran = RUN("./L", "test -d $TMPDIR && printf %s $TMPDIR");
    assert_exit(ran, 0);
    assert_contains(parameters_used(),
                    textf("LAYER_0=%s\nWRITABLE_0=yes\nOWN_SOCKETS_0=%s\nPIN_0=%s\n", ran.out,
                          ran.out, ran.out));
    assert_lacks(field_of(receipt_in(ran.err), "enforced"), "tmpfs");
    assert_field(receipt_in(ran.err), "not_enforced", "[\"tmpfs\"]");
    assert_false(is_present(ran.out));
}

static void only_the_scratch_directory_takes_sockets(void)
{
    make_simulated_launcher(SHELL_POLICY "[fs]\nread_only = out\n");
    sh_ok("mkdir out temporary");
    become_unprivileged();
    const char *name = sh_ok("TMPDIR=$PWD/temporary ./L 'printf %%s ${TMPDIR##*/}'");
    assert_string_equal(rules_with("network-"),
                        textf("(allow network-bind network-inbound network-outbound "
                              "(subpath \"HERE/temporary/%s\"))\n",
                              name));
    assert_string_equal(rules_with("vnode-type socket"),
                        textf("(deny file-link file-write-unlink (require-all (vnode-type socket) "
                              "(require-not (subpath \"HERE/temporary/%s\"))))\n",
                              name));
}

static void a_run_that_may_write_another_directory_gets_no_sockets(void)
{
    make_simulated_launcher(SHELL_POLICY "[fs]\nread_write = temporary\n");
    sh_ok("mkdir temporary");
    become_unprivileged();
    sh_ok("./L true");
    assert_string_equal(rules_with("network-"), "");
}

static void the_systems_tools_are_pointed_at_the_scratch_directory(void)
{
    const char *line = "echo $xcrun_db,$DIRHELPER_USER_DIR_SUFFIX,$TMPPREFIX | "
                       "sed \"s|${TMPDIR:-none}|SCRATCH|g; s|postern-[0-9]*|NAME|\"";
    static const struct {
        const char *settings, *values;
    } cases[] = {
        {"[fs]\n", "SCRATCH/xcrun_db,NAME,SCRATCH/zsh\n"},
        {"set = xcrun_db=/mine\n[fs]\n", "/mine,NAME,SCRATCH/zsh\n"},
        {"[exec]\nscratch = false\n[fs]\n", ",NAME,\n"},
        {"[exec]\nscratch = true\n", ",,\n"},
    };
    become_unprivileged();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        make_simulated_launcher(SHELL_POLICY "%s", cases[i].settings);
        assert_prints(RUN("./L", line), cases[i].values);
    }
}

static void no_grant_opens_the_shared_caches_of_xcrun(void)
{
    make_simulated_launcher(SHELL_POLICY "[fs]\nread_write = .\n");
    become_unprivileged();
    assert_exit(RUN("./L", "true"), 0);
    put_file("all-rules", all_rules_used());
    sh_ok("grep file-link all-rules | tail -n 1 | "
          "sed -n 's/^(deny file-write\\* file-link (regex \"\\(.*\\)\"))$/\\1/p' >pattern");
    assert_lacks(sh_ok("sed '1,/Xx/d' all-rules"), "(allow");
    const char *shared = "/private/var/folders/ab/cd/T/xcrun_db\n/private/tmp/XCRUN_DB\n"
                         "/private/var/tmp/xcrun_db\n";
    put_file("paths", textf("%s/private/var/folders/ab/cd/T/postern-1/xcrun_db\n"
                            "/private/tmp/postern-1/xcrun_db\n",
                            shared));
    assert_prints(sh("grep -Ef pattern paths"), shared);
}

static void cloning_a_directory_is_denied_with_an_error_that_the_host_accepts(void)
{
    put_file("secret", "");
    make_simulated_launcher(BARE_SHELL "read_write = .\nhide = secret\n");
    become_unprivileged();
    assert_exit(RUN("./L", "true"), 0);
    assert_string_equal(rules_with("vnode-type directory"),
                        "(deny file-clone (with errno enotsup) (vnode-type directory))\n");
    put_file(in_home("no-enotsup"), "");
    struct ran ran = RUN("./L", "echo once");
    assert_prints(ran, "once\n");
    assert_contains(field_of(receipt_in(ran.err), "enforced"), "carve_outs");
    assert_string_equal(rules_with("vnode-type directory"),
                        "(deny file-clone (vnode-type directory))\n");
}

/* The base's own lines for the selected tools, with the test's directory for /private. */
static void the_selected_xcode_is_readable_whole_and_nothing_beside_it(void)
{
    put_file("p", SHELL_POLICY "[fs]\n");
    const char *lines =
        sh_ok("postern inspect --platform macos p | sed -n "
              "'s|.* /private/\\(.*xcode_select_link[^ ]*\\) .*|readable = -\\1|p'");
    make_simulated_launcher(BARE_SHELL "%s", lines);
    sh_ok("mkdir -p var/db apps/Beta.app/Contents/Developer library/developer/tools");
    become_unprivileged();
    sh_ok("ln -s $PWD/apps/Beta.app/Contents/Developer var/db/xcode_select_link && ./L true");
    assert_string_equal(
        rules_with("HERE"),
        "(allow file-read* file-clone process-exec "
        "(subpath \"HERE/apps/Beta.app/Contents/Developer\"))\n"
        "(allow file-read* file-clone process-exec (subpath \"HERE/apps/Beta.app\"))\n");
    sh_ok("ln -sfn $PWD/library/developer/tools var/db/xcode_select_link && ./L true");
    assert_string_equal(
        rules_with("HERE"),
        "(allow file-read* file-clone process-exec (subpath \"HERE/library/developer/tools\"))\n");
    sh_ok("rm var/db/xcode_select_link && ./L true");
    assert_string_equal(rules_with("HERE"), "");
}

static void paths_are_spelled_as_the_kernel_has_them(void)
{
    sh_ok("mkdir -p Repo/secret repo && ln -s %s repo/.stored-as", in_test("Repo"));
    make_simulated_launcher(BARE_SHELL "read_write = Repo\nhide = repo/secret\n");
    assert_exit(sh("mv L hiding"), 0);
    make_simulated_launcher(BARE_SHELL "read_write = repo\n[receipt]\nlog = Repo/log\n");
    become_unprivileged();
    assert_exit(RUN("./hiding", "true"), 0);
    assert_contains(parameters_used(), textf("HIDDEN_0=%s\n", in_test("Repo/secret")));
    assert_refused(RUN("./L", "true"), 5, "a write grant covers the log");
}

static void the_loaders_variables_reach_the_program(void)
{
    make_simulated_launcher(SHELL_POLICY "set = DYLD_LIBRARY_PATH=/a b\n");
    assert_prints(RUN("./L", "echo $DYLD_LIBRARY_PATH; echo $0"),
                  sh_ok("echo /a b; command -v sh"));
}

static void a_host_that_cannot_apply_the_profile_is_refused(void)
{
    put_file(in_home("sandboxed"), "");
    make_simulated_launcher(SHELL_POLICY);
    struct ran ran = RUN("./L", "touch ran");
    assert_refused(ran, 6, "cannot guarantee network: sandbox-exec: sandbox_apply");
    assert_field(receipt_in(ran.err), "enforced", "[]");
    assert_refused(RUN("./L", "--postern-check", "touch ran"), 6, "cannot guarantee network");
    assert_false(is_present("ran"));

    make_simulated_launcher(SHELL_POLICY "[sandbox]\nwithout = network\n");
    ran = RUN("./L", "echo once");
    assert_prints(ran, "once\n");
    assert_field(receipt_in(ran.err), "not_enforced", "[\"network\"]");
}

static void a_missing_interpreter_is_a_failure_to_start(void)
{
    put_program("script", "#! /nonexistent/sh -e\n");
    make_simulated_launcher("[exec]\nprogram = ./script\n");
    assert_refused(RUN("./L"), 5, "its interpreter '/nonexistent/sh' is missing");
    put_program("script", "#! /bin/sh -e\necho hi\n");
    assert_prints(RUN("./L"), "hi\n");
}

static void what_is_excused_is_not_claimed(void)
{
    make_simulated_launcher(SHELL_POLICY "[fs]\ntmpfs = /usr/share\n[net]\nmode = loopback\n"
                                         "[sandbox]\nhide_processes = true\nwithout = network\n"
                                         "without = tmpfs\nwithout = processes\n");
    become_unprivileged();
    assert_field(receipt_in(RUN("./L", "true").err), "not_enforced",
                 "[\"network\",\"tmpfs\",\"processes\"]");
}

static void root_is_confined_only_as_another_user(void)
{
    need_root();
    make_simulated_launcher(SHELL_POLICY "[fs]\n");
    assert_refused(RUN("./L", "true"), 6, "cannot guarantee syscalls");
    make_simulated_launcher(SHELL_POLICY "[fs]\n[exec]\nuser = nobody\n");
    assert_exit(RUN("./L", "touch $TMPDIR/file"), 0);
}

static void a_check_names_the_means_and_starts_nothing(void)
{
    make_simulated_launcher(SHELL_POLICY "[fs]\nread_write = .\n");
    become_unprivileged();
    struct ran ran = RUN("./L", "--postern-check", "touch ran");
    assert_exit(ran, 0);
    assert_contains(ran.out, "tree (a process group)");
    assert_contains(ran.out, "files (Seatbelt)");
    assert_false(is_present("ran"));
    assert_prints(sh("ls $TMPDIR"), "");
}

TESTS(TEST(the_profile_used_is_the_one_that_inspect_prints),
      TEST(a_gate_that_allows_the_network_needs_no_sandbox),
      TEST(grants_become_rules_in_which_the_deepest_wins),
      TEST(patterns_become_regular_expressions),
      TEST(a_missing_carve_out_holds_in_any_case_and_so_do_its_parents), TEST(no_path_becomes_code),
      TEST(the_scratch_directory_is_writable_and_stands_in_for_tmp),
      TEST(only_the_scratch_directory_takes_sockets),
      TEST(a_run_that_may_write_another_directory_gets_no_sockets),
      TEST(the_systems_tools_are_pointed_at_the_scratch_directory),
      TEST(no_grant_opens_the_shared_caches_of_xcrun),
      TEST(cloning_a_directory_is_denied_with_an_error_that_the_host_accepts),
      TEST(the_selected_xcode_is_readable_whole_and_nothing_beside_it),
      TEST(paths_are_spelled_as_the_kernel_has_them), TEST(the_loaders_variables_reach_the_program),
      TEST(a_host_that_cannot_apply_the_profile_is_refused),
      TEST(a_missing_interpreter_is_a_failure_to_start), TEST(what_is_excused_is_not_claimed),
      TEST(root_is_confined_only_as_another_user), TEST(a_check_names_the_means_and_starts_nothing))

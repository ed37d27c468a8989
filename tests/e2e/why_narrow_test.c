/* `why` offers the narrowest line that lasts: a preset or a private place first, and never a wide
 * grant, credentials or a cache. */
#include "tests/support/asking.h"

#include <string.h>

#define WITH_HOME "[env]\npass = HOME\n"
#define TOO_MUCH "Denied, and left to you, since the line would give away too much:\n"
#define COMMIT "git -c user.name=A -c user.email=a@example.org commit -q --allow-empty -m next"

static void assert_offered(const char *grants, const char *line, const char *lines)
{
    report_on(grants, line);
    assert_string_equal(added_lines(), lines);
    assert_runs(line);
}

static void assert_withheld(const char *grants, const char *line, const char *part)
{
    const char *report = report_on(grants, line);
    assert_contains(report, TOO_MUCH);
    assert_contains(report, part);
    assert_string_equal(get_file("amended.policy"), get_file("P.policy"));
}

/* A preset goes by the name of the program, and the script keeps its paths off the command line. */
static const char *fake_tool(const char *name, const char *script)
{
    sh_ok("mkdir -p bin; cp /bin/sh bin/%s", name);
    put_file("bin/script", script);
    return textf("bin/%s bin/script", name);
}

static void temporary_files_get_a_private_tmp(void)
{
    become_unprivileged();
    assert_offered("", "x=$(mktemp /tmp/x.XXXXXX) && rm $x", "tmpfs = /tmp\n");
    assert_contains(get_file("amended.policy"),
                    "# Note: what the program leaves in /tmp is then gone");
}

static void another_shared_directory_is_private_or_left_to_the_user(void)
{
    const char *line = "x=$(mktemp /var/tmp/x.XXXXXX) && rm $x";
    if (has_namespaces())
        assert_offered("", line, "tmpfs = /var/tmp\n");
    assert_withheld("[sandbox]\nnamespaces = never\n", line, "read_write = /var/tmp, but");
}

static void a_preset_takes_the_place_of_its_tools_cache(void)
{
    static const char *const tools[][3] = {
        {"node", "${npm_config_cache:-$HOME/.npm}", "node"},
        {"go", "${GOCACHE:-$HOME/.cache/go-build}", "go"},
        {"python3", "${PIP_CACHE_DIR:-$HOME/.cache/pip}", "python"}};
    for (size_t i = 0; i < sizeof tools / sizeof *tools; i++) {
        const char *script =
            textf("test -d ~; mkdir -p %s/ab && echo >%s/ab/x", tools[i][1], tools[i][1]);
        const char *line = fake_tool(tools[i][0], script),
                   *added = textf("preset = %s\n", tools[i][2]);
        sh_ok("rm -rf ~/.cache");
        assert_offered("readable = bin\n" WITH_HOME, line, added);
        sh_ok("%s", line);
        assert_offered("readable = bin\n" WITH_HOME, line, added);
    }
}

static void a_cache_that_the_policy_keeps_is_left_to_the_user(void)
{
    const char *line = fake_tool("node", "mkdir -p $HOME/.npm/_cacache");
    assert_withheld("readable = bin\n" WITH_HOME "pass = npm_config_cache\n", line,
                    "read_write = ~/.npm, but what the program leaves there is used later");
}

static void another_cache_moves_to_the_scratch_directory(void)
{
    const char *line = fake_tool("tool", "d=${XDG_CACHE_HOME:-$HOME/.cache}/tool; mkdir $d");
    sh_ok("mkdir ~/.cache");
    assert_offered("readable = bin\n" WITH_HOME, line, "set = XDG_CACHE_HOME={scratch}\n");
    assert_withheld("readable = bin\n" WITH_HOME "pass = XDG_CACHE_HOME\n",
                    textf("XDG_CACHE_HOME= %s", line), "read_write = ~/.cache/tool, but");
}

static void a_hashed_name_is_never_granted(void)
{
    sh_ok("mkdir -p ~/.cache/tool/v1 store/ab store/cd; touch ~/.cache/tool/v1/model "
          "store/ab/0123456789abcdef01 store/cd/other");
    put_file("wanted", "../home/.cache/tool/v1/model store/ab/0123456789abcdef01");
    const char *line = fake_tool("tool", "for file in $(cat wanted); do read x <$file; done; :");
    report_on("readable = bin\nreadable = wanted\n", line);
    assert_string_equal(added_lines(), "readable = ~/.cache/tool\nreadable = store\n");
}

static void code_is_granted_by_the_package(void)
{
    sh_ok("mkdir -p tool/lib/deep; touch tool/package.json tool/lib/deep/last.js; "
          "echo '. tool/lib/deep/last.js' >tool/lib/first.js");
    assert_offered("readable = bin\n", fake_tool("tool", ". tool/lib/first.js"),
                   "readable = tool\n");
}

static void a_preset_goes_to_the_top_or_becomes_a_flag(void)
{
    need_command("git");
    put_file("../home/.gitconfig", "[user]\nname = Ada\n");
    const char *line = "git config --global user.name";
    assert_contains(report_on(WITH_HOME, line), "Add to the top of P.policy, if the program should "
                                                "have this:\npreset = git\n");
    assert_runs(line);
    put_file("amended.policy", "\xef\xbb\xbfname = x\r\n\r\n" SHELL_POLICY "[fs]\r\n" WITH_HOME);
    next_round(line);
    assert_contains(get_file("amended.policy"), "name = x\r\npreset = git\n\r\n[exec]");
    assert_runs(line);
    assert_contains(sh("postern why --set env.pass=HOME -- %s", line).err, "\n--add git\n");
}

static void wide_grants_and_credentials_are_left_to_the_user(void)
{
    sh_ok("mkdir ~/.ssh; touch ~/.ssh/key ~/.profile");
    assert_withheld("", "ls /etc | grep -q ^fstab-or-none", "ls: list /etc\n");
    assert_withheld("", "ls / | grep -q ^none",
                    "readable = /, but this grants /, which is every file");
    assert_withheld(WITH_HOME, "cat ~/.ssh/key", "where credentials are kept");
    assert_withheld(WITH_HOME, "echo >>~/.profile", "is used later, outside the launcher");
    assert_withheld(WITH_HOME, "mkdir ~/.tool",
                    "better make ~/.tool yourself, and grant just that");
    assert_withheld("[exec]\nworkdir = ~\n", "touch new", "to allow: [fs] read_write = ~, but");
}

static void what_is_obeyed_later_is_left_to_the_user(void)
{
    sh_ok("mkdir -p dotfiles ~/.local/bin; touch dotfiles/rc ~/.bash_aliases; "
          "ln -s \"$PWD/dotfiles/rc\" ~/.bashrc");
    for (const char *const *file = WORDS(".bash_aliases", ".bashrc", ".local/bin/ls"); *file;
         file++)
        assert_withheld(WITH_HOME, textf("echo >>~/%s", *file),
                        "is used later, outside the launcher");
    assert_contains(report_on(WITH_HOME, "touch dotfiles/new"),
                    "# Note: what the program leaves in dotfiles/rc is used later");
}

static void credentials_beneath_a_new_grant_are_named(void)
{
    put_file(".env", "");
    assert_contains(report_on("", "touch new"), "# Note: this also grants .env, where credentials "
                                                "are kept; `hide = -.env` prevents that.\n");
    assert_contains(report_on("", "ls | grep -q policy"), "this also grants .env");
    assert_lacks(report_on("hide = -.env\n", "touch new"), "this also grants");
}

static void a_wide_denial_does_not_swallow_a_narrow_one(void)
{
    put_file("../home/notes", "");
    assert_offered(WITH_HOME, "ls ~; cat ~/notes", "readable = ~/notes\n");
}

static void an_earlier_round_sets_no_trap_for_the_next(void)
{
    put_file("list", "");
    const char *line = "cat list && touch new && echo >>list";
    report_on("", line);
    assert_string_equal(added_lines(), "readable = list\n");
    next_round(line);
    assert_string_equal(strstr(get_file("amended.policy"), "\n[fs]\n"),
                        "\n[fs]\n\n# Added by `postern why`.\n[fs]\nread_write = .\n");
    assert_runs(line);
}

static void saving_one_file_takes_a_grant_on_just_that(void)
{
    sh_ok("mkdir d; echo a | tee d/f >d/g");
    const char *added = host_has_listener() ? "read_write = d/f\n" : "read_write = d\n";
    assert_offered("readable = d\n", "sed -i s/a/b/ d/f", added);
    assert_offered("readable = d\n", "echo c >d/f.tmp && mv d/f.tmp d/f", added);
    assert_offered("readable = d\n", "sed -i s/a/b/ d/f d/g", "read_write = d\n");
}

static void a_repository_elsewhere_is_named_by_its_placeholder(void)
{
    need_command("git");
    sh_ok("git init -q main; cd main; mkdir sub; touch top; git add top; " COMMIT "; "
          "git worktree add -q ../linked");
    report_on("readable = .\n[exec]\nworkdir = linked\n", COMMIT);
    assert_string_equal(added_lines(), "readable = {git}\n");
    assert_contains(next_round(COMMIT), "`preset = workspace` prevents that");
    assert_string_equal(added_lines(), "read_write = {git}\n");
    assert_runs(COMMIT);
    assert_offered("readable = .\nreadable = {git}\n[exec]\nworkdir = main/sub\n",
                   "test -z \"$(git status -s 2>&1)\"", "readable = {repository}\n");
}

static void a_line_of_a_preset_is_overruled_and_not_removed(void)
{
    need_command("git");
    sh_ok("git init -q; mkdir .github; touch .env .github/ci.yml");
    report_on("read_write = .\n", "true");
    sh_ok("sed -i '1i preset = workspace' amended.policy");
    const char *line = "echo >.git/hooks/pre-commit; echo >.github/ci.yml || cat .env";
    const char *report = next_round(line);
    assert_string_equal(get_file("amended.policy"), get_file("P.policy"));
    assert_contains(report, "include what `postern explain workspace` prints, less `hide = ");
    assert_lacks(report, "remove `");
    put_file("report", report);
    sh_ok("sed -n 's/.*to allow: .fs. \\(.*\\), which overrules.*/\\1/p' report >>amended.policy");
    assert_runs("echo >.git/hooks/pre-commit && echo >.github/ci.yml");
}

TESTS(TEST(temporary_files_get_a_private_tmp),
      TEST_ON(HOST_DOCKER, temporary_files_get_a_private_tmp),
      TEST_ON(HOST_RHEL_9, temporary_files_get_a_private_tmp),
      TEST(another_shared_directory_is_private_or_left_to_the_user),
      ON_EACH_ROUTE(a_preset_takes_the_place_of_its_tools_cache),
      TEST(a_cache_that_the_policy_keeps_is_left_to_the_user),
      ON_EACH_ROUTE(another_cache_moves_to_the_scratch_directory),
      TEST(a_hashed_name_is_never_granted), TEST(code_is_granted_by_the_package),
      TEST(a_preset_goes_to_the_top_or_becomes_a_flag),
      ON_EACH_ROUTE(wide_grants_and_credentials_are_left_to_the_user),
      TEST(what_is_obeyed_later_is_left_to_the_user),
      TEST(credentials_beneath_a_new_grant_are_named),
      TEST(a_wide_denial_does_not_swallow_a_narrow_one),
      ON_EACH_ROUTE(an_earlier_round_sets_no_trap_for_the_next),
      ON_EACH_ROUTE(saving_one_file_takes_a_grant_on_just_that),
      ON_EACH_ROUTE(a_repository_elsewhere_is_named_by_its_placeholder),
      TEST(a_line_of_a_preset_is_overruled_and_not_removed),
      TEST_ON(HOST_DOCKER, a_line_of_a_preset_is_overruled_and_not_removed))

/* The man pages, completions and Vim syntax, each read by its real reader. */
#include "tests/support/support.h"

#include <string.h>

static const char *manual(const char *name)
{
    return shell_word(in_build(textf("manual/%s", name)));
}

static const char *rendered(const char *page)
{
    assert_prints(sh("mandoc -T lint -W warning %s", manual(page)), "");
    return sh_ok("mandoc -T ascii %s | sed 's/.\\x08//g'", manual(page));
}

static void the_man_pages_are_valid_and_come_from_the_tables(void)
{
    need_command("mandoc");
    const char *commands = rendered("postern.1"), *keys = rendered("postern-policy.5");
    assert_contains(commands, "postern verify LAUNCHER POLICY");
    assert_contains(commands, "--python-venv DIR");
    assert_contains(keys, "read_write (a list");
    assert_contains(keys, "Default: 5000.");
}

static const char *without_spaces(const char *text)
{
    return sh_ok("printf %%s %s | tr -d ' \\n'", shell_word(text));
}

static void the_library_pages_have_all_that_the_header_declares(void)
{
    need_command("mandoc");
    const char *pages = "";
    for (const char *const *name =
             WORDS("libpostern", "postern_policy_new", "postern_run", "postern_start");
         *name; name++)
        pages = textf("%s%s", pages, without_spaces(rendered(textf("%s.3", *name))));
    char *declarations =
        textf("%s", sh_ok("cc -E -P %s | sed -n '/postern_version/,$p' | grep -v '^#' | "
                          "tr -d ' \\n' | sed 's/=[0-9],*/;/g' | tr ';{}' '\\n'",
                          shell_word(in_source("compiler/library/postern.h"))));
    assert_contains(declarations, "postern_run(");
    for (char *each = strtok(declarations, "\n"); each; each = strtok(NULL, "\n"))
        assert_contains(pages, each);
}

static struct ran complete_in_bash(const char *words)
{
    return RUN("bash", "-c",
               textf(". %s; COMP_WORDS=(%s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _postern; "
                     "echo \"${COMPREPLY[@]}\"",
                     manual("postern"), words));
}

static void bash_completes(void)
{
    need_command("bash");
    assert_prints(complete_in_bash("postern ver"), "verify version\n");
    assert_prints(complete_in_bash("postern build --dep"), "--depfile\n");
    assert_prints(complete_in_bash("postern lint --dep"), "\n");
    assert_prints(complete_in_bash("postern run --add py"), "python\n");
    assert_prints(complete_in_bash("postern lint --format = sa"), "sarif\n");
    assert_prints(complete_in_bash("postern run --set exec.time"), "exec.timeout_ms=\n");
    assert_prints(complete_in_bash("postern log ro"), "rotate\n");
    assert_prints(complete_in_bash("postern run -- ls --a"), "\n");
}

static void fish_completes(void)
{
    need_command("fish");
    assert_prints(RUN("fish", "--no-config", "-c",
                      textf("source %s; for line in veri 'build --dep' 'run --add py' 'log ro'; "
                            "complete -C \"postern $line\" | cut -f 1; end",
                            manual("postern.fish"))),
                  "verify\n--depfile\npython\nrotate\n");
}

static void zsh_completes(void)
{
    need_command("zsh");
    put_file("../home/.zshrc", textf("fpath=(%s $fpath); autoload compinit; compinit -u -D\n"
                                     "PS1='ready> '; postern() { echo \"got $*.\" }\n",
                                     manual("")));
    struct job *shell = START_ON_TERMINAL("env", "TERM=dumb", "zsh", "-d", "-i");
    await_output(shell, "ready> ");
    send_input(shell, "postern bui\t--add py\t--stri\t\n");
    await_output(shell, "got build --add python --strict.");
}

static void vim_marks_known_and_unknown_keys(void)
{
    need_command("vim");
    put_file("p.policy", "[exec]\nprogram = ls # why\nprogam = ls\n[exce]\n");
    sh_ok("vim -es -u NONE -N -i NONE -c 'source '%s -c 'source '%s -c 'edit p.policy' "
          "-c 'source '%s -c 'call writefile([&filetype] + map([[1,2], [2,1], [2,11], [2,15], "
          "[3,1], [4,2]], {_, at -> synIDattr(synID(at[0], at[1], 1), \"name\")}), \"found\")' "
          "-c quit",
          manual("postern-policy.vim"), manual("postern.vim"), manual("postern.vim"));
    assert_string_equal(get_file("found"), "postern\nposternSection\nposternKey\nposternValue\n"
                                           "posternComment\nposternUnknown\nposternUnknown\n");
}

TESTS(TEST(the_man_pages_are_valid_and_come_from_the_tables),
      TEST(the_library_pages_have_all_that_the_header_declares), TEST(bash_completes),
      TEST(fish_completes), TEST(zsh_completes), TEST(vim_marks_known_and_unknown_keys))

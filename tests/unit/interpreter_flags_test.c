/* What --python, --python-venv and --ruby grant. */
#include "compiler/policy/script_argument.h"
#include "tests/unit/loading.h"

#include <stdlib.h>

static void expect_scripts(enum interpreter interpreter, const struct example *examples,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *words[16] = {0}, **next = words;
        for (struct str rest = str_from(examples[i].text), word; str_next_word(&rest, &word);)
            *next++ = str_copy(&arena, word);
        const char *script = script_argument(&arena, interpreter, words);
        assert_string_equal(textf("%s: %s", examples[i].text, script ? script : ""),
                            textf("%s: %s", examples[i].text, examples[i].expected));
    }
}

static void pythons_options_are_not_its_script(void)
{
    static const struct example examples[] = {{"s a", "s"},
                                              {"-W ignore s", "s"},
                                              {"-Wignore::c s", "s"},
                                              {"-uBX dev s", "s"},
                                              {"-I s -c a", "s"},
                                              {"-X a -W b -- -s", "-s"},
                                              {"--check-hash-based-pycs never s", "s"},
                                              {"-c code a", ""},
                                              {"-Bc code a", ""},
                                              {"-mmodule a", ""},
                                              {"- a", ""},
                                              {"-- - a", ""},
                                              {"-W", ""},
                                              {"--", ""},
                                              {"", ""}};
    expect_scripts(INTERPRETER_PYTHON, examples, COUNT_OF(examples));
}

static void rubys_options_are_not_its_script(void)
{
    static const struct example examples[] = {{"-I lib -r set s", "s"},
                                              {"-Ilib -rset s", "s"},
                                              {"-wr set s", "s"},
                                              {"-W s", "s"},
                                              {"-W:no-deprecated s", "s"},
                                              {"-c s", "s"},
                                              {"-Ke s", "s"},
                                              {"-i.e -Fe -0777 s", "s"},
                                              {"-i s", "s"},
                                              {"-x s", "s"},
                                              {"-E utf-8 --disable gems --enable=jit s", "s"},
                                              {"-C a -Cb s", "a/b/s"},
                                              {"-xa /s", "/s"},
                                              {"-e code a", ""},
                                              {"-pe code a", ""},
                                              {"-W0e code a", ""},
                                              {"-S gem a", ""}};
    expect_scripts(INTERPRETER_RUBY, examples, COUNT_OF(examples));
}

static void install_python(void)
{
    put_program("tree/bin/python3", "");
}

static void only_the_script_is_granted(void)
{
    char *words[] = {(char[]){"-W"}, (char[]){"ignore"}, (char[]){"s.py"}, NULL};
    install_python();
    sh_ok("touch ignore s.py");
    struct policy_request request = {.overlays = FLAGS({OVERLAY_PYTHON, "tree/bin/python3"}),
                                     .command = "python3",
                                     .arguments = words};
    const char *granted = joined(valid(load_policy(&arena, &request))->fs.readable);
    assert_contains(granted, "/tree|./s.py|");
    assert_lacks(granted, "ignore");
}

static void assert_cannot_look(const char *lines, struct overlay flag)
{
    const struct loaded_policy *loaded = load_with(textf(WHOLE "%s", lines), FLAGS(flag));
    assert_string_equal(codes_of(loaded, false), "P015");
    assert_contains(loaded->diagnostics.items->message, "cannot look at");
}

/* A link to itself gives an error even to root. */
static void an_error_is_not_taken_for_a_missing_file(void)
{
    const struct overlay python = {OVERLAY_PYTHON, "tree/bin/python3"};
    install_python();
    sh_ok("ln -s loop loop");
    valid(load_with(WHOLE "[fs]\nread_write = -missing\nreadable = -loop", FLAGS(python)));
    assert_cannot_look("[fs]\nread_write = -loop", python);
    assert_cannot_look("workdir = loop", python);
    assert_cannot_look("[args]\noption = -w {write:loop}", python);
    assert_cannot_look("", (struct overlay){OVERLAY_RUBY, "./loop"});
    put_file("venv/pyvenv.cfg",
             textf("executable = %s\nhome = %s\n", in_test("loop"), in_test("tree/bin")));
    assert_cannot_look("", (struct overlay){OVERLAY_PYTHON_VENV, "venv"});
    sh_ok("ln -s pyvenv.cfg tree/pyvenv.cfg");
    assert_cannot_look("", python);
}

static void a_step_up_does_not_hide_a_planted_link(void)
{
    install_python();
    sh_ok("mkdir out && ln -s ../tree/bin out/link");
    const struct loaded_policy *loaded = load_with(
        WHOLE "[fs]\nread_write = out", FLAGS({OVERLAY_PYTHON, "out/link/../bin/python3"}));
    assert_string_equal(codes_of(loaded, false), "P015");
    assert_contains(loaded->diagnostics.items->message, "an earlier run");
    sh_ok("cd out && postern inspect --set fs.read_write=. --python ../tree/bin/python3");
}

static void a_placeholder_does_not_hide_a_planted_link(void)
{
    install_python();
    sh_ok("mkdir -p .git sub && ln -s ../tree/bin .git/link");
    setenv("PLACE", in_test(".git"), 1);
    for (const char *const *grant = WORDS("{git}", "{repository}/.git", "{env:PLACE}"); *grant;
         grant++) {
        const struct loaded_policy *loaded =
            load_with(textf(WHOLE "workdir = sub\n[fs]\nread_write = %s", *grant),
                      FLAGS({OVERLAY_PYTHON, ".git/link/python3"}));
        assert_string_equal(codes_of(loaded, false), "P015");
        assert_contains(loaded->diagnostics.items->message, "an earlier run");
    }
}

TESTS(TEST(a_placeholder_does_not_hide_a_planted_link), TEST(pythons_options_are_not_its_script),
      TEST(rubys_options_are_not_its_script), TEST(only_the_script_is_granted),
      TEST(an_error_is_not_taken_for_a_missing_file), TEST(a_step_up_does_not_hide_a_planted_link))

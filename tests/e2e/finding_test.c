/* Finding the program, admitting literal arguments, and the exit codes of refusals. */
#include "tests/support/support.h"

#define SAYS_ITS_NAME "#!/bin/sh\necho \"$0\"\n"

static void assert_runs(struct ran ran, const char *path)
{
    assert_prints(ran, textf("%s\n", in_test(path)));
}

static const char *pin_of(const char *path)
{
    return textf("[exec]\nsha256 = %.64s\n", sh_ok("sha256sum <%s", path));
}

static void skips_what_cannot_be_executed(void)
{
    make_launcher("L", FREE_POLICY("tool"));
    put_file("plain/tool", SAYS_ITS_NAME);
    put_file("directory/tool/inside", "");
    put_program("real/tool", SAYS_ITS_NAME);
    put_program("later/tool", SAYS_ITS_NAME);
    assert_runs(sh("PATH=$PWD/none:$PWD/plain:$PWD/directory:$PWD/real:$PWD/later ./L"),
                "real/tool");
}

static void skips_empty_and_relative_path_entries(void)
{
    make_launcher("L", FREE_POLICY("tool"));
    put_program("tool", SAYS_ITS_NAME);
    put_program("sub/tool", SAYS_ITS_NAME);
    assert_refused(sh("PATH=:.:sub:: ./L"), 3, "tool");
    assert_refused(sh("unset PATH; ./L"), 3, "tool");
}

static void searches_the_callers_path_and_not_the_programs(void)
{
    make_launcher("L", "[exec]\nprogram = tool\n[env]\nset = PATH=/nowhere\n");
    put_program("bin/tool", SAYS_ITS_NAME);
    assert_runs(sh("PATH=$PWD/bin ./L"), "bin/tool");
}

static void a_relative_program_starts_from_the_callers_directory(void)
{
    make_launcher("L", FREE_POLICY("bin/tool") "[exec]\nworkdir = elsewhere\n");
    put_program("bin/tool", SAYS_ITS_NAME);
    put_program("elsewhere/bin/tool", "#!/bin/sh\nexit 1\n");
    assert_runs(RUN("./L"), "bin/tool");
}

static void the_program_keeps_the_name_of_its_link(void)
{
    put_program("real/script", SAYS_ITS_NAME);
    sh_ok("mkdir bin; ln -s ../real/script bin/tool");
    for (const char *const *pin = WORDS("", pin_of("real/script")); *pin; pin++) {
        make_launcher("L", FREE_POLICY("tool") "%s", *pin);
        struct ran ran = sh("PATH=$PWD/bin ./L");
        assert_runs(ran, "bin/tool");
        assert_field(receipt_in(ran.err), "program", "tool");
        assert_field(receipt_in(ran.err), "resolved_path", in_test("real/script"));
    }
}

static void a_busybox_applet_works(void)
{
    need_command("busybox");
    sh_ok("ln -s $(command -v busybox) basename");
    for (const char *const *pin = WORDS("", pin_of("basename")); *pin; pin++) {
        make_launcher("L", FREE_POLICY("./basename") "%s", *pin);
        assert_prints(RUN("./L", "a/b"), "b\n");
    }
}

static void a_virtualenv_python_finds_its_virtualenv(void)
{
    need_command("python3");
    sh_ok("python3 -m venv --without-pip venv");
    for (const char *const *pin = WORDS("", pin_of("venv/bin/python")); *pin; pin++) {
        make_launcher("L", FREE_POLICY("venv/bin/python") "%s", *pin);
        assert_runs(RUN("./L", "-c", "import sys; print(sys.prefix)"), "venv");
    }
}

static void a_launcher_can_stand_first_on_path_under_its_programs_name(void)
{
    make_launcher("first/tool", FREE_POLICY("tool"));
    put_program("real/tool", SAYS_ITS_NAME);
    sh_ok("mkdir linked hard; ln -s ../first/tool linked/; ln first/tool hard/");
    assert_runs(sh("PATH=$PWD/first:$PWD/linked:$PWD/hard:$PWD/real; tool"), "real/tool");
    assert_refused(sh("PATH=$PWD/first; tool"), 3, "tool");
}

static void roots_are_compared_by_whole_components(void)
{
    make_launcher("L", FREE_POLICY("tool") "[path]\nroot = missing\nroot = usr/bin\n");
    put_program("usr/bin/tool", SAYS_ITS_NAME);
    put_program("usr/bin2/tool", SAYS_ITS_NAME);
    assert_runs(sh("PATH=$PWD/usr/bin ./L"), "usr/bin/tool");
    struct ran ran = sh("PATH=$PWD/usr/bin2 ./L");
    assert_refused(ran, 3, "usr/bin2/tool");
    assert_field(receipt_in(ran.err), "outcome", "refused");
    assert_refused(sh("PATH=$PWD/usr/bin/../bin2 ./L"), 3, "usr/bin2/tool");
}

static void roots_are_checked_on_real_paths(void)
{
    make_launcher("L", FREE_POLICY("tool") "[path]\nroot = bin/\n");
    put_program("usr/bin/tool", SAYS_ITS_NAME);
    put_program("outside/tool", SAYS_ITS_NAME);
    sh_ok("ln -s usr/bin bin; mkdir usr/bin/sub; ln -s $PWD/outside/tool usr/bin/sub/");
    assert_runs(sh("PATH=$PWD/usr/bin ./L"), "usr/bin/tool");
    assert_runs(sh("PATH=$PWD/bin ./L"), "bin/tool");
    assert_refused(sh("PATH=$PWD/bin/sub ./L"), 3, "outside/tool");
}

static void the_root_directory_admits_everything(void)
{
    make_launcher("L", FREE_POLICY("true") "[path]\nroot = /\n");
    assert_exit(RUN("./L"), 0);
}

static void fixed_arguments_come_first(void)
{
    make_launcher("L", "[exec]\nprogram = act\n[args]\nfixed = arguments\nfixed = a b\nfixed =\n"
                       "fixed = a b\nallow = -n\nallow = -e\n");
    assert_prints(RUN("./L"), "a b\n\na b\n");
    assert_prints(RUN("./L", "-e", "-n", "-e"), "a b\n\na b\n-e\n-n\n-e\n");
}

static void only_listed_arguments_are_admitted(void)
{
    make_launcher("L", "[exec]\nprogram = touch\n[args]\nfixed = ran\nallow = -a\nallow = -m\n");
    for (const char *const *word = WORDS("-", "-am", "-A", "", "-a ", "--", "ran"); *word; word++)
        assert_refused(RUN("./L", "-a", *word), 4, "-m");
    assert_false(is_present("ran"));
}

static void a_launcher_takes_no_flags_of_its_own(void)
{
    make_launcher("L", FREE_POLICY("act") "[args]\nfixed = arguments\n");
    assert_prints(RUN("./L", "--help", "--", "--receipt", "r", "--postern-info"),
                  "--help\n--\n--receipt\nr\n--postern-info\n");
}

static void a_refused_argument_is_shown_escaped(void)
{
    make_launcher("L", "[exec]\nprogram = true\n[receipt]\nto = none\n");
    struct ran ran = RUN("./L", "one\ntwo\033[2J\r\xc2\x9b%n");
    assert_refused(ran, 4, "two");
    assert_int_equal(count_in(ran.err, "\n"), 1);
    for (const char *const *control = WORDS("\033", "\r", "\x9b"); *control; control++)
        assert_lacks(ran.err, *control);
}

static void passes_every_exit_code_on(void)
{
    make_launcher("L", SHELL_POLICY "[exec]\nrefusal_code = 125\n");
    for (const char *const *code = WORDS("0", "1", "4", "124", "127", "255"); *code; code++) {
        struct ran ran = sh("./L 'exit %s'; echo $?", *code);
        assert_prints(ran, textf("%s\n", *code));
        assert_field(receipt_in(ran.err), "outcome", "exited");
        assert_field(receipt_in(ran.err), "exit_code", *code);
    }
}

static void a_failed_exec_is_exit_5(void)
{
    make_launcher("L", FREE_POLICY("./tool"));
    for (const char *const *text = WORDS("#!/no/such/shell\n", "\177ELF"); *text; text++) {
        put_program("tool", *text);
        struct ran ran = RUN("./L");
        assert_refused(ran, 5, "tool");
        assert_field(receipt_in(ran.err), "outcome", "failed");
        assert_field(receipt_in(ran.err), "exit_code", "null");
    }
}

static void refusal_code_replaces_the_code_of_each_refusal(void)
{
    make_launcher("L", "[exec]\nprogram = ./tool\nworkdir = sub\nrefusal_code = 125\n");
    sh_ok("mkdir sub");
    assert_refused(RUN("./L"), 125, "tool");
    put_program("tool", "#!/no/such/shell\n");
    assert_refused(RUN("./L"), 125, "tool");
    assert_refused(RUN("./L", "extra"), 125, "extra");
    assert_refused(sh("rmdir sub; ./L"), 125, "sub");
}

TESTS(LAUNCH_TEST(skips_what_cannot_be_executed),
      LAUNCH_TEST(skips_empty_and_relative_path_entries),
      LAUNCH_TEST(searches_the_callers_path_and_not_the_programs),
      LAUNCH_TEST(a_relative_program_starts_from_the_callers_directory),
      LAUNCH_TEST(the_program_keeps_the_name_of_its_link), LAUNCH_TEST(a_busybox_applet_works),
      LAUNCH_TEST(a_virtualenv_python_finds_its_virtualenv),
      TEST(a_launcher_can_stand_first_on_path_under_its_programs_name),
      LAUNCH_TEST(roots_are_compared_by_whole_components),
      LAUNCH_TEST_ON(HOST_RHEL_8, roots_are_compared_by_whole_components),
      LAUNCH_TEST(roots_are_checked_on_real_paths),
      LAUNCH_TEST(the_root_directory_admits_everything), LAUNCH_TEST(fixed_arguments_come_first),
      LAUNCH_TEST(only_listed_arguments_are_admitted),
      LAUNCH_TEST(a_launcher_takes_no_flags_of_its_own),
      LAUNCH_TEST(a_refused_argument_is_shown_escaped), LAUNCH_TEST(passes_every_exit_code_on),
      LAUNCH_TEST(a_failed_exec_is_exit_5),
      LAUNCH_TEST(refusal_code_replaces_the_code_of_each_refusal))

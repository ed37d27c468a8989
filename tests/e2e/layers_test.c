/* `make lint-layers` fails on each kind of include that it forbids, and on no other. */
#include "tests/support/support.h"

/* Checks a tree of one file, which holds one #include. */
static struct ran check(const char *file, const char *included)
{
    need_command("make");
    sh_ok("rm -rf ./* .make && cp -R %s %s . && mkdir tests && : >tests/tests.mk",
          shell_word(in_source("Makefile")), shell_word(in_source(".make")));
    put_file(file, textf("#include %s\n", included));
    return RUN("make", "-s", "lint-layers");
}

static void assert_allowed(const char *file, const char *included)
{
    assert_prints(check(file, included), "");
}

static void assert_forbidden(const char *file, const char *included, const char *reason)
{
    struct ran ran = check(file, included);
    assert_exit(ran, 2);
    assert_contains(ran.out, textf("%s:1: ", file));
    assert_contains(ran.out, reason);
}

static void a_folder_includes_itself_and_those_below(void)
{
    assert_allowed("runtime/base/a.c", "\"runtime/base/a.h\"");
    assert_allowed("runtime/base/a.c", "<stdint.h>");
    assert_allowed("compiler/cli/commands/linux/a.c", "\"runtime/linux/sys/a.h\"");
    assert_allowed("compiler/cli/a.c", "\"commands.inc\"");
}

static void no_folder_includes_a_higher_one(void)
{
    assert_forbidden("runtime/base/a.h", "\"runtime/order/a.h\"", "higher folder");
    assert_forbidden("runtime/plan/a.c", "\"runtime/a.h\"", "higher folder");
    assert_forbidden("runtime/plan/a.c", "\"sys.h\"", "higher folder");
    assert_forbidden("runtime/windows/a.c", "<compiler/base/a.h>", "higher folder");
    assert_forbidden("compiler/syntax/a.re", "\"compiler/cli/posix/a.h\"", "higher folder");
}

static void no_platform_includes_another(void)
{
    assert_allowed("runtime/posix/a.c", "\"sys.h\"");
    assert_allowed("runtime/macos/a.c", "\"runtime/posix/a.h\"");
    assert_forbidden("runtime/macos/a.c", "\"runtime/linux/a.h\"", "another platform");
    assert_forbidden("runtime/posix/a.c", "\"runtime/linux/sys/a.h\"", "another platform");
    assert_forbidden("runtime/windows/a.c", "\"runtime/posix/a.h\"", "another platform");
}

static void an_unknown_folder_is_an_error(void)
{
    assert_forbidden("runtime/unknown/a.c", "<stdint.h>", "not in .make/layers");
    assert_forbidden("compiler/cli/a.c", "\"tests/support/a.h\"", "not in .make/layers");
    assert_forbidden("compiler/base/a.c", "\"compiler/base/../cli/a.h\"", "not in .make/layers");
}

TESTS(TEST(a_folder_includes_itself_and_those_below), TEST(no_folder_includes_a_higher_one),
      TEST(no_platform_includes_another), TEST(an_unknown_folder_is_an_error))

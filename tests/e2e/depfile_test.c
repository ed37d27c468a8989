/* Make and Ninja both read back every name that a depfile holds. */
#include "tests/support/support.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

static const char *for_policy(const char *name)
{
    const char *text = "";
    for (; *name; name++)
        text = textf("%s%%%02x", text, (unsigned char)*name);
    return text;
}

static const char *for_ninja(const char *name)
{
    const char *text = "";
    for (; *name; name++)
        text = textf("%s%s%c", text, strchr("$ :", *name) ? "$" : "", *name);
    return text;
}

/* Ninja takes a file that is not in its log for current only under a generator rule. */
static void assert_both_say(const char *output, bool is_current)
{
    struct ran make = RUN("make", "-qr", "-f", "p.d", "-f", "any.mk", "--", textf("./%s", output));
    struct ran ninja = RUN("ninja", "-n");
    if (make.status != !is_current || ninja.status ||
        (count_in(ninja.out, "no work") > 0) != is_current)
        fail_test("%s should be %s:\n%s%s%s%s", output, is_current ? "current" : "stale",
                  get_file("p.d"), make.err, ninja.out, ninja.err);
}

/* Returns false if the names are refused. */
static bool try_names(const char *output, const char *include)
{
    put_file("part.policy", "");
    assert_int_equal(symlink("part.policy", include), 0);
    put_file("p.policy", textf("include %%= ./%s\n[exec]\nprogram = echo\n", for_policy(include)));
    struct ran ran = POSTERN("build", "p.policy", textf("--output=%s", output), "--depfile", "p.d");
    if (ran.status != 0) {
        assert_refused(ran, 5, "a depfile cannot name");
        assert_false(is_present(output));
        assert_int_equal(unlink(include), 0);
        return false;
    }
    put_file("any.mk", "%: ; @:\n");
    put_file("build.ninja", textf("rule postern\n  command = :\n  depfile = p.d\n  generator = 1\n"
                                  "build %s: postern\n",
                                  for_ninja(output)));
    assert_both_say(output, true);
    assert_exit(RUN("touch", "-d", "1 hour", "part.policy"), 0);
    assert_both_say(output, false);
    assert_int_equal(unlink(include), 0);
    assert_both_say(output, false);
    return true;
}

static void every_character_is_read_back_or_refused(void)
{
    need_command("make");
    need_command("ninja");
    const char *inside = "";
    for (int byte = 1; byte <= 127; byte++) {
        if (isalnum(byte) || byte == '/')
            continue;
        if (try_names(textf("o%ct", byte), textf("i%cn", byte)))
            inside = textf("%s%c", inside, byte);
        if (isprint(byte))
            try_names(textf("%cout", byte), textf("in%c", byte));
        if (isprint(byte))
            try_names(textf("out%c", byte), textf("%cin", byte));
    }
    assert_string_equal(inside, " !#$()+,-.:@[]_{}~");
}

static void names_that_mean_something_to_make_are_refused(void)
{
    need_command("make");
    need_command("ninja");
    assert_false(try_names("out", "[ab]"));
    assert_false(try_names("out", "lib(member)"));
    assert_false(try_names("out", ".PHONY"));
    assert_false(try_names("~", "in"));
    assert_true(try_names("caf\xc3\xa9 (1).bin", "$(x) $$ ${y}.policy"));
}

TESTS(TEST(every_character_is_read_back_or_refused),
      TEST(names_that_mean_something_to_make_are_refused))

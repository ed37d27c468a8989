#include "compiler/tools/tracer/fits.h"
#include "tests/support/support.h"

static void a_group_is_one_of_its_choices(void)
{
    const char *pattern = "*/@(@(|c)make|bin/go)@(|.[0-9]*)";
    for (const char *const *text = WORDS("/a/b/make", "/cmake", "/bin/go", "/make.4x"); *text;
         text++)
        assert_true(fits(pattern, *text));
    for (const char *const *text = WORDS("make", "/ccmake", "/go", "/make.", "/", ""); *text;
         text++)
        assert_false(fits(pattern, *text));
}

static void the_rest_is_as_for_fnmatch(void)
{
    assert_true(fits("*@*/*", "lib@v1/a/b"));
    assert_false(fits("a", "ab"));
    assert_false(fits(NULL, ""));
}

TESTS(TEST(a_group_is_one_of_its_choices), TEST(the_rest_is_as_for_fnmatch))

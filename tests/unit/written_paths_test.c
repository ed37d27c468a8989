/* A policy's paths as they are written. */
#include "compiler/policy/written_paths.h"
#include "tests/unit/loading.h"

static const char *pseudo(const char *written)
{
    return pseudo_path(&arena, str_from(written));
}

static bool lies_within(const char *path, const char *directory)
{
    return path_within(pseudo(path), pseudo(directory));
}

static void each_path_has_one_spelling_and_a_start(void)
{
    static const struct {
        const char *written, *shown;
        enum path_start start;
    } cases[] = {{"/", "/", START_ROOT},
                 {"//srv/./a/", "/srv/a", START_ROOT},
                 {"/1./%2f", "/1./%2f", START_ROOT},
                 {"./", ".", START_CALLER},
                 {"a//b", "./a/b", START_CALLER},
                 {"./~", "./~", START_CALLER},
                 {"~ada", "./~ada", START_CALLER},
                 {"..a/b..", "./..a/b..", START_CALLER},
                 {"~/", "~", START_HOME},
                 {"{scratch}/a", "{scratch}/a", START_SCRATCH},
                 {"{prefix}/lib", "{prefix}/lib", START_PREFIX},
                 {"C:\\a\\b", "C:/a/b", START_DRIVE},
                 {"\\\\host\\share", "\\\\host/share", START_DRIVE},
                 {"..", "./..", START_UNKNOWN},
                 {"/a%2f/../b", "/a%2f/../b", START_UNKNOWN}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = pseudo(cases[i].written);
        assert_string_equal(pseudo_path_text(&arena, path).ptr, cases[i].shown);
        assert_int_equal(pseudo_path_start(path), cases[i].start);
        assert_string_equal(pseudo(cases[i].shown), path);
        assert_string_equal(path_normal(path, STEPS_TAKEN), path);
        assert_true(path_within(path, pseudo("/")));
    }
}

static void a_path_lies_beneath_another_only_if_it_does_on_every_host(void)
{
    assert_true(lies_within("a/b", ".") && lies_within("~/a", "~") && lies_within("../a", ".."));
    assert_true(lies_within("C:\\a\\b", "C:/a"));
    assert_false(lies_within("..", ".") || lies_within("../..", "..") || lies_within("/", "."));
    assert_false(lies_within("/a/../b", "/a") || lies_within("a/..\\..\\b", "a"));
    assert_false(lies_within("~", ".") || lies_within("~/a", "/home") || lies_within("a", "/a"));
    assert_false(lies_within("{scratch}x", "{scratch}") || lies_within("{scratch}x", "."));
    assert_false(lies_within("\\\\host\\share", ".") || lies_within("a\\b", "a"));
    assert_false(lies_within("/1./a", "."));
}

static void the_map_starts_at_the_working_directory_and_knows_its_lines(void)
{
    const struct policy *policy =
        valid(load(WHOLE "workdir = ~/w\n[fs]\nread_write = .\nread_only = -.git\nhide = ~/w/a"));
    struct path_map map = written_path_map(&arena, policy);
    struct path_answer answer = path_map_ask(&map, pseudo("~/w/.git/config"));
    assert_true(is_carved_out(answer));
    assert_ptr_equal(answer.rule->line, policy->fs.read_only.items);
    assert_true(is_optional_grant(answer.rule->line));
    answer = path_map_ask(&map, pseudo_program_path(&arena, policy, STR("a/b")));
    assert_true(is_decided_by(answer, PATH_HIDDEN));
    assert_null(path_map_ask(&map, pseudo(".")).rule);
}

TESTS(TEST(each_path_has_one_spelling_and_a_start),
      TEST(a_path_lies_beneath_another_only_if_it_does_on_every_host),
      TEST(the_map_starts_at_the_working_directory_and_knows_its_lines))

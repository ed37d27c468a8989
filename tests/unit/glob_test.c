/* Patterns in fs.hide and fs.read_only: reading them, their automata, and the path map's use of
 * those. POSTERN_TEST_SEED changes the random ones. */
#include "compiler/lower/lower.h"
#include "compiler/policy/written_paths.h"
#include "runtime/base/escape.h"
#include "runtime/order/match.h"
#include "tests/unit/loading.h"

#include <stdlib.h>

#define IN_FS WHOLE "[fs]\nbase = false\nread_write = .\n"

static unsigned seed;

static const char *random_word(const char *const *words)
{
    size_t count = 0;
    while (words[count])
        count++;
    return words[(size_t)rand_r(&seed) / 7 % count];
}

static const char *random_text(const char *const *words, int most, const char *between)
{
    const char *text = random_word(words);
    for (int more = rand_r(&seed) / 7 % most; more; more--)
        text = textf("%s%s%s", text, between, random_word(words));
    return text;
}

static const struct policy *with_lines(const char *lines)
{
    return valid(load(textf(IN_FS "%s\n", lines)));
}

static const struct path_pattern *pattern_of(const char *text)
{
    const struct path_pattern *pattern =
        with_lines(textf("hide = %s", text))->fs.hide.items->pattern;
    if (!pattern)
        fail_test("%s is no pattern", text);
    return pattern;
}

static bool is_valid_name(const char *name)
{
    for (size_t size; *name; name += size)
        if (!(size = utf8_sequence(name, strlen(name))))
            return false;
    return true;
}

static bool model_has_member(const char *members, size_t count, char byte)
{
    for (size_t i = 0; i < count; i++)
        if (members[i] == byte ||
            (members[i] == '-' && members[i - 1] < byte && byte < members[i + 1]))
            return members[i] != '-' || byte != '-';
    return false;
}

static bool model_fits(const char *glob, const char *name, bool is_valid);

static bool model_fits_brackets(const char *glob, const char *name, size_t size, bool is_valid)
{
    size_t length = strcspn(glob, "]") + 1, sign = glob[1] == '!' || glob[1] == '^';
    if (glob[1] != '*' && strncmp(glob, name, length) == 0 &&
        model_fits(glob + length, name + length, is_valid))
        return true;
    return model_has_member(glob + 1 + sign, length - 2 - sign, *name) != (sign == 1) &&
           model_fits(glob + length, name + size, is_valid);
}

static bool model_fits_none(const char *alternatives, const char *name, bool is_valid)
{
    char *rest = textf("%.*s", (int)strlen(alternatives) - 1, alternatives);
    for (const char *one; (one = strsep(&rest, "|"));)
        if (model_fits(one, name, is_valid))
            return false;
    return true;
}

static bool model_fits(const char *glob, const char *name, bool is_valid)
{
    size_t size = is_valid && *name ? utf8_sequence(name, strlen(name)) : 1;
    if (strncmp(glob, "!(", 2) == 0)
        return model_fits_none(glob + 2, name, is_valid);
    if (*glob == '*')
        return model_fits(glob + 1, name, is_valid) ||
               (*name && model_fits(glob, name + size, is_valid));
    if (!*glob || !*name)
        return !*glob && !*name;
    if (*glob == '[')
        return model_fits_brackets(glob, name, size, is_valid);
    return *glob == '?' ? model_fits(glob + 1, name + size, is_valid)
                        : *glob == *name && model_fits(glob + 1, name + 1, is_valid);
}

static const char *after_name(const char *path)
{
    path += strcspn(path, "/");
    return path + (*path == '/');
}

static bool model_matches(const char *glob, const char *path)
{
    if (!*glob || !*path)
        return !*glob && !*path;
    const char *first = textf("%.*s", (int)strcspn(glob, "/"), glob);
    const char *name = textf("%.*s", (int)strcspn(path, "/"), path);
    if (strcmp(first, "**") == 0)
        return !glob[2] || model_matches(after_name(glob), path) ||
               model_matches(glob, after_name(path));
    return model_fits(first, name, is_valid_name(name)) &&
           model_matches(after_name(glob), after_name(path));
}

static const char *random_name_glob(void)
{
    const char *glob;
    do
        glob = random_text(WORDS("a", "b", ".", "\xc3\xa9", "*", "*", "?", "[ab]", "[a-c]", "[!a]",
                                 "[^.b]", "[*]"),
                           3, "");
    while (strstr(glob, "**") || !glob[strspn(glob, ".")]);
    return glob;
}

/* The first name has a wildcard, so that all of the glob is in the automaton. */
static const char *random_glob(void)
{
    const char *glob = random_word(WORDS("**", "*", "?*", "a*"));
    for (int more = rand_r(&seed) / 7 % 3; more; more--)
        glob = textf("%s/%s", glob, rand_r(&seed) / 7 % 4 ? random_name_glob() : "**");
    if (rand_r(&seed) / 7 % 3 == 0)
        glob = textf("%s/%s!(b%s|%s)", glob, random_word(WORDS("", "a", "?")), random_name_glob(),
                     random_word(WORDS("", "?", "*a", "[!b]?")));
    return glob;
}

static const char *random_path(void)
{
    const char *const *letters =
        WORDS("a", "a", "a", "b", "b", "c", ".", "*", "[ab]", "\xc3\xa9", "\xe2\x82\xac",
              "\xf0\x9f\x98\x80", "\xc3", "\xa9", "\xed\xa0\x80");
    const char *path = random_text(letters, 3, "");
    for (int more = rand_r(&seed) / 7 % 4; more; more--)
        path = textf("%s/%s", path, random_text(letters, 3, ""));
    return path;
}

static void the_automaton_agrees_with_a_naive_matcher(void)
{
    enum { GLOBS = 300, PATHS = 200 };
    const char *text = getenv("POSTERN_TEST_SEED");
    seed = text ? (unsigned)strtoul(text, NULL, 10) : 1;
    int matched = 0;
    for (int round = 0; round < GLOBS; round++) {
        const char *glob = random_glob();
        const struct automaton *automaton = &pattern_of(glob)->rest;
        for (int i = 0; i < PATHS; i++) {
            const char *path = random_path();
            bool matches = model_matches(glob, path);
            if (automaton_accepts(automaton, path, strlen(path)) != matches)
                fail_test("%s should%s match %s", glob, matches ? "" : " not", path);
            matched += matches;
        }
    }
    assert_in_range(matched, GLOBS * PATHS / 20, GLOBS * PATHS / 2);
}

static void a_wildcard_takes_a_nul_and_never_a_slash(void)
{
    for (const char *const *glob = WORDS("a*", "a?", "a[!b]", "a!(b)"); *glob; glob++) {
        assert_true(automaton_accepts(&pattern_of(*glob)->rest, "a\0", 2));
        assert_false(automaton_accepts(&pattern_of(*glob)->rest, "a/", 2));
    }
    assert_false(automaton_accepts(&pattern_of("a[+-9]b")->rest, "a/b", 3));
}

static void equal_patterns_give_one_minimal_automaton(void)
{
    assert_int_equal(pattern_of("**/.env")->rest.state_count, strlen(".env") + 3);
    assert_int_equal(pattern_of("**/**//./.env/")->rest.state_count, strlen(".env") + 3);
}

static void the_directory_is_all_before_the_first_wildcard(void)
{
    static const struct example cases[] = {{"*.pem", "."},
                                           {"-*.pem", "."},
                                           {"/*", "/"},
                                           {"-~/a//b*/c", "~/a"},
                                           {"../a[*]/?", "../a*"},
                                           {"{git}/**/hooks", "{git}"},
                                           {"{env:A_1}/b/*", "{env:A_1}/b"},
                                           {"{scratch}/*", "{scratch}"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(pattern_of(cases[i].text)->directory, cases[i].expected);
        assert_string_equal(pattern_of(cases[i].text)->written, cases[i].text);
    }
}

static void patterns_leave_the_lists_of_the_order(void)
{
    struct order order;
    assert_null(lower_policy(&arena, with_lines("read_only = *.a\nread_only = -b[?]"),
                             &x86_64_linux_target, &order));
    assert_int_equal(order.path_patterns.count, 1);
    assert_int_equal(order.read_only.count, 1);
    assert_string_equal(order.read_only.text, "-b?");
    assert_false(order.needed & GUARANTEE_CARVE_OUTS);
    assert_null(lower_policy(&arena, with_lines("hide = *.a"), &x86_64_linux_target, &order));
    assert_true(order.path_patterns.items[0].hides && !order.hide.count);
    assert_true(order.needed & GUARANTEE_CARVE_OUTS);
    assert_non_null(lower_policy(&arena, with_lines("hide = *.a"), &x86_64_windows_target, &order));
}

/* Launchers of earlier releases hold `hide = a*` for the file of that name. */
static void an_exact_path_keeps_its_canonical_form_and_a_pattern_has_another(void)
{
    const struct loaded_policy *loaded =
        load(IN_FS "hide %= a*\nhide = a*\nhide = a[*]\nhide = b[\n");
    const char *held = canonical(loaded);
    assert_contains(held, "\nhide = a*\nhide += a*\nhide = b[\n");
    struct policy_request launcher = {.text = str_from(held), .is_canonical = true};
    assert_string_equal(canonical(load_policy(&arena, &launcher)), held);
    const char *shown = policy_canonical_file(&arena, &loaded->policy).ptr;
    assert_contains(shown, "\nhide %= a*\nhide = a*\nhide = b[\n");
    assert_string_equal(canonical(load(shown)), held);
    struct buffer line = {.arena = &arena};
    append_setting(&line, "read_only", STR("-app/[id]"));
    assert_string_equal(buffer_text(&line).ptr, "read_only %= -app/[id]");
}

static void each_fault_is_named(void)
{
    static const struct example cases[] = {{"hide = */../a", "`..` cannot follow"},
                                           {"hide = *[ab", "not closed"},
                                           {"hide = [a/b]", "not closed"},
                                           {"hide = *.{a,b}", "braces"},
                                           {"hide = **.a", "whole name"},
                                           {"hide = a[z-a]", "backwards"},
                                           {"hide = a[\xc3\xa9]", "ASCII"},
                                           {"hide = a[[:digit:]]", "named classes"},
                                           {"hide = a\\*", "backslash"},
                                           {"hide = *.@(a|b)", "only group"},
                                           {"hide = !(a)/b", "very end"},
                                           {"hide = !(a", "very end"},
                                           {"hide = *.!(a)", "cannot follow a `*`"},
                                           {"hide = a!(*)", "matches nothing"},
                                           {"hide = */{scratch}", "`{scratch}`"},
                                           {"hide = a*\tb", "cannot hold"},
                                           {"read_only = {prefix}/*", "`{prefix}`"},
                                           {"tmpfs = /tmp/*", "wildcard"},
                                           {"readable = {env:}", "one variable"},
                                           {"hide = {env:A:-b}/c", "one variable"},
                                           {"hide = a/{git}", "braces"},
                                           {"hide = {git}a", "braces"},
                                           {"hide = *a????????????????????????", "too large"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct loaded_policy *loaded = load(textf(IN_FS "%s\n", cases[i].text));
        assert_int_equal(loaded->status, LOAD_INVALID);
        assert_contains(loaded->diagnostics.items->message, cases[i].expected);
    }
    assert_contains(load(IN_FS "read_write = a*\n")->diagnostics.items->help,
                    "only `hide` and `read_only`");
}

static void the_limits_are_as_the_manual_says(void)
{
    const char *lines = "";
    for (int i = 0; i < POLICY_PATH_PATTERN_LIMIT; i++)
        lines = textf("%s%s = %d*\n", lines, i % 2 ? "hide" : "read_only", i);
    assert_int_equal(with_lines(lines)->automata.paths.count, POLICY_PATH_PATTERN_LIMIT);
    assert_string_equal(codes_of(load(textf(IN_FS "%shide = *\n", lines)), false), "P010");
    assert_non_null(pattern_of(textf("%s*", repeated("a", 1023))));
    assert_string_equal(codes_of(load(textf(IN_FS "hide = %s*\n", repeated("a", 1024))), false),
                        "P010");
}

static void a_line_that_can_do_nothing_is_a_warning(void)
{
    EXPECT_CODES(WHOLE "[fs]\n", {"read_only = *.a\n", "P109"},
                 {"read_write = a\nread_only = b/*\n", "P109"},
                 {"read_write = a/b\nread_only = */b/c\n", ""},
                 {"read_write = /a\nread_only = b/*\n", ""}, {"read_only = {scratch}/*\n", ""},
                 {"read_only = *.a\n[args]\nform = {write:.}\n", ""},
                 {"read_write = a/b\nhide = **/a\n", "P109"}, {"hide = *.a\n", ""},
                 {"read_write = {git}\nread_only = {repository}/*\nsocket = -{env:S}\n", ""},
                 {"hide = a[b\n", "P116"});
}

static const char *here(const char *path)
{
    return pseudo_path(&arena, str_from(path));
}

static void the_map_applies_patterns_between_its_other_rules(void)
{
    static const struct {
        const char *path;
        enum path_access access;
    } cases[] = {{".", MAY_WRITE},
                 {".env.local", MAY_NOTHING},
                 {"a/.env.x/b", MAY_NOTHING},
                 {"a/.env.example", MAY_WRITE},
                 {".env.a/open", MAY_NOTHING},
                 {"/.env.x", MAY_READ},
                 {"a/hooks", MAY_READ},
                 {"a/hooks/b", MAY_READ},
                 {"a/hooks/open/b", MAY_WRITE},
                 {"a/hooks/open/hooks", MAY_READ},
                 {"b/hooks", MAY_WRITE},
                 {"all", MAY_WRITE},
                 {"all/a", MAY_READ},
                 {"~/a", MAY_READ},
                 {"/etc/key", MAY_NOTHING},
                 {"/etc/a/key", MAY_READ}};
    struct path_map map = written_path_map(
        &arena,
        with_lines(
            "readable = /\nhide = **/.env.!(*example)\nread_write = .env.a/open\nread_only = **/hooks\n"
            "read_write = a/hooks/open\nread_write = b/hooks\nread_only = all/**\nhide = /*/key"));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (path_map_ask(&map, here(cases[i].path)).access != cases[i].access)
            fail_test("wrong access to %s", cases[i].path);
    map = written_path_map(&arena, with_lines("read_only = ~/*"));
    assert_int_equal(path_map_ask(&map, here("~/a")).access, MAY_NOTHING);
}

static void the_map_knows_which_directories_matter_to_patterns(void)
{
    struct path_map map = written_path_map(
        &arena,
        with_lines(
            "read_only = **/.git/hooks\nhide = a/*/key\nhide = **/.env.!(x)\nhide = *.d/key"));
    assert_true(patterns_treat_alike(&map, here("b"), here("c/d")));
    assert_true(patterns_treat_alike(&map, here("a/b"), here("a/c")));
    assert_true(patterns_treat_alike(&map, here("/a"), here("~/.git")));
    assert_false(patterns_treat_alike(&map, here("a/b"), here("b/b")));
    assert_false(patterns_treat_alike(&map, here("b"), here("b/.git")));
    assert_false(patterns_treat_alike(&map, here("b"), here("/b")));
    for (const char *const *path = WORDS(".git", "b/c/.git", "b.d"); *path; path++)
        assert_true(is_parent_in_pattern(&map, here(*path)));
    for (const char *const *path =
             WORDS(".", "b", "a/b", ".gitx", ".git/objects", "b/b.d", "/.git", ".env.x", "\xff");
         *path; path++)
        assert_false(is_parent_in_pattern(&map, here(*path)));
}

TESTS(TEST(the_automaton_agrees_with_a_naive_matcher),
      TEST(a_wildcard_takes_a_nul_and_never_a_slash),
      TEST(equal_patterns_give_one_minimal_automaton),
      TEST(the_directory_is_all_before_the_first_wildcard),
      TEST(patterns_leave_the_lists_of_the_order),
      TEST(an_exact_path_keeps_its_canonical_form_and_a_pattern_has_another),
      TEST(each_fault_is_named), TEST(the_limits_are_as_the_manual_says),
      TEST(a_line_that_can_do_nothing_is_a_warning),
      TEST(the_map_applies_patterns_between_its_other_rules),
      TEST(the_map_knows_which_directories_matter_to_patterns))

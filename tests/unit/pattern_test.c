#include "compiler/automata/compile.h"
#include "compiler/automata/witness.h"
#include "runtime/order/match.h"
#include "tests/support/support.h"

#include <ctype.h>
#include <string.h>

static struct arena arena;

static struct automaton compiled(enum pattern_dialect dialect, const char *pattern)
{
    struct automaton automaton;
    struct pattern_error error;
    struct str text = str_from(pattern);
    if (!compile_patterns(&arena, dialect, &text, 1, &automaton, &error))
        fail_test("%s: %s", pattern, error.cause);
    return automaton;
}

static bool matches(enum pattern_dialect dialect, const char *pattern, const char *word)
{
    struct automaton automaton = compiled(dialect, pattern);
    return automaton_accepts(&automaton, word, strlen(word));
}

static void matches_whole_words_of_bytes(void)
{
    static const struct {
        const char *pattern, *good, *bad;
    } cases[] = {
        {"", "", "a"},
        {"a|b", "b", "ab"},
        {"a", "a", "a\n"},
        {".", "\n", "\xc3\xa9"},
        {"..", "\xc3\xa9", "a"},
        {"[^a]", "\xff", "a"},
        {"\\x23\\x20\\xFf", "# \xff", "#"},
        {"[^\\x00-\\x20]+", "a!", "a b"},
        {"\\.\\*\\\\\\{\\-", ".*\\{-", "a*\\{-"},
        {"[]a]", "]", "["},
        {"[^]a]", "b", "]"},
        {"[a-]", "-", "b"},
        {"[--/]", ".", ","},
        {"[+--]", ",", "."},
        {"[\\.]", "\\", "a"},
        {"[\\\\d]", "d", "1"},
        {"[[.-.][=a=]]", "-", "."},
        {"^a$", "a", "^a$"},
        {"(^a|b)+", "abb", "aba"},
        {"(a$|b)+", "bba", "bab"},
        {"$^", "", "a"},
        {"a(|b)", "a", "b"},
        {"a{,2}", "", "aaa"},
        {"a{2,}", "aaa", "a"},
        {"a{0}b", "b", "ab"},
        {"(a*)*b}]", "aab}]", "aa"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!matches(DIALECT_REGEX, cases[i].pattern, cases[i].good) ||
            matches(DIALECT_REGEX, cases[i].pattern, cases[i].bad))
            fail_test("%s", cases[i].pattern);
}

static void named_classes_are_those_of_the_c_locale(void)
{
    static const struct {
        const char *name;
        int (*holds)(int);
    } classes[] = {{"alnum", isalnum}, {"alpha", isalpha}, {"blank", isblank},
                   {"cntrl", iscntrl}, {"digit", isdigit}, {"graph", isgraph},
                   {"lower", islower}, {"print", isprint}, {"punct", ispunct},
                   {"space", isspace}, {"upper", isupper}, {"xdigit", isxdigit}};
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        struct automaton automaton = compiled(DIALECT_REGEX, textf("[[:%s:]]", classes[i].name));
        for (int byte = 0; byte < 256; byte++)
            assert_int_equal(automaton_accepts(&automaton, &(char){(char)byte}, 1),
                             classes[i].holds(byte) != 0);
    }
}

static void what_matches_nothing_has_no_tables(void)
{
    assert_null(compiled(DIALECT_REGEX, "a^b").next);
}

static void a_star_is_the_only_sign_in_a_name(void)
{
    assert_true(matches(DIALECT_NAME, "LC_*", "LC_"));
    assert_true(matches(DIALECT_NAME, "*_TOKEN*", "GH_TOKEN_2"));
    assert_false(matches(DIALECT_NAME, "LC_*", "lc_all"));
    assert_true(matches(DIALECT_NAME, "a.(*", "a.(x"));
    assert_false(matches(DIALECT_NAME, "a.*", "ab"));
    assert_true(matches(DIALECT_UPPER_NAME, "Lc_*", "LC_ALL"));
}

struct fault {
    const char *text;
    size_t offset;
    const char *cause;
};

static void assert_fault(struct fault fault, bool succeeded, const struct pattern_error *error)
{
    if (succeeded)
        fail_test("%s is accepted", fault.text);
    if (error->offset != fault.offset || !strstr(error->cause, fault.cause) || !error->help ||
        error->offset + error->length > strlen(fault.text))
        fail_test("%s: at %zu: %s", fault.text, error->offset, error->cause);
}

static void a_fault_has_a_place_and_a_cause(void)
{
    const struct fault faults[] = {
        {"*.log", 0, "nothing here to repeat"},
        {"a|+", 2, "nothing here to repeat"},
        {"^*", 1, "nothing here to repeat"},
        {"a(b", 1, "never closed"},
        {"ab)", 2, "closes nothing"},
        {"a[bc", 1, "never closed"},
        {"[a-", 0, "never closed"},
        {"[]", 0, "never closed"},
        {"[z-a]", 1, "range"},
        {"[a-[:digit:]]", 1, "range"},
        {"[a-c-e]", 4, "neither in a range"},
        {"[[:digits:]]", 1, "no such character class"},
        {"[[:digit]", 1, "not well formed"},
        {"[:digit:]+", 0, "inside brackets"},
        {"v\\d+", 1, "no such escape"},
        {"[\\w.]", 1, "no such escape"},
        {"[a-z\\-_]", 4, "does not escape"},
        {"(a)\\1", 3, "back-references"},
        {"\\x2", 0, "two hex digits"},
        {"[\\xg]", 1, "two hex digits"},
        {"a\\", 1, "nothing follows"},
        {"a{x}", 1, "does not start a count"},
        {"a{3,2}", 1, "wrong way round"},
        {"a{32768}", 1, "32767"},
        {"a{99999999999999999999}", 1, "32767"},
        {"(?i)a", 0, "`(?`"},
        {"-f{path}", 2, "placeholder"},
        {repeated("(", 100000), 100, "100 deep"},
        {textf("a%s", repeated("*", 100000)), 102, "100 deep"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct pattern_error error;
        assert_fault(faults[i],
                     parse_pattern(&arena, DIALECT_REGEX, str_from(faults[i].text), &error),
                     &error);
    }
}

static void a_form_splits_into_words(void)
{
    struct form form;
    struct pattern_error error;
    assert_true(compile_form(
        &arena, NULL, WORDS_OF_FORM,
        STR("a{2}\t {path}  --in.x\\x20={READ:/my files} {write} \\{path} ..."), &form, &error));
    const enum word_kind kinds[] = {WORD_PATTERN, WORD_PATH,    WORD_READ,
                                    WORD_WRITE,   WORD_PATTERN, WORD_REST};
    assert_int_equal(form.count, COUNT_OF(kinds));
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        assert_int_equal(form.words[i].kind, kinds[i]);
    assert_true(automaton_accepts(&form.words[0].pattern, "aa", 2));
    assert_null(form.words[1].prefix);
    assert_null(form.words[1].directory);
    assert_string_equal(form.words[2].prefix, "--in.x =");
    assert_string_equal(form.words[2].directory, "/my files");
    assert_true(compile_form(&arena, NULL, WORDS_OF_FORM, STR(""), &form, &error));
    assert_int_equal(form.count, 0);
}

static void a_fault_in_a_form_is_placed_in_the_whole_value(void)
{
    static const struct fault faults[] = {
        {"a b(", 3, "never closed"},           {"a [^ ]+", 2, "never closed"},
        {"a {path:/x", 2, "never closed"},     {"{path:}", 0, "no directory"},
        {"{path}.txt", 6, "nothing may"},      {"(a|b){read}", 0, "literal text"},
        {"a\\x00{read}", 1, "literal"},        {"... a ...", 6, "only one lone"},
        {"a {path:/x/a**}", 12, "whole name"}, {"a {path:/x/!(*)}", 2, "matches nothing"},
        {"{path}....", 9, "nothing may"},      {"a {file}", 2, "count"},
    };
    struct form form;
    struct pattern_error error;
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_fault(
            faults[i],
            compile_form(&arena, NULL, WORDS_OF_FORM, str_from(faults[i].text), &form, &error),
            &error);
    assert_false(compile_form(&arena, NULL, WORDS_OF_OPTION, STR("-n ..."), &form, &error));
    assert_false(compile_form(&arena, NULL, WORDS_OF_OPTION, STR("-f {path}..."), &form, &error));
    assert_false(compile_form(&arena, NULL, WORDS_OF_OPTION, STR(""), &form, &error));
}

static const char *only_in_first(const char *first, const char *second)
{
    struct automaton left = compiled(DIALECT_REGEX, first), right = compiled(DIALECT_REGEX, second);
    struct str witness = STR("(none)");
    assert_int_not_equal(
        find_witness(&arena, (struct demand[]){{&left, true}, {&right, false}}, 2, &witness),
        SEARCH_GAVE_UP);
    return witness.ptr;
}

static void a_witness_is_short_and_readable(void)
{
    assert_string_equal(only_in_first("[0-9]+", "[0-9]{1,3}"), "0000");
    assert_string_equal(only_in_first(".+", "[a-z]+"), "0");
    assert_string_equal(only_in_first("a*", "a+"), "");
    assert_string_equal(only_in_first("(ab)*a", "a(ba)*"), "(none)");
    assert_string_equal(only_in_first(".", "[^\\x00]"), "(none)");
    assert_string_equal(only_in_first("x", "a^"), "x");
}

static void finds_options_that_a_wildcard_admits(void)
{
    assert_string_equal(option_through_wildcard(&arena, NULL, STR(".*\\.txt"), NULL), "-.txt");
    assert_string_equal(option_through_wildcard(&arena, NULL, STR("x|v?[a-z-]+"), NULL), "-a");
    assert_null(option_through_wildcard(&arena, NULL, STR("--name=.*"), NULL));
    assert_null(option_through_wildcard(&arena, NULL, STR("[-]v|[a-z][a-z-]*"), NULL));
    assert_null(option_through_wildcard(&arena, NULL, STR("."), NULL));
    struct automaton denied = compiled(DIALECT_REGEX, "-.*");
    assert_null(option_through_wildcard(&arena, NULL, STR(".*"), &denied));
}

TESTS(TEST(matches_whole_words_of_bytes), TEST(named_classes_are_those_of_the_c_locale),
      TEST(what_matches_nothing_has_no_tables), TEST(a_star_is_the_only_sign_in_a_name),
      TEST(a_fault_has_a_place_and_a_cause), TEST(a_form_splits_into_words),
      TEST(a_fault_in_a_form_is_placed_in_the_whole_value), TEST(a_witness_is_short_and_readable),
      TEST(finds_options_that_a_wildcard_admits))

#include "compiler/automata/compile.h"
#include "compiler/base/buffer.h"
#include "runtime/order/match.h"
#include "tests/support/support.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 1500, WORDS_A_ROUND = 60, MOST_IN_UNION = 3 };

static struct arena arena;
static unsigned seed;

static size_t below(size_t limit)
{
    return (size_t)rand_r(&seed) % limit;
}

/* Anchors stay outside groups, where glibc gets some of them wrong. */
static void random_pattern(struct buffer *out, int depth)
{
    static const char *const atoms[] = {"a",    "b",    "c",     "-",           ".",     "\\.",
                                        "[ab]", "[^a]", "[b-c]", "[[:alpha:]]", "[]a-]", "()"};
    static const char *const repeats[] = {"", "", "", "", "*", "+", "?", "{2}", "{0,2}", "{2,}"};
    for (size_t parts = 1 + below(3); parts; parts--) {
        if (depth < 2 && !below(3)) {
            buffer_byte(out, '(');
            random_pattern(out, depth + 1);
            buffer_byte(out, ')');
        } else {
            buffer_puts(out, atoms[below(COUNT_OF(atoms))]);
        }
        buffer_puts(out, repeats[below(COUNT_OF(repeats))]);
        if (!depth && !below(20))
            buffer_byte(out, "^$"[below(2)]);
        if (parts > 1 && !below(3))
            buffer_byte(out, '|');
    }
}

static struct automaton compiled(const struct str *texts, size_t count)
{
    struct automaton automaton;
    struct pattern_error error;
    if (!compile_patterns(&arena, DIALECT_REGEX, texts, count, &automaton, &error))
        fail_test("%s: %s", texts[error.index].ptr, error.cause);
    return automaton;
}

/* Returns the union of a few random patterns, and writes it as one pattern for libc. */
static struct automaton random_union(const char **whole)
{
    struct str texts[MOST_IN_UNION];
    struct buffer all = {.arena = &arena};
    size_t count = 1 + below(MOST_IN_UNION);
    for (size_t i = 0; i < count; i++) {
        struct buffer one = {.arena = &arena};
        random_pattern(&one, 0);
        texts[i] = buffer_text(&one);
        buffer_printf(&all, "%s%s", i ? "|" : "", texts[i].ptr);
    }
    *whole = arena_printf(&arena, "^(%s)$", buffer_text(&all).ptr);
    return compiled(texts, count);
}

static void agrees_with_regexec(void)
{
    size_t matched = 0;
    for (unsigned round = 0; round < ROUNDS; round++, arena_reset(&arena)) {
        const char *pattern = NULL;
        regex_t expected;
        seed = round;
        struct automaton automaton = random_union(&pattern);
        assert_int_equal(regcomp(&expected, pattern, REG_EXTENDED | REG_NOSUB), 0);
        for (int i = 0; i < WORDS_A_ROUND; i++) {
            char word[8] = "";
            for (size_t length = below(sizeof word); length; length--)
                word[length - 1] = "aaabbc-.]\xe9"[below(10)];
            bool accepted = automaton_accepts(&automaton, word, strlen(word));
            if (accepted != (regexec(&expected, word, 0, NULL, 0) == 0))
                fail_test("%s on \"%s\": %d", pattern, word, accepted);
            matched += accepted;
        }
        regfree(&expected);
    }
    assert_in_range(matched, ROUNDS * WORDS_A_ROUND / 10, ROUNDS * WORDS_A_ROUND * 9 / 10);
}

/* Marks pairs of states that some word tells apart, until no more can be marked. */
static bool states_all_differ(const struct automaton *automaton)
{
    size_t states = automaton->state_count, classes = automaton->class_count;
    size_t marked = 0, before = 0;
    bool *differ = ARENA_NEW(&arena, bool, states *states);
    do {
        before = marked;
        for (size_t pair = 0; pair < states * states; pair++) {
            size_t left = pair / states, right = pair % states;
            bool found = automaton->accepting[left] != automaton->accepting[right];
            for (size_t i = 0; i < classes && !found; i++)
                found = differ[automaton->next[left * classes + i] * states +
                               automaton->next[right * classes + i]];
            marked += found && !differ[pair];
            differ[pair] = found;
        }
    } while (marked != before);
    return marked == states * (states - 1);
}

static bool classes_all_differ(const struct automaton *automaton)
{
    size_t classes = automaton->class_count, equal_pairs = 0;
    for (size_t pair = 0; pair < classes * classes; pair++) {
        bool equal = true;
        for (size_t row = 0; row < automaton->state_count * classes; row += classes)
            equal &= automaton->next[row + pair / classes] == automaton->next[row + pair % classes];
        equal_pairs += equal;
    }
    return equal_pairs == classes;
}

static bool states_are_all_reached(const struct automaton *automaton)
{
    size_t highest = 1;
    for (size_t cell = 0; cell < (highest + 1) * automaton->class_count; cell++)
        highest += automaton->next[cell] == highest + 1;
    return highest + 1 == automaton->state_count;
}

static void is_minimal(void)
{
    for (unsigned round = 0; round < ROUNDS; round++, arena_reset(&arena)) {
        const char *pattern = NULL;
        seed = round;
        struct automaton automaton = random_union(&pattern);
        if (!automaton.next || automaton.state_count > 200)
            continue;
        if (!states_all_differ(&automaton) || !classes_all_differ(&automaton) ||
            !states_are_all_reached(&automaton))
            fail_test("%s is not minimal", pattern);
    }
}

static void equal_patterns_give_equal_tables(void)
{
    struct automaton left = compiled((struct str[]){STR("(ab)*a"), STR("x|y")}, 2);
    struct automaton right = compiled(&STR("[xy]|a(ba)*"), 1);
    assert_int_equal(left.state_count, right.state_count);
    assert_memory_equal(left.classes, right.classes, 256);
    assert_memory_equal(left.next, right.next,
                        sizeof *left.next * left.state_count * left.class_count);
}

static struct str *random_words(const char *before, const char *after, size_t count)
{
    struct str *texts = ARENA_NEW(&arena, struct str, count);
    seed = 1;
    for (size_t i = 0; i < count; i++) {
        char word[8] = "";
        for (size_t length = sizeof word - 1; length; length--)
            word[length - 1] = (char)('a' + below(26));
        texts[i] = str_from(arena_printf(&arena, "%s%s%s", before, word, after));
    }
    return texts;
}

static void unites_long_lists(void)
{
    const struct str *words = random_words("", "", 10000);
    struct automaton exact = compiled(words, 10000);
    for (size_t i = 0; i < 10000; i++) {
        assert_true(automaton_accepts(&exact, words[i].ptr, words[i].len));
        assert_false(automaton_accepts(&exact, words[i].ptr, words[i].len - 1));
    }
    struct automaton inside = compiled(random_words(".*", ".*", 500), 500);
    for (size_t i = 0; i < 1000; i++)
        assert_int_equal(automaton_accepts(&inside, textf("<%s>", words[i].ptr), words[i].len + 2),
                         i < 500);
    arena_reset(&arena);
}

static void refuses_what_would_explode(void)
{
    static const char *const patterns[] = {".*a.{40}", "(a|b)*a(a|b){15}", "((a{999}){999}){999}",
                                           "(a?){32767}", "(a{32767}){3}"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        struct automaton automaton;
        struct pattern_error error;
        assert_false(compile_patterns(&arena, DIALECT_REGEX,
                                      (struct str[]){STR("b"), str_from(patterns[i])}, 2,
                                      &automaton, &error));
        assert_true(error.too_large);
        assert_int_equal(error.index, 1);
    }
    assert_int_equal(compiled(&STR("(a|b)*a(a|b){14}"), 1).state_count, (1 << 15) + 1);
    assert_int_equal(compiled(&STR(".{0,32767}"), 1).state_count, 32769);
    arena_reset(&arena);
}

static void blames_the_union_when_each_pattern_is_small(void)
{
    struct automaton automaton;
    struct pattern_error error;
    const struct str texts[] = {STR("(a{251})*"), STR("(a{257})*"), STR("(a{263})*")};
    assert_false(compile_patterns(&arena, DIALECT_REGEX, texts, 3, &automaton, &error));
    assert_contains(error.cause, "together");
}

TESTS(TEST(agrees_with_regexec), TEST(is_minimal), TEST(equal_patterns_give_equal_tables),
      TEST(unites_long_lists), TEST(refuses_what_would_explode),
      TEST(blames_the_union_when_each_pattern_is_small))

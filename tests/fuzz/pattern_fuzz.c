/* The input is a pattern or a form, and after a newline a second pattern. It is also tried as a
 * path with wildcards, and after a newline a path. */
#include "compiler/automata/compile.h"
#include "compiler/automata/glob_automaton.h"
#include "compiler/automata/witness.h"
#include "runtime/order/match.h"
#include "tests/fuzz/fuzz.h"

/* Larger patterns would spend the whole run in the work limit, which the unit tests cover. */
enum { LARGEST = 60 };

static void check_error(const struct pattern_error *error, struct str text)
{
    REQUIRE(error->cause && error->help && error->offset + error->length <= text.len);
}

static bool is_small(struct arena *arena, struct str text)
{
    struct pattern_error error;
    const struct pattern *tree = parse_pattern(arena, DIALECT_REGEX, text, &error);
    if (!tree)
        check_error(&error, text);
    return tree && tree->size <= LARGEST;
}

static void check_words(struct arena *arena, struct str text)
{
    struct pattern_error error;
    struct written_words words = {0};
    text.len = strnlen(text.ptr, text.len); /* no value of a policy has a NUL */
    if (!split_words(arena, WORDS_OF_FORM, text, &words, &error))
        check_error(&error, text);
    size_t rests = 0;
    for (size_t i = 0; i < words.count; i++) {
        const struct written_word *word = &words.items[i];
        bool is_path = word->kind != WORD_PATTERN && word->kind != WORD_REST;
        REQUIRE(word->text.len && lies_within(word->text, text));
        REQUIRE(word->repeats == (is_path && str_ends_with(word->text, "}...")));
        REQUIRE(!word->glob || (is_path && word->directory && is_glob(str_from(word->glob))));
        rests += word->kind == WORD_REST;
    }
    REQUIRE(rests <= 1);
}

static void check_union(struct arena *arena, const struct str texts[2])
{
    struct pattern_error error;
    struct automaton first, second, both;
    if (!compile_patterns(arena, DIALECT_REGEX, &texts[0], 1, &first, &error) ||
        !compile_patterns(arena, DIALECT_REGEX, &texts[1], 1, &second, &error) ||
        !compile_patterns(arena, DIALECT_REGEX, texts, 2, &both, &error)) {
        REQUIRE(error.too_large);
        return;
    }
    const struct demand demands[] = {{&first, true}, {&second, true}, {&both, true}};
    struct strs examples;
    find_examples(arena, demands, COUNT_OF(demands), 0, &examples);
    for (size_t i = 0; i < examples.count; i++) {
        struct str word = examples.items[i];
        REQUIRE(automaton_accepts(&both, word.ptr, word.len) ==
                (automaton_accepts(&first, word.ptr, word.len) ||
                 automaton_accepts(&second, word.ptr, word.len)));
    }
    const char *option = option_through_wildcard(arena, NULL, texts[0], NULL);
    REQUIRE(!option || (*option == '-' && automaton_accepts(&first, option, strlen(option))));
}

/* Only a `**` lets a match have another number of names than the glob. */
static void check_glob(struct arena *arena, struct str text, struct str path)
{
    struct pattern_error error;
    struct glob glob;
    struct automaton automaton;
    if (!is_glob(text))
        return;
    if (!parse_glob(arena, text, &glob, &error)) {
        check_error(&error, text);
        return;
    }
    REQUIRE(glob.directory.len);
    if (!glob.names.count || text.len > LARGEST / 2 ||
        !compile_glob(arena, NULL, &glob, &automaton) ||
        !automaton_accepts(&automaton, path.ptr, path.len))
        return;
    size_t names = 1;
    for (size_t i = 0; i < path.len; i++)
        names += path.ptr[i] == '/';
    REQUIRE(names == glob.names.count || str_find(text, "**"));
}

static void try_input(struct arena *arena, struct str input)
{
    struct str texts[2];
    str_cut(input, '\n', &texts[0], &texts[1]);
    check_words(arena, input);
    if (!memchr(texts[0].ptr, 0, texts[0].len))
        check_glob(arena, texts[0], texts[1]);
    if (is_small(arena, texts[0]) && is_small(arena, texts[1]))
        check_union(arena, texts);
}

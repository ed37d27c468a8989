/* Patterns that admit more than they seem to. */
#include "compiler/automata/witness.h"
#include "compiler/lint/rules.h"
#include "compiler/syntax/pattern_lexer.h"
#include "compiler/syntax/pattern_words.h"

#include <ctype.h>
#include <string.h>

static bool check_wildcard(struct reading *reading, const struct value *value, struct str pattern)
{
    const char *option = option_through_wildcard(reading->arena, &reading->advice_budget, pattern,
                                                 &reading->policy->automata.deny);
    if (option)
        advise(reading, CODE_ADMITS_OPTIONS,
               place_within(value, (size_t)(pattern.ptr - value->text.ptr), pattern.len),
               "start it with a class that has no `-`, such as `[^-]`, or add `deny = -.*`",
               "this pattern also admits options, such as %s",
               quoted(reading->arena, str_from(option)));
    return option != NULL;
}

/* A word that follows an option is taken for its value; after `--` nothing is an option. */
static void check_words(struct reading *reading, const struct values *values, enum words_use use)
{
    for (size_t i = 0; i < values->count; i++) {
        struct written_words words = {0};
        struct pattern_error error;
        split_words(reading->arena, use, values->items[i].text, &words, &error);
        for (size_t j = 0; j < words.count && !str_is(words.items[j].text, "--"); j++)
            if (words.items[j].kind == WORD_PATTERN &&
                !(j && str_starts_with(words.items[j - 1].text, "-")) &&
                check_wildcard(reading, &values->items[i], words.items[j].text))
                break;
    }
}

static bool ends_options(const struct values *arguments)
{
    for (size_t i = 0; i < arguments->count; i++)
        if (str_equal(arguments->items[i].text, STR("--")))
            return true;
    return false;
}

/* Whether a template hands on a caller's argument where the program may take it for an option. */
static bool exposes_arguments(const struct values *template)
{
    for (size_t i = 0; i < template->count && !str_is(template->items[i].text, "--"); i++)
        if (str_starts_with(template->items[i].text, "{"))
            return true;
    return false;
}

static void check_wildcards(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    if (policy->args.template.count ? !exposes_arguments(&policy->args.template)
                                    : ends_options(&policy->args.fixed))
        return;
    for (size_t i = 0; policy->automata.match.next && i < policy->args.match.count; i++)
        check_wildcard(reading, &policy->args.match.items[i], policy->args.match.items[i].text);
    if (policy->automata.options.count)
        check_words(reading, &policy->args.option, WORDS_OF_OPTION);
    if (policy->automata.forms.count)
        check_words(reading, &policy->args.form, WORDS_OF_FORM);
}

/* Returns the first `.` that was probably meant as a dot, or null. That is one without a repeat, if
 * it comes before a letter or a digit, or if the pattern is otherwise only literal words. */
static const char *find_bare_dot(struct str pattern)
{
    const char *first = NULL;
    bool is_literal = true;
    struct pattern_token token, next;
    next_pattern_token(&pattern, &next);
    while (next.kind != LEXED_NOTHING_MORE && next.kind != LEXED_FAULT) {
        token = next;
        next_pattern_token(&pattern, &next);
        if (!str_is(token.text, "."))
            is_literal &= token.kind != LEXED_SET && token.kind != LEXED_REPEAT;
        else if (next.kind == LEXED_BYTE && isalnum(next.byte))
            return token.text.ptr;
        else if (!first)
            first = token.text.ptr;
    }
    return is_literal ? first : NULL;
}

static void check_dot(struct reading *reading, const struct value *value, struct str pattern)
{
    const char *dot = str_find(pattern, ".") ? find_bare_dot(pattern) : NULL;
    if (dot)
        advise(reading, CODE_BARE_DOT, place_within(value, (size_t)(dot - value->text.ptr), 1),
               "write `\\.` for a dot, or `.{1}` if any byte is meant",
               "this `.` matches any byte, such as `/` or `*`");
}

static bool check_ellipsis(struct reading *reading, const struct value *value, struct str pattern)
{
    if (!str_ends_with(pattern, "...") || str_ends_with(pattern, "\\..."))
        return false;
    size_t length = strlen("..."), end = (size_t)(pattern.ptr - value->text.ptr) + pattern.len;
    advise(reading, CODE_BARE_DOT, place_within(value, end - length, length),
           "only a path repeats; admit these words by `match` and a lone `...`, or write `.{3}`",
           "after a pattern, `...` matches any three bytes");
    return true;
}

static void check_dots(struct reading *reading, const struct values *values, enum words_use use)
{
    for (size_t i = 0; i < values->count; i++) {
        struct written_words words = {0};
        struct pattern_error error;
        if (str_find(values->items[i].text, "."))
            split_words(reading->arena, use, values->items[i].text, &words, &error);
        for (size_t j = 0; j < words.count; j++)
            if (words.items[j].kind == WORD_PATTERN &&
                !check_ellipsis(reading, &values->items[i], words.items[j].text))
                check_dot(reading, &values->items[i], words.items[j].text);
    }
}

void check_patterns(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    check_wildcards(reading);
    for (size_t i = 0; policy->automata.match.next && i < policy->args.match.count; i++)
        check_dot(reading, &policy->args.match.items[i], policy->args.match.items[i].text);
    if (policy->automata.options.count)
        check_dots(reading, &policy->args.option, WORDS_OF_OPTION);
    if (policy->automata.forms.count)
        check_dots(reading, &policy->args.form, WORDS_OF_FORM);
}

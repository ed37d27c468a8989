/* The words of an args.form or an args.option. */
#ifndef POSTERN_SYNTAX_PATTERN_WORDS_H
#define POSTERN_SYNTAX_PATTERN_WORDS_H

#include "compiler/syntax/pattern.h"
#include "runtime/order/order.h"

/* An option differs from a form in that it has at least one word, and no `...` of either kind. */
enum words_use { WORDS_OF_FORM, WORDS_OF_OPTION };

struct written_word {
    enum word_kind kind;
    struct str text; /* the whole word, a slice of the value; a WORD_PATTERN's pattern */
    bool repeats;    /* this and the following are as in `struct word` */
    const char *prefix, *directory, *glob;
};

struct written_words {
    ARRAY_OF(struct written_word);
};

/* Appends the words of `value`, or returns false with `error` filled. It reads no WORD_PATTERN. */
bool split_words(struct arena *arena, enum words_use use, struct str value,
                 struct written_words *words, struct pattern_error *error);

/* Whether a form has a lone `...`. */
bool form_has_rest(const struct form *form);

/* Returns how many of a form's words take a varying number of arguments. */
size_t form_stretches(const struct form *form);

/* Returns how many of the first arguments are there, and belong to the same word, in every call
 * that fits a form. */
size_t placed_words(const struct form *form);

#endif

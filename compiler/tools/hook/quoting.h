/* Words that mean the same bytes to sh, bash, zsh and fish. */
#ifndef POSTERN_HOOK_QUOTING_H
#define POSTERN_HOOK_QUOTING_H

#include "compiler/base/buffer.h"

/* Appends a text with no NUL as one word, in quotes. */
void append_quoted(struct buffer *out, struct str text);

/* Whether a text is one word with no quotes. */
bool is_plain_word(struct str text);

/* Appends words with spaces between, and quotes those that need it. */
void append_words(struct buffer *out, const struct strs *words);

#endif

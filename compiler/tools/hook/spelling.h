/* Text as JavaScript and Rust treat it. */
#ifndef POSTERN_HOOK_SPELLING_H
#define POSTERN_HOOK_SPELLING_H

#include "compiler/base/str.h"

enum language { JAVASCRIPT, RUST };

/* Returns `text` less the white space at its start, or at its end. */
struct str without_leading_space(struct str text, enum language language);
struct str without_trailing_space(struct str text, enum language language);

/* Moves the next word from `rest` to `word`, as JavaScript splits at white space; returns false if
 * there is none. */
bool next_token(struct str *rest, struct str *word);

/* Returns a copy of the whole characters that lie within the first `most` bytes. */
const char *start_of(struct arena *arena, struct str text, size_t most);

/* Returns a copy with each %XX decoded. A NUL follows it. */
struct str percent_decoded(struct arena *arena, struct str text);

#endif

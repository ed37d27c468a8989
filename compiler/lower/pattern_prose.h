/* A pattern's tree in the words of a usage line. */
#ifndef POSTERN_LOWER_PATTERN_PROSE_H
#define POSTERN_LOWER_PATTERN_PROSE_H

#include "compiler/syntax/pattern.h"

struct patterns {
    ARRAY_OF(const struct pattern *);
};

/* Appends the alternatives of a pattern, in the order in which they are written. */
void split_alternatives(struct arena *arena, const struct pattern *pattern,
                        struct patterns *alternatives);

/* Sets `words` to all that a pattern matches, and returns true, if those are few and short. It
 * takes no notice of where a `^` or a `$` stands, so each word has yet to be tried. */
bool list_words(struct arena *arena, const struct pattern *pattern, struct strs *words);

struct prose {
    const char *text; /* such as `--lines=<number>`; null if there is no simple reading */
    bool has_values;  /* it spells out more than the name of an option */
};

struct prose read_pattern(struct arena *arena, const struct pattern *pattern);

/* Returns literal text, quoted where it could be taken for the signs of a usage line. */
const char *shown_literal(struct arena *arena, struct str text);

#endif

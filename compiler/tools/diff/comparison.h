/* Each rule finds what `to` allows and `from` does not. It is asked both ways round, so that one
 * piece of code finds both what was widened and what was narrowed. */
#ifndef POSTERN_DIFF_COMPARISON_H
#define POSTERN_DIFF_COMPARISON_H

#include "compiler/base/buffer.h"
#include "compiler/base/set.h"
#include "compiler/base/shown_word.h"
#include "compiler/syntax/pattern.h"
#include "compiler/tools/diff/diff.h"

struct comparison {
    struct arena *arena;
    const struct policy *from, *to;
    bool is_forward; /* `to` is the new policy */
    struct changes *changes;
};

/* Records a gain. The text must read well after "now" and after "no longer". */
PRINTF_LIKE(3)
void note_gain(const struct comparison *comparison, const char *key, const char *format, ...);

/* Records that a gain cannot be ruled out. */
PRINTF_LIKE(3)
void note_doubt(const struct comparison *comparison, const char *key, const char *format, ...);

struct set set_of_values(struct arena *arena, const struct values *values);

/* Whether each entry of `part` is also in `whole`. */
bool values_within(struct arena *arena, const struct values *part, const struct values *whole);

/* Builds the union of a list's entries; returns false, and no tables, if it is too large. */
bool compile_values(struct arena *arena, enum pattern_dialect dialect, const struct values *values,
                    struct automaton *automaton);

/* Compiles one valid pattern. If it is too large by itself, the result matches everything. */
const struct automaton *automaton_of(struct arena *arena, enum pattern_dialect dialect,
                                     struct str pattern);

/* Notes the entries of receipt.inputs or outputs whose `{1}` may now lead to other files. */
void compare_recorded_arguments(const struct comparison *comparison, const char *key,
                                const struct values *entries);

/* The rules for keys that have their meaning only together. */
void compare_arguments(const struct comparison *comparison);
void compare_variables(const struct comparison *comparison);
void compare_files(const struct comparison *comparison);
void compare_hosts(const struct comparison *comparison);
void compare_program_places(const struct comparison *comparison);

#endif

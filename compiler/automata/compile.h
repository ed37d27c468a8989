/* From the text of patterns to the tables that a launcher walks. */
#ifndef POSTERN_AUTOMATA_COMPILE_H
#define POSTERN_AUTOMATA_COMPILE_H

#include "compiler/automata/budget.h"
#include "compiler/syntax/pattern_words.h"

/* Builds the minimal automaton of what any of the patterns matches, or returns false with `error`
 * filled. Patterns that together match the same words give the same tables; those that match
 * nothing give none. If only their union is too large, the error is laid on the last of them. */
bool compile_patterns(struct arena *arena, enum pattern_dialect dialect, const struct str *texts,
                      size_t count, struct automaton *automaton, struct pattern_error *error);

/* The same, but takes the work from `budget`, and fails if that is then spent. */
bool compile_within(struct arena *arena, struct budget *budget, enum pattern_dialect dialect,
                    const struct str *texts, size_t count, struct automaton *automaton,
                    struct pattern_error *error);

/* Compiles a part of a pattern that has been parsed; returns false if it is too large. */
bool compile_tree(struct arena *arena, struct budget *budget, const struct pattern *tree,
                  struct automaton *automaton);

/* Splits and compiles one args.form or args.option; an error's offset is within `value`. */
bool compile_form(struct arena *arena, struct budget *budget, enum words_use use, struct str value,
                  struct form *form, struct pattern_error *error);

#endif

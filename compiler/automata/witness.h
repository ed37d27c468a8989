/* Questions about automata, each answered with an example. */
#ifndef POSTERN_AUTOMATA_WITNESS_H
#define POSTERN_AUTOMATA_WITNESS_H

#include "compiler/automata/budget.h"
#include "compiler/base/str.h"
#include "runtime/order/order.h"

struct demand {
    const struct automaton *automaton;
    bool accepts; /* whether it must accept the word, or must not */
};

enum search { SEARCH_NONE, SEARCH_FOUND, SEARCH_GAVE_UP };

/* Looks for a shortest word without a NUL that meets every demand, and prefers readable bytes. */
enum search find_witness(struct arena *arena, const struct demand *demands, size_t count,
                         struct str *witness);

/* The same, but takes the work from `budget`. */
enum search find_witness_within(struct arena *arena, struct budget *budget,
                                const struct demand *demands, size_t count, struct str *witness);

/* Among the words that meet the first `binding` demands, finds one for each way in which the other
 * automata can answer; their `accepts` is not read. Shorter words come first. */
enum search find_examples(struct arena *arena, const struct demand *demands, size_t count,
                          size_t binding, struct strs *examples);

/* Returns an option such as "-a" that the pattern matches and `denied` (which may be null) does
 * not, if a `.` or a bracket expression can match the leading `-`. Returns null otherwise, for a
 * pattern that does not compile, and once `budget` is spent. */
const char *option_through_wildcard(struct arena *arena, struct budget *budget, struct str pattern,
                                    const struct automaton *denied);

#endif

/* The calls that a policy admits, as a nondeterministic automaton that reads whole arguments. */
#ifndef POSTERN_DIFF_GRAMMAR_H
#define POSTERN_DIFF_GRAMMAR_H

#include "compiler/tools/diff/paths.h"

/* A call may end at either of these. At PLACE_FREE, allow, match, under and option apply.
 *
 * The low half of a place is one of these or the number of a slot. Within a `...` that is not last,
 * the high half is the slot of the word that follows it, so all forms share the slots of those
 * keys. */
enum { PLACE_DONE, PLACE_FREE, PLACE_FIRST_SLOT };
enum { PLACE_SHIFT = 32 };

/* A place where one argument is expected. */
struct slot {
    enum word_kind kind;
    const struct automaton *pattern; /* of a path, the texts that it can have; null for a literal */
    const struct set *literals; /* if not null, exactly what it admits; `pattern` may lack some */
    struct str prefix;
    const struct path_set *directories; /* of a path, as pseudo paths */
    const struct word *glob;            /* the word itself, if it is a path with a wildcard */
    bool repeats;
    uint64_t next;
    const char *key;
    const struct value *entry; /* of that key */
};

struct places {
    ARRAY_OF(uint64_t);
};

struct grammar {
    const struct policy *policy;
    struct {
        ARRAY_OF(struct slot);
    } slots;
    const struct path_set *under;
    struct places starts;
    struct places entries; /* what can be read at PLACE_FREE, with a slot for each entry */
    struct places unions;  /* the same in as few slots as can be */
    uint64_t longest;      /* of the calls that it admits, or more */
};

struct grammar grammar_of(struct arena *arena, const struct policy *policy);

/* Returns what one word of a form or an option admits. It leads nowhere yet. */
struct slot slot_of_word(struct arena *arena, const struct grammar *grammar,
                         const struct word *word);

/* Whether `whole` has each entry of `part` in allow, allow_extra, match and option. */
bool free_words_within(struct arena *arena, const struct policy *part, const struct policy *whole);

/* Notes where a {read} or {write} word may take effect in `to` that another entry beat in `from`.
 */
void compare_precedence(const struct comparison *comparison, const struct grammar *from,
                        const struct grammar *to);

const struct slot *slot_at(const struct grammar *grammar, uint64_t place);

/* Adds the places to which an argument leads that the slot at this place admits. */
void add_places_after(struct arena *arena, const struct grammar *grammar, uint64_t place,
                      struct places *places);

void sort_distinct(struct places *places);

/* Whether a call may end at one of these places. */
bool can_end(const struct places *places);

/* Returns the slots at these places, with `at_free` standing for PLACE_FREE. */
struct places slots_at(struct arena *arena, const struct places *places,
                       const struct places *at_free);

#endif

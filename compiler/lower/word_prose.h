/* What one argument may be, in the words of a usage line. Nothing is offered that the policy would
 * refuse without a note that says so, and no value is shown that it redacts. */
#ifndef POSTERN_LOWER_WORD_PROSE_H
#define POSTERN_LOWER_WORD_PROSE_H

#include "compiler/automata/budget.h"
#include "compiler/base/buffer.h"
#include "compiler/base/set.h"
#include "compiler/policy/policy.h"
#include "compiler/syntax/pattern_words.h"

struct describing {
    struct arena *arena;
    const struct policy *policy;
    struct budget budget;
    struct automaton not_names; /* what may not be filled into receipt.inputs or outputs */
    bool needs_deny_note;       /* something was offered, of which args.deny refuses a part */
    bool needs_name_note;       /* likewise for `not_names` */
};

/* Alternatives in one line. Start one with its `text.arena`, `separator` and `room`. */
struct listing {
    struct buffer text;
    const char *separator;
    size_t room; /* in bytes: once it has this much, entries are only counted */
    struct set shown;
    size_t left_out;
};

struct describing begin_describing(struct arena *arena, const struct policy *policy);

/* Adds an entry, unless it is null or is there already. */
void list_entry(struct listing *listing, const char *entry);
bool is_full(const struct listing *listing);

/* Each of these returns null if nothing is admitted there. `number` is the argument's, from 1, or 0
 * if it has no fixed place. */
const char *describe_literal(struct describing *work, struct str literal);
const char *describe_word(struct describing *work, const struct written_word *written,
                          const struct word *word, size_t number);

/* Adds the alternatives of an entry of args.match. */
void list_pattern(struct describing *work, struct str pattern, struct listing *listing);

/* Returns the directories of args.under, as in "/srv or /opt". */
const char *describe_under(struct describing *work);

/* Returns what args.deny refuses, or null if that cannot be said exactly and in few words. */
const char *describe_denied(struct describing *work);

#endif

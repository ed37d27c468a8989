/* What the files in admit/ share. */
#ifndef POSTERN_ADMITTING_H
#define POSTERN_ADMITTING_H

#include "runtime/admit/admit.h"
#include "runtime/base/path_set.h"

#define REDACTED "[redacted]"

enum { MOST_MISSED_PATHS = 3 };

/* The furthest argument that something failed to admit, and what was tried there. */
struct miss {
    size_t index;
    const struct word *paths[MOST_MISSED_PATHS];
    size_t path_count;
    bool has_others;   /* words that are no paths, or the end of a form */
    bool is_in_option; /* the argument before it began an option */
};

struct admitting {
    const struct order *order;
    const struct call *call;
    const struct anchors *anchors;
    const struct path_map *covers;
    struct admission *admission;
    struct strings given;   /* the caller's arguments, less the word that names the program */
    size_t typed_before;    /* how many words the caller counts before those */
    struct path_set *under; /* args.under, once it is resolved */
    struct path_set named;  /* each word's directory as written, and its path_set likewise */
    struct resolved_path *resolved; /* for each of `given`, what a word last made of it */
    struct miss miss;
    const char *usage;         /* what ends a refusal */
    bool is_restricted;        /* as is_restricted_caller says */
    bool paths_rewritten;      /* some of `given` are now real paths */
    const struct error *error; /* a directory of the policy could not be named */
};

/* All that goes beyond literal arguments. */
struct pattern_part {
    const struct error *(*read_ssh_command)(struct admitting *work);
    const struct error *(*admit)(struct admitting *work);
    const struct error *(*fill_template)(struct admitting *work);
    bool (*fills_in_secret)(const struct admitting *work, size_t index);
    const struct error *(*confirm_path)(const struct order *order, const char *claimed,
                                        const char *real);
};

struct choice_part {
    /* Takes the first of `given` for the choice. */
    const struct error *(*take)(struct admitting *work);
    /* Checks the program's arguments, once they are composed. */
    const struct error *(*guard)(const struct admitting *work);
};

struct wildcard_part {
    const struct error *(*expand)(struct admitting *work);
};

/* Replaces `given` by the words of the SSH command. The first is left only for a choice to take. */
const struct error *read_ssh_command(struct admitting *work);

const struct error *confirm_ssh_path(const struct order *order, const char *claimed,
                                     const char *real);

/* Returns the entry of exec.choice that a word or its base name is, or null. */
const char *find_choice(const struct order *order, const char *word);

void drop_first_word(struct admitting *work);

/* Admits the arguments by the first form that they fit or, if there are no forms, as `...` would.
 */
const struct error *admit_by_forms(struct admitting *work);

/* Notes that a word did not fit the argument at `index`. Null stands for anything but a path. */
void note_miss(struct admitting *work, size_t index, const struct word *word);

/* Returns the refusal that `miss` calls for. `cause` is the one to give where no path is to blame.
 */
const struct error *refuse_miss(const struct admitting *work, const char *cause);

/* Fills the admission's arguments from args.template. */
const struct error *fill_template(struct admitting *work);

/* Whether args.template would make the caller's argument part of one that is redacted. */
bool fills_in_secret(const struct admitting *work, size_t index);

/* Whether the caller's argument at `index` fits a path word. With `keep` it then takes effect: a
 * {read} or {write} becomes a request, and a path that takes a detour through directories which the
 * policy does not name is replaced by its real form. */
bool path_fits(struct admitting *work, const struct word *word, size_t index, bool keep);

/* Whether a text, as a path, lies within a word's directories and [fs] does not hide it; and
 * whether it also fits the word's pattern, if there is one. */
bool may_list_directory(struct admitting *work, const struct word *word, const char *text);
bool may_show_path(struct admitting *work, const struct word *word, const char *text);

/* Whether one of the paths is the directory, or lies beneath it. */
bool is_over_any(const char *directory, const struct strings *paths);

/* Returns the part of an argument that a word takes for a path, or null if it lacks the prefix. */
const char *path_in_argument(const struct order *order, const struct word *word,
                             const char *argument);

/* Returns what this text does that no path may, as in "be empty"; or null. */
const char *why_not_a_path(const char *text);

/* Whether args.allow or args.allow_extra admits an argument. */
bool admitted_literally(const struct order *order, const char *argument);

/* Returns a word, or REDACTED if receipt.redact matches it. */
const char *redacted(const struct order *order, const char *word);

/* Returns the caller's argument at `index` as it may be shown and recorded. */
const char *shown_argument(const struct admitting *work, size_t index);

/* Returns a text, cut short if it is too long for a message. */
const char *shortened(const char *text);

/* These return the refusal of the caller's argument at `index`, and of its absence. */
const struct error *refuse_argument(const struct admitting *work, size_t index, const char *cause);
const struct error *refuse_absence(const struct admitting *work, size_t index);

void add_argument(struct admission *admission, const char *argument, const char *as_recorded);

#endif

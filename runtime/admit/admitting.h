/* What the files in admit/ share. */
#ifndef POSTERN_ADMITTING_H
#define POSTERN_ADMITTING_H

#include "runtime/admit/admit.h"
#include "runtime/base/path_set.h"

#define REDACTED "[redacted]"

struct admitting {
    const struct order *order;
    const struct call *call;
    const struct anchors *anchors;
    struct admission *admission;
    struct strings given;      /* the caller's arguments */
    struct path_set *under;    /* args.under, once it is resolved */
    bool paths_rewritten;      /* some of `given` are now real paths */
    const struct error *error; /* a directory of the policy could not be named */
};

/* All that goes beyond literal arguments. */
struct pattern_part {
    const struct error *(*read_ssh_command)(struct admitting *work);
    const struct error *(*admit)(struct admitting *work);
    const struct error *(*fill_template)(struct admitting *work);
    bool (*fills_in_secret)(const struct admitting *work, size_t index);
};

/* Replaces `given` by the words of SSH_ORIGINAL_COMMAND. */
const struct error *read_ssh_command(struct admitting *work);

/* Fills the admission's arguments from args.template. */
const struct error *fill_template(struct admitting *work);

/* Whether args.template would make the caller's argument part of one that is redacted. */
bool fills_in_secret(const struct admitting *work, size_t index);

/* Whether the caller's argument at `index` fits a path word. With `keep` it then takes effect: a
 * {read} or {write} becomes a request, and a path that takes a detour through directories which the
 * policy does not name is replaced by its real form. */
bool path_fits(struct admitting *work, const struct word *word, size_t index, bool keep);

/* Whether args.allow or args.allow_extra admits an argument. */
bool admitted_literally(const struct order *order, const char *argument);

/* Returns a word, or REDACTED if receipt.redact matches it. */
const char *redacted(const struct order *order, const char *word);

/* Returns the caller's argument at `index` as it may be shown and recorded. */
const char *shown_argument(const struct admitting *work, size_t index);

/* These return the refusal of the caller's argument at `index`, and of its absence. */
const struct error *refuse_argument(const struct admitting *work, size_t index, const char *cause);
const struct error *refuse_absence(const struct admitting *work, size_t index);

void add_argument(struct admission *admission, const char *argument, const char *as_recorded);

#endif

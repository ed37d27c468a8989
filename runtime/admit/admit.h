/* The first step of a launch: whether the order admits the caller's arguments, and what the
 * program's then are. It changes nothing. */
#ifndef POSTERN_ADMIT_H
#define POSTERN_ADMIT_H

#include "runtime/admit/anchors.h"
#include "runtime/base/path_map.h"

/* A file that a {read} or {write} word asks for. */
struct file_request {
    bool writes;
    const char *label;     /* how messages name it */
    const char *path;      /* real */
    const char *directory; /* the real one that admits it */
    struct strings links;  /* where each link on the way to it lies */
    struct file_request *next;
};

/* An argument that a path word has admitted. */
struct admitted_path {
    size_t index;
    const struct word *word;
    const char *given;            /* absolute */
    const char *real, *directory; /* the second admits the first */
    struct admitted_path *next;
};

struct admission {
    const char *program;         /* exec.program, with the choice put in once that is admitted */
    const char *choice;          /* the order's own string; or null */
    const char *claimed_path;    /* by which an SSH command names the program; or null */
    struct strings arguments;    /* the program's, after argv[0] */
    struct strings recorded;     /* the same, redacted; in a refusal, those that were asked for */
    struct strings given;        /* the caller's, as {1}, {2}... count them */
    struct admitted_path *paths; /* only if receipt.inputs or outputs needs them */
    struct file_request *requests;
    bool has_secret_path; /* a request is redacted, so messages must not show real paths */
};

/* `covers` has what [fs] hides, which no wildcard may list. */
const struct error *admit(const struct order *order, const struct call *call,
                          const struct anchors *anchors, const struct path_map *covers,
                          struct admission *admission);

/* Whether the caller's argument at `index` is redacted. */
bool is_secret_argument(const struct order *order, const struct anchors *anchors,
                        const struct admission *admission, size_t index);

/* Whether args.deny refuses an argument. */
bool is_denied(const struct order *order, const char *argument);

/* Whether the pattern of a path word fits `rest`, which follows its directory in a real path. */
bool fits_glob(const struct automaton *pattern, const char *rest);

/* Returns exec.program with a choice in the place of each {choice}. */
const char *program_for_choice(const char *program, const char *choice);

/* Refuses unless the admission's `claimed_path` leads to the program that was found. */
const struct error *confirm_claimed_path(const struct order *order,
                                         const struct admission *admission, const char *real);

/* Fills `recorded` for a call that is refused before its arguments are looked at. */
void record_unadmitted(const struct order *order, const struct call *call,
                       const struct anchors *anchors, struct admission *admission);

/* Returns the entries of a list that is not empty for a message; past 1,000 bytes it counts them.
 */
const char *list_in_brief(const struct list *list);

#endif

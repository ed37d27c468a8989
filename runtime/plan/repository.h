/* The Git repositories that a directory lies in, found without running Git. */
#ifndef POSTERN_REPOSITORY_H
#define POSTERN_REPOSITORY_H

#include "runtime/base/text.h"

/* An earlier run may have made or changed any of the files that lead to one. So all of them may
 * serve to take access away, but only what is believed may give any. */
struct repository {
    const char *top;            /* of the work tree; real */
    const char *marker;         /* its `.git` */
    struct strings directories; /* the Git directory, and then the common one if there is one */
    bool has_pointer;           /* the marker is no directory, but leads to one */
    bool is_top_believed, are_directories_believed;
    bool is_project;     /* it does not hold the home directory */
    bool is_nested;      /* without its marker, an outer one would be believed in its place */
    const char *foreign; /* a part of it that belongs to another user, or null */
    struct repository *outer;
};

struct plan;

/* Returns the innermost repository of the program's directory, or null. */
const struct repository *find_repositories(const struct plan *plan);

/* Whether two real directories have the same innermost repository, or both have none. */
bool share_repository(const char *one, const char *other);

#endif

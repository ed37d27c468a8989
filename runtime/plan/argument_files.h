/* {1}, {2}... in receipt.inputs and receipt.outputs: the files that a caller chooses for the
 * launcher to hash, with the launcher's rights. */
#ifndef POSTERN_ARGUMENT_FILES_H
#define POSTERN_ARGUMENT_FILES_H

#include "runtime/plan/plan.h"

struct argument_file {
    const char *written; /* the order's own string */
    const char *name;    /* for the receipt */
    const char *path;    /* real as far as the caller or a run could have changed it */
    const char *real;    /* wholly real, for the rules that judge it */
    bool is_secret;      /* no part of `path` may be shown */
    const struct admitted_path
        *admitted; /* null unless the entry is one path argument, and no more */
    struct argument_file *next;
};

enum file_verdict { FILE_RECORDED, FILE_HIDDEN, FILE_NOT_ADMITTED };

struct argument_file_part {
    /* Adds an entry of either key to the plan's `argument_files`, if it has a placeholder.
     * Refuses one that cannot be named. */
    const struct error *(*add)(struct plan *plan, const char *written);
    /* Judges the file itself or, if `rest` is not empty, what has that path beneath it. */
    enum file_verdict (*judge)(const struct plan *plan, const struct argument_file *file,
                               const char *rest);
};

#endif

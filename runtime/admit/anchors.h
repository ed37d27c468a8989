/* Where the paths of a policy start on this host. */
#ifndef POSTERN_ANCHORS_H
#define POSTERN_ANCHORS_H

#include "runtime/base/error.h"
#include "runtime/base/path.h"
#include "runtime/order/call.h"
#include "runtime/order/match.h"

/* Each is absolute, or null. */
struct anchors {
    const char *home;    /* `~`; null if HOME is unset, empty or relative */
    const char *cwd;     /* the caller's directory; null if it has no name */
    const char *workdir; /* exec.workdir */
    const char *scratch; /* {scratch}, which does not exist yet; null without exec.scratch */
};

/* Finds all but `workdir`, which can be refused. */
struct anchors find_anchors(const struct order *order, const struct call *call);

/* Returns the directory in which the caller keeps temporary files, as the caller names it. */
const char *temporary_directory(const struct call *call);

/* Returns a fresh name in that directory's real form. */
const char *name_scratch(const struct call *call);

/* Whether a path is the scratch directory or lies beneath it. */
bool is_in_scratch(const struct anchors *anchors, const char *path);

/* Returns `text` with each {scratch} replaced, if there is a scratch directory. */
const char *expand_scratch(const struct anchors *anchors, const char *text);

/* Returns the directory that the program starts in, or null if it has no name. */
const char *program_directory(const struct anchors *anchors);

/* These make a policy's path absolute. They expand `~` and {scratch}, and start a relative path at
 * the caller's directory or at the program's. */
const struct error *caller_path(const struct anchors *anchors, const char *written,
                                const char **path);
const struct error *program_path(const struct anchors *anchors, const char *written,
                                 const char **path);

#endif

/* The files of a policy as they were when it was added. */
#ifndef POSTERN_LIBRARY_SNAPSHOT_H
#define POSTERN_LIBRARY_SNAPSHOT_H

#include "compiler/base/file_view.h"
#include "compiler/library/compiler/answer.h"

/* Returns a view of the present files, which puts all that it shows in the answer as steps. The
 * file at `path` has been read already, with this content or error. */
const struct file_view *take_snapshot(struct buffer *answer, const char *path, struct str content,
                                      int error);

/* Returns a view that shows what those steps say. Sets `changed` to a path of which two of them say
 * different things, or to null. */
const struct file_view *view_snapshot(struct arena *arena, struct messages steps,
                                      const char **changed);

#endif

/* The host's files, with a working tree put back to one revision of its repository. Links and
 * submodules are followed as they were then. What lies outside the tree is read as it is now. */
#ifndef POSTERN_GIT_REVISION_H
#define POSTERN_GIT_REVISION_H

#include "compiler/base/file_view.h"
#include "compiler/base/set.h"

struct revision {
    struct file_view view; /* first, so that its functions can find the rest */
    struct revision *self; /* a view is constant, but reading it fills the tree */
    struct arena *arena;
    const char *directory; /* as for start_git */
    const char *top, *cwd; /* real paths */
    struct tree_node *root;
    struct {
        ARRAY_OF(struct git_store *);
    } stores;
    struct set read_outside; /* the real paths of files that were read as they are now */
    struct set new_names;    /* once they are needed: where renamed files lie */
    struct strs old_names;   /* by the numbers of `new_names` */
    bool knows_renames;
};

/* Returns the real path of the top of the working tree, or null if there is none. `directory` is as
 * for start_git. */
const char *find_working_tree(struct arena *arena, const char *directory, bool is_quiet);

/* Returns null if the repository has no such revision. */
struct revision *open_revision(struct arena *arena, const char *directory, const char *top,
                               const char *name);
void close_revision(struct revision *revision);

/* Returns where a file lies now or would lie: absolute, with links resolved in all but its last
 * name. Returns null if that cannot be told. */
const char *locate_file(struct arena *arena, const char *path);

/* Returns the path, from the top, that git takes to have been renamed to `location`, or null. */
const char *renamed_from(struct revision *revision, const char *location);

#endif

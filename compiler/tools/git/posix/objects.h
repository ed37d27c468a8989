/* The objects of one repository, all read through one `git cat-file`. No path is ever given to it,
 * so none can be misread. */
#ifndef POSTERN_GIT_OBJECTS_H
#define POSTERN_GIT_OBJECTS_H

#include "compiler/tools/git/posix/process.h"

struct git_store {
    struct git_process process;
    bool is_broken;
};

struct git_object {
    const char *id;     /* in hex */
    struct str content; /* followed by a NUL */
};

/* The modes that a tree gives its entries, less the permissions. */
enum git_mode { GIT_TREE = 0040000, GIT_FILE = 0100000, GIT_LINK = 0120000, GIT_MODULE = 0160000 };

struct git_entry {
    enum git_mode mode;
    struct str name; /* followed by a NUL */
    const char *id;
};

/* Sets `output` to all that `git WORD...` prints, and returns whether it succeeded. */
bool ask_git(struct arena *arena, const char *directory, const char *const *words, bool is_quiet,
             struct str *output);

/* `directory` is as for start_git. A store that cannot be opened is broken, and holds nothing. */
struct git_store *open_store(struct arena *arena, const char *directory);
void close_store(struct git_store *store);

/* Reads the object that an id or a revision names; returns false if there is none. */
bool read_object(struct arena *arena, struct git_store *store, const char *name,
                 struct git_object *object);

/* Takes the first entry off a tree's content; returns false if it has none. */
bool next_entry(struct arena *arena, struct git_object *tree, struct git_entry *entry);

#endif

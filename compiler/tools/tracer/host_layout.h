/* What directories mean to people: which are too wide to grant, and how a policy spells them.
 * Paths are real. */
#ifndef POSTERN_TRACE_HOST_LAYOUT_H
#define POSTERN_TRACE_HOST_LAYOUT_H

#include "compiler/base/set.h"

struct host_layout {
    struct arena *arena;
    const char *start;        /* where the program starts */
    const char *home;         /* or null */
    const char *account_home; /* likewise; what /etc/passwd says, where `home` is $HOME */
    const char *caches;       /* where programs keep theirs, or null */
    char *const *arguments;   /* the program's; ends with a null */
    struct set wide;          /* shared by many programs, or above credentials */
    struct strs credentials;  /* those that exist */
    struct strs start_up;     /* files and directories that shells and the system obey */
};

struct host_layout survey_host(struct arena *arena, const char *start, char *const *arguments);

/* Whether granting this would give away much that is not the program's. */
bool is_wide(const struct host_layout *layout, const char *path);

/* Whether it is one of the directories in which every user keeps temporary files. */
bool is_shared_temporary(const char *path);

/* Whether a path is one of these, or lies beneath one. */
bool lies_in_any(struct strs places, const char *path);

/* Returns the usual files and directories of credentials that lie strictly beneath a path. */
struct strs credentials_beneath(const struct host_layout *layout, const char *path);

/* Returns a sentence on what granting this path gives away, or null if that is nothing special. */
const char *caution_for(const struct host_layout *layout, const char *path, bool writes);

/* Whether one of the program's arguments spells this path out. */
bool is_in_arguments(const struct host_layout *layout, const char *path);

/* Whether a path is part of the host, and not of the job, and so may be missing on the next one. */
bool belongs_to_host(const struct host_layout *layout, const char *path);

/* Returns the path as a policy should write it: relative or with `~` where that carries over. */
const char *spell_path(const struct host_layout *layout, const char *path);

/* Whether programs only try to write this, and go on if they cannot. */
bool is_optional_write(const char *path);

/* The same for reading a file, or connecting to a socket. */
bool is_optional_read(const char *path);

#endif

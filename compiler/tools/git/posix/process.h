/* Running git, with no shell. */
#ifndef POSTERN_GIT_PROCESS_H
#define POSTERN_GIT_PROCESS_H

#include "compiler/base/str.h"

#include <stdio.h>

struct git_process {
    FILE *requests, *answers; /* its standard input and output */
    int64_t id;
};

/* Starts `git WORD...`; the words end with a null. With a `directory` it works on the repository
 * that is there. With none it works on the caller's, which variables such as GIT_DIR may name.
 * Returns false if there can be no process. */
bool start_git(struct arena *arena, const char *directory, const char *const *words, bool is_quiet,
               struct git_process *process);

/* Sends one line; returns false if git has gone. */
bool tell_git(struct git_process *process, const char *line);

/* Waits for it to end; returns whether it succeeded. */
bool finish_git(struct git_process *process);

#endif

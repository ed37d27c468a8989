/* A policy that is written after a run, to a new file or to standard output. */
#ifndef POSTERN_CLI_POLICY_OUTPUT_H
#define POSTERN_CLI_POLICY_OUTPUT_H

#include "compiler/base/str.h"

#include <stdio.h>

struct output {
    const char *path; /* null for standard output */
    FILE *stream;     /* the same, where the program cannot write */
};

/* Before the run, says so if the file exists or could not be made. For "-", sends the program's
 * standard output to standard error. Returns an exit status. */
int prepare_output(struct arena *arena, const char *path, struct output *output);

/* Returns an exit status. If the file cannot be made after all, the text goes to standard error,
 * so that the run is not lost. */
int deliver_output(const struct output *output, struct str text);

#endif

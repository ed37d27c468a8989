/* Splitting a command line as a shell would quote it. */
#ifndef POSTERN_SSH_H
#define POSTERN_SSH_H

#include <stddef.h>

/* Writes the words end to end, each with a NUL, into `out`, which has room for `command` and its
 * NUL. Nothing is expanded. Returns their number, or -1 for an open quote or a final backslash. */
ptrdiff_t split_command(const char *command, char *out);

#endif

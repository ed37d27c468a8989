/* Splitting a command line as a shell would quote it. */
#ifndef POSTERN_SSH_H
#define POSTERN_SSH_H

#include <stddef.h>

/* What becomes of a byte that was quoted. With a backslash before it, a word is a pattern. */
enum quoted_bytes { QUOTED_PLAIN, QUOTED_ESCAPED };

/* Writes the words end to end, each with a NUL, into `out`, which has room for `command` and its
 * NUL, or twice that for escapes. A slash is never escaped, and nothing is expanded. Returns their
 * number, or -1 for an open quote or a final backslash. */
ptrdiff_t split_command(const char *command, enum quoted_bytes quoted, char *out);

#endif

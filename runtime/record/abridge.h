/* Fitting a record into a message of limited length. */
#ifndef POSTERN_ABRIDGE_H
#define POSTERN_ABRIDGE_H

#include "runtime/base/text.h"

/* Appends a JSON object that the runtime wrote, so that `message` has at most `most` bytes. The
 * outcome, the user and the log's head come first, and are always whole. If the rest is too long,
 * the longest values are cut or left out, and a last member, `truncated`, names those. */
void append_abridged(struct text *message, const char *object, size_t most);

#endif

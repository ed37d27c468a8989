/* Values that a learned policy must not hold. */
#ifndef POSTERN_TRACE_LEARN_SECRETS_H
#define POSTERN_TRACE_LEARN_SECRETS_H

#include "compiler/base/str.h"

struct secret {
    const char *name; /* "$API_TOKEN", or "the secret in argument 2" */
    struct str value; /* followed by a NUL */
};

struct secrets {
    ARRAY_OF(struct secret);
};

/* Returns those in this process's environment, and those that these arguments seem to hold. */
struct secrets gather_secrets(struct arena *arena, char *const *arguments);

/* Returns the secret that comes first in `text`, the longest there, and stores where; or null. */
const struct secret *first_secret(const struct secrets *secrets, const char *text, const char **at);

#endif

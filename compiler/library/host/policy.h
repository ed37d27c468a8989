/* What the rest of the library needs of a policy. The caller has turned cancellation off. */
#ifndef POSTERN_LIBRARY_POLICY_H
#define POSTERN_LIBRARY_POLICY_H

#include "compiler/library/host/helper.h"

/* Gives the compiler's answer for a run with this first word, which may be null: an order, or a
 * result. It lasts until the policy changes or `own`, which starts empty, is freed. Returns 0 or an
 * errno value. */
int compile_policy(const struct postern_policy *policy, const char *command, struct bytes *own,
                   struct messages *answer);

/* Gives its answer for a lint, likewise. */
int lint_policy(const struct postern_policy *policy, struct bytes *answer);

/* Turns cancellation off, and returns what to give pthread_setcancelstate afterwards. */
int hold_cancellation(void);

#endif

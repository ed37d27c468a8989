/* Learning a policy into ./L.policy, and running it. */
#ifndef POSTERN_TESTS_LEARNING_H
#define POSTERN_TESTS_LEARNING_H

#include "tests/support/support.h"

/* Learns from a shell line, and returns the policy, which must lint clean. What `learn` says goes
 * to ./said. */
const char *learned_from(const char *command);

struct ran run_learned(void);

#endif

/* The everyday programs, as one table that the tests of launchers, `learn` and `why` all walk. */
#ifndef POSTERN_TESTS_CHORES_H
#define POSTERN_TESTS_CHORES_H

#include "tests/support/everyday.h"

/* Returns the exit code for main. Runs `function` once for each chore on each host for which
 * `is_wanted` says so, under the chore's name, and then the other tests. */
int run_chores(void (*function)(void), bool (*is_wanted)(const struct chore *, enum host),
               const struct test *others, size_t other_count, int argc, char **argv);

/* Returns the chore of the running test, having made what it needs in the test's directory. Skips
 * the test if this machine lacks the program. */
struct chore take_chore(void);

/* The same as run_chores, where each test is assert_chore for one of the group, in the first pass.
 */
int launch_chores(enum chore_group group, const struct test *others, size_t other_count, int argc,
                  char **argv);

#endif

/* Asking `why` about a shell line, and following its advice. */
#ifndef POSTERN_TESTS_ASKING_H
#define POSTERN_TESTS_ASKING_H

#include "tests/support/support.h"

/* The start of a line that runs Python, up to the quote that must end it. */
#define PYTHON "/usr/bin/python3 -I -S -c 'import socket as s; "

#define ON_EACH_ROUTE(test) \
    TEST(test), TEST_ON(HOST_DOCKER, test), TEST_ON(HOST_RHEL_9, test), TEST_ON(HOST_RHEL_8, test)

/* Returns the report on a line under P.policy, which goes on in its [fs] section from line 9. The
 * advice goes into amended.policy. */
const char *report_on(const char *grants, const char *line);

/* The same under the policy that the last round wrote, which becomes P.policy. */
const char *next_round(const char *line);

/* Returns the settings that the last round has added, each with its newline. */
const char *added_lines(void);

/* The line passes under amended.policy. */
void assert_runs(const char *line);

/* The line fails, the report has this part, and under the amended policy the line passes. */
void assert_cured(const char *grants, const char *line, const char *part);

/* The report names a protection, and the amended policy is the old one. `edit` is a sed script
 * that follows the advice. */
void assert_left_to_user(const char *grants, const char *line, const char *part, const char *edit);

#endif

/* What the tests of net.host share. */
#ifndef POSTERN_TESTS_REACHING_H
#define POSTERN_TESTS_REACHING_H

#include "tests/support/brokering.h"
#include "tests/support/network.h"

/* The broker's route, and that of a network namespace. */
#define TEST_ON_BOTH_ROUTES(function) TEST(function), REPEAT_ON(HOST_RHEL_8, function)

/* Starts a policy for tests/programs/reach. It goes on in [net]. */
#define REACHING_GATE FREE_POLICY("reach") "[net]\n"
#define REACHING_CONFINED FREE_POLICY("reach") "[fs]\nread_write = .\n[net]\n"

/* Enters the private network, and makes ./L a confined launcher of `reach` with these lines. */
void make_reaching_launcher(const char *lines);

/* Each line is a step of `reach`, a colon and a space, and its result. These take the steps in one
 * run, of ./L or with no launcher, and assert the results. */
struct ran assert_steps(const char *lines);
void assert_steps_unconfined(const char *lines);

/* Returns one entry of a receipt's list, as field_of gives it. */
const char *connection_entry(const char *host, int port, int count, long sent, long received);
const char *denial_entry(const char *host, const char *port, int count);

/* Returns 0 if the launcher has no relay. */
pid_t relay_of(const struct job *launcher);

long milliseconds_now(void);

#endif

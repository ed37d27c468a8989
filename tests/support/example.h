/* Installs an example on the private server, by the words at its top. */
#ifndef POSTERN_TESTS_EXAMPLE_H
#define POSTERN_TESTS_EXAMPLE_H

#include "tests/support/server.h"

#define OPENSSH_SERVER "/usr/lib/openssh/sftp-server"

/* Runs a test here, in Docker and on RHEL 8: the three ways to confine. */
#ifdef EVERY_HOST
#define EXAMPLE_TEST TEST_ON_EVERY_HOST
#else
#define EXAMPLE_TEST(function) \
    TEST(function), TEST_ON(HOST_DOCKER, function), TEST_ON(HOST_RHEL_8, function)
#endif

/* Skips the later passes, which a built launcher and a user of the test's own make pointless. Then
 * moves to the private server, starts syslog and copies the examples to ./examples. */
void begin_example(void);

/* Runs the commands with `sudo` in them that examples/FILE shows. */
void install_example(const char *file);

/* Returns the last line shown in examples/FILE that starts with `start`. */
const char *shown_in_example(const char *file, const char *start);

/* Skips the test unless all that serve-sftp.policy needs is installed. */
void need_sftp_server(void);

#endif

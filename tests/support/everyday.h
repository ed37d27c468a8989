/* Runs a shell line as each kind of user, confined to a directory of its own. */
#ifndef POSTERN_TESTS_EVERYDAY_H
#define POSTERN_TESTS_EVERYDAY_H

#include "tests/support/support.h"

/* A group that the ordinary user has besides its own, if root runs the tests. */
enum { SUPPLEMENTARY_GROUP = 100 };

struct chore {
    const char *top; /* the start of a policy whose program is `sh -c`, for SHELL_POLICY; or null */
    const char *policy;  /* goes on in [fs]; null for `read_write = .` alone */
    const char *file;    /* of tests/e2e/everyday, copied to the directory; or null */
    const char *prepare; /* a line that runs there first, unconfined; or null */
    const char *line;    /* runs under `sh -e` */
    const char *prints;
    bool refuses_root;
    bool is_slow; /* see choose_host_for_slow_test */
};

/* Asserts that the line succeeds and prints that: for root in the directory `root`, and for an
 * ordinary user in `user`. On HOST_THIS it also runs in `bare` with no launcher, which shows that
 * the line itself is right. */
void assert_chore(struct chore chore);
#define assert_works(...) assert_chore((struct chore){__VA_ARGS__})

/* A slow test runs once: on this host, as the ordinary user. With the name of a host in
 * POSTERN_TEST_HOST, it runs there instead, and as root too. */
void choose_host_for_slow_test(enum host usual);

/* Lists such a test under a name by which `make test-agent-shell` finds it. */
// clang-format off
#define SLOW_TEST(function) {#function " (slow)", function, false, HOST_THIS, false}
// clang-format on

void need_python_module(const char *name);

#endif

/* Runs a shell line as each kind of user, confined to a directory of its own. */
#ifndef POSTERN_TESTS_EVERYDAY_H
#define POSTERN_TESTS_EVERYDAY_H

#include "tests/support/support.h"

/* A group that the ordinary user has besides its own, if root runs the tests. */
enum { SUPPLEMENTARY_GROUP = 100 };

enum chore_group { PLAIN_CHORE, SERVER_CHORE, PRESET_CHORE };

struct chore {
    /* These are for the table in chores.c. */
    const char *name;
    enum chore_group group;
    const char *command, *module, *path; /* on PATH, of Python, a pattern: each exists or is null */
    void (*set_up)(struct chore *);      /* may skip the test, or fill in members; or null */

    const char *top; /* the start of a policy whose program is `sh -c`, for SHELL_POLICY; or null */
    const char *policy;  /* goes on in [fs]; null for `read_write = .` alone */
    const char *file;    /* of tests/e2e/everyday, copied to the directory; or null */
    const char *prepare; /* a line that runs there first, unconfined; or null */
    const char *line;    /* runs under `sh -e` */
    const char *prints;
    const char *check; /* a line that succeeds there afterwards, unconfined; or null */
    bool refuses_root;
    bool is_slow; /* see choose_host_for_slow_test */
};

/* Not `nobody`: a user namespace shows every other user's files as nobody's, so a program that
 * checks owners would pass by accident. */
enum { DAEMON = 1 };

/* Makes the directory, and in it what the line needs. */
void prepare_chore(const struct chore *chore, const char *directory);

/* Returns the line as one word for the shell, to follow `sh -c`. */
const char *chore_word(const struct chore *chore);

/* Asserts that `ran`, a run of the line in that directory, did the chore. */
void assert_chore_done(const struct chore *chore, const char *directory, struct ran ran);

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

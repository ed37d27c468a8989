/* Other hosts, imitated round each command that the test starts. */
#ifndef POSTERN_TESTS_HOST_H
#define POSTERN_TESTS_HOST_H

#include "tests/support/imitation.h"

#include <sys/types.h>

/* The commands that this test starts from now on run on that host. */
void imitate_host(enum host host);

/* Leaves the Landlock version out of the imitation. That takes a tracer, and a process can have
 * only one, so a test of `learn`, `why` or strace on an imitated host needs this. */
void keep_real_landlock(void);
void imitate_landlock_again(void);

/* Gives root's test directories to the user `nobody` (65534), as whom commands run from now on.
 * Does nothing for an ordinary user. */
void become_unprivileged(void);

/* The same for any user, with a supplementary group unless that is 0, and with no cache of compiled
 * runtimes. */
void become_user(uid_t user, gid_t group);

/* Whether the imitated host has this Landlock ABI, and whether it has a seccomp listener to give.
 */
bool host_has_landlock(int version);
bool host_has_listener(void);

/* Skips the test if the real kernel is below this ABI. */
void need_landlock(int version);

/* Whether commands can create a mount namespace and mount in it, or skips the test if not. */
bool has_namespaces(void);
void need_namespaces(void);

/* Skips the test if the imitated host has neither Landlock nor usable namespaces. */
void need_confinement(void);

/* Whether the test has chosen no host, user or network. */
bool is_plain_host(void);

/* Applies the test's choices to a child that is about to exec; false if that fails. */
bool enter_host(void);
void reset_host(void);

#endif

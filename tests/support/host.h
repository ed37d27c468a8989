/* Other hosts, imitated by a seccomp filter round each command that the test starts. */
#ifndef POSTERN_TESTS_HOST_H
#define POSTERN_TESTS_HOST_H

#include <stdbool.h>

enum host {
    HOST_THIS,
    HOST_DOCKER,      /* no namespaces, clone3 or pidfd_getfd; root has few capabilities */
    HOST_UBUNTU,      /* namespaces can be created but not used */
    HOST_NO_LANDLOCK, /* as in RHEL 9.0 */
    HOST_LINUX_4_18   /* no pidfd, clone3, close_range, openat2, seccomp listener or Landlock */
};

/* The commands that this test starts from now on run on that host. */
void imitate_host(enum host host);

/* Gives root's test directories to the user `nobody` (65534), as whom commands run from now on.
 * Does nothing for an ordinary user. */
void become_unprivileged(void);

/* Returns this kernel's Landlock ABI, or 0. */
int landlock_version(void);

/* Skips the test below this ABI. */
void need_landlock(int version);

/* Whether commands can create a mount namespace and mount in it, or skips the test if not. */
bool has_namespaces(void);
void need_namespaces(void);

/* Whether the test has chosen neither a host nor a user. */
bool is_plain_host(void);

/* Applies the test's choices to a child that is about to exec; false if that fails. */
bool enter_host(void);
void reset_host(void);

#endif

/* Makes this host look like another to a process and its descendants. It needs no test library,
 * because tests/programs/imitate uses it too. */
#ifndef POSTERN_TESTS_IMITATION_H
#define POSTERN_TESTS_IMITATION_H

#include <stdbool.h>

enum host {
    HOST_THIS,
    HOST_DEBIAN, /* Landlock 2 */
    HOST_UBUNTU, /* Landlock 4; namespaces can be created but not used */
    HOST_DOCKER, /* Landlock 2; no namespaces, clone3, pidfd_getfd or kcmp; few capabilities */
    HOST_RHEL_9, /* no Landlock */
    HOST_RHEL_8, /* nor a seccomp listener, the new mount API, pidfd, clone3 or openat2 */
    HOST_WSL,    /* Landlock 3; the one seccomp listener is taken */
    HOST_COUNT
};

/* Returns a word such as "rhel9". */
const char *name_of_host(enum host host);

/* Returns this kernel's Landlock ABI, or 0. */
int landlock_version(void);

/* Returns the ABI that an imitation of the host reports, which is never above this kernel's. */
int landlock_version_on(enum host host);

bool has_listener_on(enum host host);

/* Takes away the system calls and the capabilities that the host lacks; false if that fails. */
bool imitate_calls_of(enum host host);

/* Denies the calls that reach another process's memory, as Codex's sandbox does. */
void deny_foreign_memory(void);

/* These lower the Landlock ABI, by the means of version_tracer.h; false if that fails. */
bool lower_landlock_to(int version);
bool imitate_landlock_of(enum host host);

#endif

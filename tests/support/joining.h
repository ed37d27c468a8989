/* Joining a private network. It needs no test library, because the bench uses it too. */
#ifndef POSTERN_TESTS_JOINING_H
#define POSTERN_TESTS_JOINING_H

#include <stdbool.h>
#include <sys/types.h>

/* Moves this process beside a command of in_network, for good; false if that fails. */
bool join_network_of(pid_t resident);

#endif

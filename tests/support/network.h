/* The private network of tests/network, round each command that the test starts. */
#ifndef POSTERN_TESTS_SUPPORT_NETWORK_H
#define POSTERN_TESTS_SUPPORT_NETWORK_H

#include "tests/network/map.h"
#include "tests/support/support.h"

/* The commands that this test starts from now on run in a new private network, with none of the
 * caller's proxies. Skips the test if there can be none. Call it before changing user or host. */
void use_private_network(void);

/* Returns a path by which the test itself reaches a file of the network, such as NETWORK_LOG or
 * "/etc/hosts". */
const char *in_network(const char *path);

/* Returns the lines that the servers have logged since the last call. */
const char *take_arrivals(void);

/* Waits until the servers have logged `text`, and takes the lines so far. */
const char *await_arrival(const char *text);

/* Returns a number that grows with each packet that leaves the command's host, of any protocol. */
long long traffic_so_far(void);

/* For host.c: moves a child that is about to exec into the network, if there is one. */
bool enter_network(void);
bool is_in_network(void);
void reset_network(void);

#endif

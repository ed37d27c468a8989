/* What the tests of the file broker share. */
#ifndef POSTERN_TESTS_BROKERING_H
#define POSTERN_TESTS_BROKERING_H

#include "tests/support/suite.h"

/* This host, and each imitated one that has a seccomp listener. */
#define TEST_ON_BROKER_HOSTS(function)                                                  \
    TEST(function), REPEAT_ON(HOST_DEBIAN, function), REPEAT_ON(HOST_UBUNTU, function), \
        REPEAT_ON(HOST_DOCKER, function), REPEAT_ON(HOST_RHEL_9, function)

/* One host for each thing that can bound the broker: both, Landlock alone, and mounts alone. */
#define TEST_ON_EACH_ROUTE(function) \
    TEST(function), REPEAT_ON(HOST_DOCKER, function), REPEAT_ON(HOST_RHEL_9, function)

/* Lines of an [fs] section that match no file. With the first the broker opens every file, and with
 * the second it makes only the calls that change one. */
#define HIDING_NOTHING "hide = **/*.unrelated\n"
#define KEEPING_NOTHING "read_only = **/*.unrelated\n"

/* Runs a check, and for root once more as an ordinary user. */
void as_each_user(void (*check)(void));

/* Returns the number in the variable POSTERN_TEST_NAME, by which a run by hand can be larger. */
long test_size(const char *name, long fallback);

#endif

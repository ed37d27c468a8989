/* Runs functions of no arguments as cmocka tests, each in a fresh fixture. */
#ifndef POSTERN_TESTS_SUITE_H
#define POSTERN_TESTS_SUITE_H

#include "tests/support/host.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

struct test {
    const char *name;
    void (*function)(void);
    bool through_run; /* make_launcher stands `postern run` in for a built launcher */
    enum host host;
    bool is_repeat; /* of a test that also runs on this host, where it asks the same of postern */
};

// clang-format off
#define TEST(function) {#function, function, false, HOST_THIS, false}

/* Two tests: one on built launchers and one through `postern run`. */
#define LAUNCH_TEST(function) \
    TEST(function), {#function " (run)", function, true, HOST_THIS, false}

/* The same on an imitated host. */
#define LAUNCH_TEST_ON(host, function)               \
    {#function " (" #host ")", function, false, host, false}, \
    {#function " (" #host ", run)", function, true, host, false}

/* On built launchers only: one test on an imitated host, or seven on this host and all of those. */
#define TEST_ON(host, function) {#function " (" #host ")", function, false, host, false}
#define REPEAT_ON(host, function) {#function " (" #host ")", function, false, host, true}
#define TEST_ON_EVERY_HOST(function)                                                    \
    TEST(function), REPEAT_ON(HOST_DEBIAN, function), REPEAT_ON(HOST_UBUNTU, function), \
    REPEAT_ON(HOST_DOCKER, function), REPEAT_ON(HOST_RHEL_9, function),                 \
    REPEAT_ON(HOST_RHEL_8, function), REPEAT_ON(HOST_WSL, function)
// clang-format on

/* Defines main. Its argument, if any, selects tests by a pattern such as '*timeout*'. */
#define TESTS(...) MAIN_FOR_TESTS(false, __VA_ARGS__)

/* The same for tests that all skip the later passes, where the first says so for the rest. */
#define FIRST_PASS_TESTS(...) MAIN_FOR_TESTS(is_pass(LATER_PASSES), __VA_ARGS__)

#define MAIN_FOR_TESTS(only_first, ...)                                                       \
    int main(int argc, char **argv)                                                           \
    {                                                                                         \
        static const struct test tests[] = {__VA_ARGS__};                                     \
        return run_suite(tests, (only_first) ? 1 : sizeof tests / sizeof *tests, argc, argv); \
    }

/* Returns the exit code for main. The current directory must be the top of the source tree. */
int run_suite(const struct test *tests, size_t count, int argc, char **argv);

/* The test that is running. */
const struct test *current_test(void);

/* Ends the test as skipped, and says why. */
_Noreturn void skip_because(const char *reason);

/* Skips the test unless this command is on PATH. */
void need_command(const char *name);
void need_root(void);

/* CI runs all tests, and then repeats them in these passes, which it names in POSTERN_TEST_PASS. */
enum pass { UNPRIVILEGED_PASS = 1, SANITIZED_PASS = 2, LATER_PASSES = 3 };

bool is_pass(enum pass passes);

/* Skips a slow test in the passes that could show nothing new about it. */
void skip_in(enum pass passes);

#endif

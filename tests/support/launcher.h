#ifndef POSTERN_TESTS_LAUNCHER_H
#define POSTERN_TESTS_LAUNCHER_H

#include "tests/support/fixture.h"

/* Writes PATH.policy, formatted as by printf, and makes PATH an executable that launches it: a
 * built launcher or, in the second half of a LAUNCH_TEST, a stand-in that execs `postern run`. The
 * stand-in turns a first argument of --postern-check into `postern check`. */
void make_launcher(const char *path, const char *format, ...) LIKE_PRINTF(2);

/* Starts the policy of a launcher that runs any shell line with the caller's PATH: ./L 'echo hi'.
 */
#define SHELL_POLICY \
    "[exec]\nprogram = sh\n[args]\nfixed = -c\nallow_extra = true\n[env]\npass = PATH\n"

/* The same for a program with free arguments. */
#define FREE_POLICY(program) \
    "[exec]\nprogram = " program "\n[args]\nallow_extra = true\n[env]\npass = PATH\n"

/* Makes ./L a confined launcher for any shell line, or skips the test on a host without Landlock.
 * The policy goes on in its [fs] section. */
#define make_confined_shell(...) \
    (need_confinement(), make_launcher("L", SHELL_POLICY "[fs]\n" __VA_ARGS__))

/* ./L starts this shell line, and the line fails. */
#define assert_line_fails(line) \
    assert_prints(RUN("./L", textf("(%s) >&2 || echo failed", line)), "failed\n")

/* On a terminal, Ctrl-Z stops and `fg` resumes a shell line that the command `start` runs. */
void assert_job_control(const char *start);

#endif

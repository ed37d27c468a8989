/* A program that uses the library: library_host [QUIRK | KEY=VALUE]... [JOB] -- [ARG...]
 * It takes on the quirks and sets the keys, and then does the job; by default one run, whose
 * output, errors and exit code become its own. If the library misbehaves it says so, and exits 100.
 */
#ifndef POSTERN_TESTS_LIBRARY_HOST_H
#define POSTERN_TESTS_LIBRARY_HOST_H

#include "compiler/library/postern.h"

#include <stdbool.h>

struct action {
    const char *name;
    void (*perform)(void);
};

/* Each ends with a null name. */
extern const struct action quirks[], jobs[];

extern struct postern_policy *policy;
extern char **command;

/* Where it reports, since a quirk may close the standard streams. */
extern int output, errors;

#define require(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
_Noreturn void give_up(const char *file, int line, const char *condition);

/* Runs a shell line that must succeed and print just `expected`. */
void require_output(const char *line, const char *expected);

#endif

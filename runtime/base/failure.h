/* Refusing and warning. */
#ifndef POSTERN_FAILURE_H
#define POSTERN_FAILURE_H

#include "runtime/base/text.h"

enum failure_code {
    FAIL_PROGRAM = 3,
    FAIL_ARGUMENT = 4,
    FAIL_START = 5,
    FAIL_GUARANTEE = 6,
    FAIL_LOCKED = 7
};

/* Ends the launch, and never returns. `reason` is one line, fit for a terminal. */
typedef void failure_handler(enum failure_code code, const char *reason);

/* Says who ends the launch in this process; returns who did before. */
failure_handler *on_failure(failure_handler *handler);

/* Ends the launch with this cause. Each %s is escaped. */
FORMAT(2) _Noreturn void fail(enum failure_code code, const char *format, ...);

/* The same, with a cause that another process has already put into words. */
_Noreturn void fail_with(enum failure_code code, const char *reason);

/* Returns `result`, unless it is an error: then fails with "cannot ACTION: ERROR". */
int64_t must(int64_t result, const char *action);

/* The same, failing with "cannot ACTION 'PATH': ERROR". */
int64_t must_on(int64_t result, const char *action, const char *path);

/* Prints "postern: " and one line on standard error. Each %s is escaped. */
FORMAT(1) void say(const char *format, ...);

#endif

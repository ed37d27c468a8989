/* Ending a launch that is being carried out, and warning. Planning never fails so: see error.h. */
#ifndef POSTERN_FAILURE_H
#define POSTERN_FAILURE_H

#include "runtime/base/error.h"

/* Does what must be done before the process ends with the error's code. */
typedef void failure_handler(const struct error *error);

/* Sets the handler; returns the one before. */
failure_handler *on_failure(failure_handler *handler);

_Noreturn void fail_with(const struct error *error);
#define fail(code, ...) fail_with(refusal(code, __VA_ARGS__))

/* Fails unless `error` is null. */
void fail_on(const struct error *error);

/* These return `result`, unless it is an error: then they fail as error_of words it. */
int64_t must(int64_t result, const char *action);
int64_t must_on(int64_t result, const char *action, const char *path);

/* Prints "postern: " and one line on standard error. Each %s is escaped. */
void say_line(const char *const *format);
#define say(...) say_line(FORMAT(__VA_ARGS__))

#endif

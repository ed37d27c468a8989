/* Why a launch is refused, as a value. A step that can refuse returns null, or one of these. */
#ifndef POSTERN_ERROR_H
#define POSTERN_ERROR_H

#include "runtime/base/text.h"

/* Each is also the launcher's exit code. */
enum failure_code {
    FAIL_PROGRAM = 3,
    FAIL_ARGUMENT = 4,
    FAIL_START = 5,
    FAIL_GUARANTEE = 6,
    FAIL_LOCKED = 7,
    FAIL_TIMED_OUT = 124
};

struct error {
    enum failure_code code;
    const char *reason; /* one line, fit for a terminal */
    int signal;         /* that interrupted the launch, and should end the launcher too; or 0 */
};

/* Returns a new error. Each %s is escaped. */
__attribute__((returns_nonnull)) const struct error *new_error(enum failure_code code,
                                                               const char *const *format);
#define refusal(code, ...) new_error(code, FORMAT(__VA_ARGS__))

/* Returns null unless `result` is an error of the platform; then "cannot ACTION 'PATH': ERROR".
 * `path` may be null. */
const struct error *error_of(int64_t result, const char *action, const char *path);

/* Takes a step, and returns from the calling function if it refuses. */
#define TRY(step)                                \
    do {                                         \
        const struct error *step_error = (step); \
        if (step_error)                          \
            return step_error;                   \
    } while (0)

#endif

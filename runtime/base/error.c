#include "runtime/base/error.h"

#include "runtime/base/os.h"

const struct error *new_error(enum failure_code code, const char *const *format)
{
    struct error *error = allocate(sizeof *error);
    *error = (struct error){.code = code, .reason = filled(QUOTE_TERMINAL, format)};
    return error;
}

const struct error *error_of(int64_t result, const char *action, const char *path)
{
    if (result >= 0)
        return NULL;
    if (path)
        action = formatted("%s '%s'", action, path);
    return refusal(FAIL_START, "cannot %s: %s", action, os_error_text(result));
}

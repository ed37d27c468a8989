#include "runtime/base/failure.h"

#include "runtime/base/os.h"

static failure_handler *current_handler;

failure_handler *on_failure(failure_handler *handler)
{
    failure_handler *previous = current_handler;
    current_handler = handler;
    return previous;
}

_Noreturn void fail_with(enum failure_code code, const char *reason)
{
    current_handler(code, reason);
    os_exit(code, 0);
}

_Noreturn void fail(enum failure_code code, const char *format, ...)
{
    struct text reason = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&reason, QUOTE_TERMINAL, format, arguments);
    va_end(arguments);
    fail_with(code, reason.bytes);
}

int64_t must(int64_t result, const char *action)
{
    if (result < 0)
        fail(FAIL_START, "cannot %s: %s", action, os_error_text(result));
    return result;
}

int64_t must_on(int64_t result, const char *action, const char *path)
{
    return result < 0 ? must(result, formatted("%s '%s'", action, path)) : result;
}

void say(const char *format, ...)
{
    struct text line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_append(&line, "postern: ", 9);
    text_vformat(&line, QUOTE_TERMINAL, format, arguments);
    va_end(arguments);
    text_append(&line, "\n", 1);
    os_write(os_inherited(2), line.bytes, line.length);
}

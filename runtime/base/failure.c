#include "runtime/base/failure.h"

#include "runtime/base/os.h"

static failure_handler *current_handler;

failure_handler *on_failure(failure_handler *handler)
{
    failure_handler *previous = current_handler;
    current_handler = handler;
    return previous;
}

_Noreturn void fail_with(const struct error *error)
{
    if (current_handler)
        current_handler(error);
    else
        say("%s", error->reason);
    os_exit(error->code, 0);
}

void fail_on(const struct error *error)
{
    if (error)
        fail_with(error);
}

int64_t must_on(int64_t result, const char *action, const char *path)
{
    if (result < 0)
        fail_with(error_of(result, action, path));
    return result;
}

int64_t must(int64_t result, const char *action)
{
    return must_on(result, action, NULL);
}

void say_line(const char *const *format)
{
    const char *line = formatted("postern: %s\n", filled(QUOTE_TERMINAL, format));
    os_write_stream(os_inherited(2), line, strlen(line));
}

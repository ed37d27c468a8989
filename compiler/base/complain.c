#include "compiler/base/complain.h"

int complain(int status, const char *format, ...)
{
    struct arena arena = {0};
    struct buffer message = {.arena = &arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "postern: %s\n", terminal_safe(&arena, buffer_text(&message)));
    arena_free(&arena);
    return status;
}

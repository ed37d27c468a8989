#include "compiler/base/file_name.h"

#include "compiler/base/buffer.h"

#include <string.h>

const char *file_directory(struct arena *arena, const char *path)
{
    struct str directory = str_between(path, path_name(path));
    while (directory.len > root_length(path) && path_is_separator(directory.ptr[directory.len - 1]))
        directory.len--;
    return directory.len ? str_copy(arena, directory) : ".";
}

const char *file_join(struct arena *arena, const char *directory, const char *path)
{
    if (path_is_absolute(path) || strcmp(directory, ".") == 0)
        return path;
    struct buffer out = {.arena = arena};
    buffer_puts(&out, directory);
    if (*path_name(directory))
        buffer_byte(&out, '/');
    buffer_puts(&out, path);
    return buffer_text(&out).ptr;
}

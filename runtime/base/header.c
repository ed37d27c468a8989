#include "runtime/base/header.h"

#include "runtime/base/path.h"

/* macOS reads this much of a #! line, and Linux half as much. */
enum { SCRIPT_LINE_LIMIT = 512 };

/* Returns the next word of a #! line, or null at its end. */
static const char *next_word(const char **cursor)
{
    while (**cursor == ' ' || **cursor == '\t')
        ++*cursor;
    const char *start = *cursor;
    while (!strchr(" \t\n", **cursor))
        ++*cursor;
    return *cursor > start ? substring(start, (size_t)(*cursor - start)) : NULL;
}

static struct program_header read_script_line(const char *line)
{
    struct program_header header = {.is_script = true, .interpreter = next_word(&line)};
    if (!header.interpreter || strcmp(path_name(header.interpreter), "env") != 0)
        return header;
    const char *first = header.env_program = next_word(&line);
    while (header.env_program && (*header.env_program == '-' || strchr(header.env_program, '=')))
        header.env_program = next_word(&line);
    header.env_only_finds = header.env_program == first && !next_word(&line);
    return header;
}

static struct program_header read_header(const char *path, bool wants_loader)
{
    char start[SCRIPT_LINE_LIMIT + 1] = "";
    os_handle file = os_open(OS_HERE, path, OPEN_READ | OPEN_NO_WAIT);
    if (file < 0)
        return (struct program_header){0};
    os_read_at(file, start, SCRIPT_LINE_LIMIT, 0);
    const char *line = after_prefix(start, "#!");
    struct program_header header =
        line ? read_script_line(line)
             : (struct program_header){.interpreter = wants_loader ? os_loader(file) : NULL};
    os_close(file);
    return header;
}

struct program_header read_program_header(const char *path)
{
    return read_header(path, true);
}

struct program_header read_script_header(const char *path)
{
    return read_header(path, false);
}

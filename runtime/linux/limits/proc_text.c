/* Reading the tables in /proc, in constant memory. */
#include "runtime/linux/limits/memory.h"

int64_t visit_lines(const char *path, line_visitor *visit, void *context)
{
    char piece[4096] = "", line[1024];
    size_t used = 0;
    os_handle file = os_open(OS_HERE, path, OPEN_READ);
    if (file < 0)
        return file;
    int64_t length;
    while ((length = SYS(read, file, piece, sizeof piece)) > 0) {
        for (int64_t i = 0; i < length; i++) {
            if (piece[i] == '\n') {
                line[used] = '\0';
                visit(context, line);
                used = 0;
            } else if (used < sizeof line - 1) {
                line[used++] = piece[i];
            }
        }
    }
    os_close(file);
    return length;
}

const char *field_at(const char *line, int index)
{
    for (;; index--) {
        while (*line == ' ' || *line == '\t')
            line++;
        if (index == 0)
            return line;
        while (*line && *line != ' ' && *line != '\t')
            line++;
    }
}

int64_t number_at(const char *line, int index)
{
    const char *digits = field_at(line, index);
    return larger(read_decimal(&digits), 0);
}

void add_labelled(int64_t *total, const char *line, const char *label)
{
    if (*line == *label && after_prefix(line, label))
        *total += number_at(line, 1) * 1024;
}

#include "compiler/tools/records/line_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY ((size_t)128 * 1024)

static int make_room(struct line_reader *reader)
{
    if (reader->start > 0) {
        reader->end -= reader->start;
        memmove(reader->bytes, reader->bytes + reader->start, reader->end);
        reader->start = 0;
    }
    if (reader->end < reader->capacity)
        return 0;
    if (reader->capacity >= LINE_LIMIT)
        return EFBIG;
    size_t capacity = reader->capacity ? 2 * reader->capacity : FIRST_CAPACITY;
    char *bytes = realloc(reader->bytes, capacity);
    if (!bytes)
        return ENOMEM;
    reader->bytes = bytes;
    reader->capacity = capacity;
    return 0;
}

static bool read_more(struct line_reader *reader)
{
    if (feof(reader->stream) || (reader->error = make_room(reader)))
        return false;
    size_t count =
        fread(reader->bytes + reader->end, 1, reader->capacity - reader->end, reader->stream);
    reader->end += count;
    if (ferror(reader->stream))
        reader->error = errno;
    return count > 0 && !reader->error;
}

static const char *find_newline(const struct line_reader *reader)
{
    size_t length = reader->end - reader->start;
    return length ? memchr(reader->bytes + reader->start, '\n', length) : NULL;
}

bool next_line(struct line_reader *reader, struct str *line)
{
    const char *newline = find_newline(reader);
    while (!newline && read_more(reader))
        newline = find_newline(reader);
    if (reader->error || reader->start == reader->end)
        return false;
    reader->had_newline = newline != NULL;
    *line =
        str_between(reader->bytes + reader->start, newline ? newline : reader->bytes + reader->end);
    reader->start += line->len + reader->had_newline;
    return true;
}

void end_lines(struct line_reader *reader)
{
    free(reader->bytes);
    reader->bytes = NULL;
}

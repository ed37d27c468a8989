#include "compiler/library/host/bytes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int reserve_bytes(struct bytes *bytes, size_t count)
{
    if (bytes->start && count < bytes->capacity - bytes->length)
        return 0;
    size_t capacity = bytes->length + (count > bytes->length ? count : bytes->length) + 1;
    char *start = realloc(bytes->start, capacity);
    if (!start)
        return ENOMEM;
    bytes->start = start;
    bytes->capacity = capacity;
    return 0;
}

int append_bytes(struct bytes *bytes, const void *more, size_t count)
{
    if (reserve_bytes(bytes, count))
        return ENOMEM;
    if (count)
        memcpy(bytes->start + bytes->length, more, count);
    bytes->length += count;
    return 0;
}

int append_message(struct bytes *bytes, enum message_kind kind, const char *const *pieces)
{
    static const char zeros[sizeof(uint64_t)];
    struct message message = {.kind = kind};
    for (const char *const *piece = pieces; *piece; piece++)
        message.length += strlen(*piece);
    if (reserve_bytes(bytes, sizeof message + padded_length(message.length)))
        return ENOMEM;
    append_bytes(bytes, &message, sizeof message);
    for (const char *const *piece = pieces; *piece; piece++)
        append_bytes(bytes, *piece, strlen(*piece));
    return append_bytes(bytes, zeros, padded_length(message.length) - message.length);
}

char *release_bytes(struct bytes *bytes)
{
    char *start = realloc(bytes->start, bytes->length + 1);
    if (!start)
        return NULL;
    start[bytes->length] = '\0';
    *bytes = (struct bytes){0};
    return start;
}

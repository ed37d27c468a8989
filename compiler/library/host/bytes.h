/* Growing bytes from malloc. Zero is empty. A function that returns an int returns 0 or ENOMEM. */
#ifndef POSTERN_LIBRARY_BYTES_H
#define POSTERN_LIBRARY_BYTES_H

#include "compiler/library/wire.h"

struct bytes {
    char *start;
    size_t length, capacity;
};

/* Makes room for `count` more, and a NUL. */
int reserve_bytes(struct bytes *bytes, size_t count);

int append_bytes(struct bytes *bytes, const void *more, size_t count);

/* Appends a message whose text is these strings joined. They end with a null. */
int append_message(struct bytes *bytes, enum message_kind kind, const char *const *pieces);
#define PIECES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Returns the bytes as a string to free, and leaves them empty; or null. */
char *release_bytes(struct bytes *bytes);

static inline struct messages messages_in(const struct bytes *bytes)
{
    return (struct messages){bytes->start, bytes->length};
}

#endif

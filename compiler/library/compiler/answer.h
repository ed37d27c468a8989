/* What the compiler's process sends back, as it is being written. */
#ifndef POSTERN_LIBRARY_ANSWER_H
#define POSTERN_LIBRARY_ANSWER_H

#include "compiler/base/buffer.h"
#include "compiler/library/wire.h"

static inline void answer_with(struct buffer *answer, enum message_kind kind, int number,
                               struct str bytes)
{
    struct message message = {kind, number, bytes.len};
    buffer_append(answer, (struct str){(const char *)&message, sizeof message});
    buffer_append(answer, bytes);
    buffer_repeat(answer, '\0', padded_length(bytes.len) - bytes.len);
}

static inline void answer_text(struct buffer *answer, enum message_kind kind, const char *text)
{
    answer_with(answer, kind, 0, str_from(text));
}

static inline void answer_number(struct buffer *answer, enum message_kind kind, int number)
{
    answer_with(answer, kind, number, STR(""));
}

static inline struct str text_of(const struct message *message)
{
    return (struct str){bytes_of(message), message->length};
}

/* Each answers one kind of request. The first returns 0, or why the file cannot be read. */
int answer_read(struct buffer *answer, const struct message *step, int open_error);
void answer_lint(struct buffer *answer, struct messages steps);
void answer_compile(struct buffer *answer, struct messages steps);

#endif

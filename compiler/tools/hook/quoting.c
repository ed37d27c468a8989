#include "compiler/tools/hook/quoting.h"

#include <string.h>

/* fish reads a backslash within single quotes as an escape, so that stays outside them too. No two
 * quotes ever meet, which zsh with RC_QUOTES would read as a quote. */
void append_quoted(struct buffer *out, struct str text)
{
    bool is_open = false;
    for (size_t i = 0; i < text.len; i++) {
        bool stays_outside = text.ptr[i] == '\'' || text.ptr[i] == '\\';
        if (is_open == stays_outside)
            buffer_byte(out, '\'');
        is_open = !stays_outside;
        if (stays_outside)
            buffer_byte(out, '\\');
        buffer_byte(out, text.ptr[i]);
    }
    buffer_puts(out, is_open ? "'" : text.len ? "" : "''");
}

bool is_plain_word(struct str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!text.ptr[i] ||
            !strchr("abcdefghijklmnopqrstuvwxyz0123456789_/.+:,@-", lower_case(text.ptr[i])))
            return false;
    return text.len > 0;
}

void append_words(struct buffer *out, const struct strs *words)
{
    for (size_t i = 0; i < words->count; i++) {
        buffer_puts(out, i ? " " : "");
        if (is_plain_word(words->items[i]))
            buffer_append(out, words->items[i]);
        else
            append_quoted(out, words->items[i]);
    }
}

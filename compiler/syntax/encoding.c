#include "compiler/syntax/encoding.h"

#include "runtime/base/escape.h"

#include <string.h>

/* Whether eight bytes are all from 1 to 127. */
static bool is_plain_word(const char *bytes)
{
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return !((word | (word - 0x0101010101010101U)) & 0x8080808080808080U);
}

static size_t valid_length(struct str text)
{
    size_t at = 0;
    while (at < text.len) {
        size_t size = sizeof(uint64_t);
        if (text.len - at < size || !is_plain_word(text.ptr + at))
            size = text.ptr[at] ? utf8_sequence(text.ptr + at, text.len - at) : 0;
        if (!size)
            break;
        at += size;
    }
    return at;
}

static const char *wide_encoding(struct str text)
{
    const char *bytes = text.ptr;
    if (text.len < 4)
        return NULL;
    if ((!bytes[0] && !bytes[1] && bytes[3]) || (bytes[0] && !bytes[2] && !bytes[3]))
        return "the file is UTF-32, not UTF-8";
    if (str_starts_with(text, "\xff\xfe") || str_starts_with(text, "\xfe\xff") ||
        (!bytes[0] != !bytes[1] && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3]))
        return "the file is UTF-16, not UTF-8";
    return NULL;
}

bool check_encoding(struct str text, struct syntax_error *error)
{
    size_t length = valid_length(text);
    if (length == text.len)
        return true;
    *error =
        (struct syntax_error){"invalid UTF-8", "save the file as UTF-8", {text.ptr + length, 1}};
    const char *wide = wide_encoding(text);
    if (wide) {
        error->message = wide;
        error->at = (struct str){text.ptr, 0};
    } else if (!text.ptr[length]) {
        error->message = "the file holds a NUL byte";
        error->help = "a policy is text: remove the byte, or check that this is the right file";
    }
    return false;
}

bool check_line_ends(struct str text, struct syntax_error *error)
{
    const char *end = text.ptr + text.len;
    for (const char *at = text.ptr; (at = memchr(at, '\r', (size_t)(end - at)));) {
        struct str first = {at, 1};
        while (at < end && (*at == '\r' || *at == ' ' || *at == '\t'))
            at++;
        if (at < end && *at != '\n') {
            *error = (struct syntax_error){"a carriage return (CR) has no line feed after it",
                                           "save the file with LF or CRLF line ends", first};
            return false;
        }
    }
    return true;
}

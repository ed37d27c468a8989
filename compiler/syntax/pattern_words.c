#include "compiler/syntax/pattern_words.h"

#include "compiler/base/buffer.h"
#include "compiler/syntax/pattern_lexer.h"

#include <string.h>

struct splitter {
    struct arena *arena;
    struct str value;
    struct str rest;
    struct pattern_error *error;
};

static const struct {
    const char *opening;
    enum word_kind kind;
} placeholders[] = {{"{path", WORD_PATH}, {"{read", WORD_READ}, {"{write", WORD_WRITE}};

static bool reject(const struct splitter *splitter, struct str fault, const char *cause,
                   const char *help)
{
    *splitter->error = (struct pattern_error){.offset = (size_t)(fault.ptr - splitter->value.ptr),
                                              .length = fault.len,
                                              .cause = cause,
                                              .help = help};
    return false;
}

/* If `text` starts with a placeholder, returns its kind and leaves `text` at its `:` or `}`. */
static enum word_kind take_placeholder_name(struct str *text)
{
    for (size_t i = 0; i < COUNT_OF(placeholders); i++) {
        size_t length = strlen(placeholders[i].opening);
        if (text->len > length && (text->ptr[length] == ':' || text->ptr[length] == '}') &&
            str_is_any_case((struct str){text->ptr, length}, placeholders[i].opening)) {
            *text = str_skip(*text, length);
            return placeholders[i].kind;
        }
    }
    return WORD_PATTERN;
}

/* A prefix takes the escapes of a pattern; `.` and `+` are common in options, and stay plain. */
static bool read_prefix(const struct splitter *splitter, struct str text, struct written_word *word)
{
    struct buffer prefix = {.arena = splitter->arena};
    while (text.len) {
        struct pattern_token token;
        next_pattern_token(&text, &token);
        if (str_is(token.text, ".") || str_is(token.text, "+"))
            buffer_append(&prefix, token.text);
        else if (token.kind == LEXED_BYTE && token.byte)
            buffer_byte(&prefix, (char)token.byte);
        else
            return reject(splitter, token.text, "only literal text may stand before a path",
                          "write one line for each prefix, or put `\\` before a plain sign");
    }
    word->prefix = prefix.length ? buffer_text(&prefix).ptr : NULL;
    return true;
}

/* `after_name` runs to the end of the value, since a directory may hold spaces. */
static bool read_placeholder(struct splitter *splitter, const char *opening, struct str after_name,
                             struct written_word *word)
{
    struct str directory, after;
    if (!str_cut(after_name, '}', &directory, &after))
        return reject(splitter, (struct str){opening, 1}, "this `{` is never closed", "add a `}`");
    struct str placeholder = str_between(opening, after.ptr);
    if (str_take_prefix(&directory, ":")) {
        directory = str_trim(directory);
        if (!directory.len)
            return reject(splitter, placeholder, "no directory follows the `:`",
                          "name one, as in `{path:/var/log}`, or drop the `:` to use `args.under`");
        word->directory = str_copy(splitter->arena, directory);
    }
    if (after.len && *after.ptr != ' ' && *after.ptr != '\t')
        return reject(splitter, (struct str){after.ptr, 1}, "nothing may follow a path in its word",
                      "remove it, or put a space before the next word");
    splitter->rest = after;
    word->text = str_between(word->text.ptr, after.ptr);
    return read_prefix(splitter, str_between(word->text.ptr, opening), word);
}

/* Finds the kind of the word whose `text` is set. A faulty pattern is left for its parser. */
static bool classify(struct splitter *splitter, struct written_word *word)
{
    struct pattern_token token;
    for (struct str rest = word->text; rest.len;) {
        next_pattern_token(&rest, &token);
        if (token.kind != LEXED_FAULT)
            continue;
        struct str tail = str_between(token.text.ptr, splitter->value.ptr + splitter->value.len);
        word->kind = take_placeholder_name(&tail);
        if (word->kind != WORD_PATTERN)
            return read_placeholder(splitter, token.text.ptr, tail, word);
    }
    word->kind = str_is(word->text, "...") ? WORD_REST : WORD_PATTERN;
    return true;
}

bool split_words(struct arena *arena, enum words_use use, struct str value,
                 struct written_words *words, struct pattern_error *error)
{
    struct splitter splitter = {.arena = arena, .value = value, .rest = value, .error = error};
    if (use == WORDS_OF_OPTION && !str_trim(value).len)
        return reject(&splitter, value, "an option needs at least one word",
                      "write it like `-n [0-9]+`");
    for (struct str text; str_next_word(&splitter.rest, &text);) {
        struct written_word word = {.text = text};
        if (!classify(&splitter, &word))
            return false;
        if (word.kind == WORD_REST && (use == WORDS_OF_OPTION || str_trim(splitter.rest).len))
            return reject(&splitter, text, "`...` may only end a form",
                          "for any three bytes write `.{3}`, and for three dots `\\.\\.\\.`");
        ARRAY_PUSH(arena, words, word);
    }
    return true;
}

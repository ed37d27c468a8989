#include "compiler/syntax/pattern_words.h"

#include "compiler/base/buffer.h"
#include "compiler/syntax/glob.h"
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
    *splitter->error = fault_in_pattern(splitter->value.ptr, fault, cause, help);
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

static bool read_directory(const struct splitter *splitter, struct str text,
                           struct written_word *word)
{
    struct glob glob = {.directory = text};
    if (is_glob(text) && !parse_glob(splitter->arena, text, &glob, splitter->error)) {
        splitter->error->offset += (size_t)(text.ptr - splitter->value.ptr);
        return false;
    }
    /* Without its slash, `C:` would be the current directory of that drive. */
    if (glob.names.count && glob.directory.len == 2 && str_starts_with(str_skip(text, 1), ":/"))
        glob.directory = (struct str){text.ptr, strlen("C:/")};
    word->directory = str_copy(splitter->arena, glob.directory);
    word->glob = glob.names.count ? str_copy(splitter->arena, text) : NULL;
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
        if (!read_directory(splitter, directory, word))
            return false;
    }
    word->repeats = str_take_prefix(&after, "...");
    if (after.len && *after.ptr != ' ' && *after.ptr != '\t')
        return reject(
            splitter, (struct str){after.ptr, 1}, "nothing may follow a path in its word but `...`",
            "put a space before the next word; a pattern goes inside, as in `{path:DIR/*.log}`");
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

/* Checks a word that stretches against those before it. */
static bool may_stretch(const struct splitter *splitter, enum words_use use,
                        const struct written_words *before, const struct written_word *word)
{
    size_t alike = 0;
    for (size_t i = 0; i < before->count; i++)
        alike += word->repeats ? before->items[i].repeats : before->items[i].kind == WORD_REST;
    if (use == WORDS_OF_OPTION)
        return reject(splitter, word->text, "only a form can have `...`",
                      word->repeats
                          ? "remove it: the caller may repeat an option anyway"
                          : "for any three bytes write `.{3}`, and for three dots `\\.\\.\\.`");
    if (!word->repeats && alike > 0)
        return reject(splitter, word->text, "a form can have only one lone `...`",
                      "to repeat a path write `{path}...`, with no space");
    return alike < MOST_REPEATED_WORDS ||
           reject(splitter, word->text, "a form can repeat at most 16 words",
                  "admit some of them by `option` and a lone `...`");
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
        if ((word.repeats || word.kind == WORD_REST) && !may_stretch(&splitter, use, words, &word))
            return false;
        ARRAY_PUSH(arena, words, word);
    }
    return true;
}

bool form_has_rest(const struct form *form)
{
    for (uint32_t i = 0; i < form->count; i++)
        if (form->words[i].kind == WORD_REST)
            return true;
    return false;
}

size_t form_stretches(const struct form *form)
{
    size_t count = 0;
    for (uint32_t i = 0; i < form->count; i++)
        count += word_stretches(&form->words[i]);
    return count;
}

size_t placed_words(const struct form *form)
{
    for (uint32_t i = 0; i < form->count; i++)
        if (word_stretches(&form->words[i]))
            return i + form->words[i].repeats;
    return form->count;
}

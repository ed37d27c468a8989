#include "compiler/syntax/glob.h"

#include "compiler/base/buffer.h"

#include <string.h>

enum { LAST_ASCII = 0x7f };

struct glob_reader {
    struct arena *arena;
    const char *start;
    struct str rest; /* of the current name */
    struct pattern_error *error;
};

static bool is_one_of(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

/* Windows has paths that start `\\?\`. */
static size_t device_prefix_length(struct str path)
{
    return str_starts_with(path, "\\\\?\\") ? strlen("\\\\?\\") : 0;
}

bool is_glob(struct str path)
{
    path = str_skip(path, device_prefix_length(path));
    const char *bracket = str_find(path, "[");
    return str_find(path, "*") || str_find(path, "?") || str_find(path, "!(") ||
           (bracket && str_find(str_skip(path, (size_t)(bracket - path.ptr)), "]"));
}

/* A `]` that comes first is a member. */
size_t brackets_length(struct str text)
{
    size_t first = text.len > 1 && is_one_of(text.ptr[1], "!^") ? 2 : 1;
    for (size_t at = first; at < text.len && text.ptr[at] != '/'; at++)
        if (text.ptr[at] == ']' && at > first)
            return at + 1;
    return 0;
}

/* Lays the fault on the next `length` bytes. */
static bool reject(struct glob_reader *reader, size_t length, const char *cause, const char *help)
{
    *reader->error =
        fault_in_pattern(reader->start, (struct str){reader->rest.ptr, length}, cause, help);
    return false;
}

static bool read_members(struct glob_reader *reader, struct str members, struct piece *piece)
{
    while (members.len) {
        bool is_range = members.len > 2 && members.ptr[1] == '-';
        uint8_t first = (uint8_t)members.ptr[0], last = (uint8_t)members.ptr[is_range ? 2 : 0];
        if (first > LAST_ASCII || last > LAST_ASCII)
            return reject(reader, piece->brackets.len, "brackets can hold only ASCII characters",
                          "write `?`, or give each name a line; a plain bracket is `[[]`");
        if (first > last)
            return reject(reader, piece->brackets.len, "a range in these brackets runs backwards",
                          "put a plain `-` last; a plain bracket is `[[]`");
        for (uint8_t byte = first; byte <= last; byte++)
            if (byte != '/')
                byte_set_add(&piece->members, byte);
        members = str_skip(members, is_range ? 3 : 1);
    }
    return true;
}

static bool read_brackets(struct glob_reader *reader, struct piece *piece)
{
    struct str brackets = {reader->rest.ptr, brackets_length(reader->rest)};
    if (!brackets.len)
        return reject(reader, 1, "this `[` is not closed within its name",
                      "add a `]`, or write `[[]` for a plain one");
    struct str members = {brackets.ptr + 1, brackets.len - 2};
    if (str_find(members, "[:") && str_ends_with(members, ":"))
        return reject(reader, brackets.len, "a path's pattern has no named classes",
                      "write the ranges out, as in `[a-zA-Z0-9]`");
    if (members.len == 1 && is_one_of(members.ptr[0], "*?[]()|")) {
        *piece = (struct piece){.kind = PIECE_BYTE, .byte = (uint8_t)members.ptr[0]};
    } else {
        bool is_negated = is_one_of(members.ptr[0], "!^");
        *piece =
            (struct piece){.kind = is_negated ? PIECE_OTHER : PIECE_AMONG, .brackets = brackets};
        if (!read_members(reader, str_skip(members, is_negated), piece))
            return false;
    }
    reader->rest = str_skip(reader->rest, brackets.len);
    return true;
}

/* Other programs' wildcards would be taken literally, and so would protect nothing. */
static bool check_foreign_syntax(struct glob_reader *reader)
{
    struct str rest = reader->rest;
    if (str_starts_with(rest, "**"))
        return reject(reader, 2, "`**` must be a whole name",
                      "write `*` for any text in one name, or `**/*` for that at any depth");
    if (rest.len > 1 && rest.ptr[0] == '\\' && is_one_of(rest.ptr[1], "*?["))
        return reject(reader, 2, "a backslash escapes nothing in a path",
                      "put a plain `*`, `?` or `[` in brackets, and separate names with `/`");
    if (rest.len > 1 && rest.ptr[1] == '(' && is_one_of(rest.ptr[0], "*?@+!"))
        return reject(reader, 2, "the only group is one `!(...)` at the end of the path",
                      "give each alternative its own line; a plain parenthesis is `[(]`");
    return true;
}

static bool read_piece(struct glob_reader *reader, struct pieces *pieces)
{
    char byte = reader->rest.ptr[0];
    struct piece piece = {.kind = byte == '*'   ? PIECE_STAR
                                  : byte == '?' ? PIECE_OTHER
                                                : PIECE_BYTE,
                          .byte = (uint8_t)byte};
    if (!check_foreign_syntax(reader) || (byte == '[' && !read_brackets(reader, &piece)))
        return false;
    if (byte != '[')
        reader->rest = str_skip(reader->rest, 1);
    ARRAY_PUSH(reader->arena, pieces, piece);
    return true;
}

static bool read_exception(struct glob_reader *reader, struct glob_name *name)
{
    struct pieces exception = {0};
    for (size_t i = 0; i < name->pieces.count; i++)
        ARRAY_PUSH(reader->arena, &exception, name->pieces.items[i]);
    while (reader->rest.len && !is_one_of(reader->rest.ptr[0], "|)"))
        if (!read_piece(reader, &exception))
            return false;
    ARRAY_PUSH(reader->arena, &name->exceptions, exception);
    return true;
}

/* In a shell `*!(a)` matches `a` too, since the star may take it, which nobody means. */
static bool read_exceptions(struct glob_reader *reader, struct glob_name *name, bool is_last)
{
    struct glob_reader opening = *reader;
    for (size_t i = 0; i < name->pieces.count; i++)
        if (name->pieces.items[i].kind == PIECE_STAR)
            return reject(reader, 2, "`!(...)` cannot follow a `*` in the same name",
                          "move the star inside, as in `!(*.md|*.txt)`");
    reader->rest = str_skip(reader->rest, 2);
    do {
        if (!read_exception(reader, name))
            return false;
    } while (str_take_prefix(&reader->rest, "|"));
    if (!is_last || !str_is(reader->rest, ")"))
        return reject(&opening, 2, "this `!(` must be closed at the very end of the path",
                      "write it as in `.env.!(example|sample)`; a plain parenthesis is `[(]`");
    ARRAY_PUSH(reader->arena, &name->pieces, (struct piece){.kind = PIECE_STAR});
    return true;
}

static bool read_name(struct glob_reader *reader, struct glob_name *name, bool is_last)
{
    *name = (struct glob_name){.is_deep = str_is(reader->rest, "**")};
    reader->rest = str_skip(reader->rest, name->is_deep);
    while (reader->rest.len) {
        if (str_starts_with(reader->rest, "!("))
            return read_exceptions(reader, name, is_last);
        if (!read_piece(reader, &name->pieces))
            return false;
    }
    return true;
}

static bool is_literal(const struct glob_name *name)
{
    for (size_t i = 0; i < name->pieces.count; i++)
        if (name->pieces.items[i].kind != PIECE_BYTE)
            return false;
    return true;
}

/* A pattern is matched against real paths, which have no `.`, `..` or empty name. */
static bool add_name(struct glob_reader *reader, struct glob *glob, struct glob_name name)
{
    const char *scratch = str_find(reader->rest, "{scratch}");
    if (str_is(reader->rest, ".."))
        return reject(reader, 2, "`..` cannot follow a wildcard",
                      "a pattern matches names, and never looks for them, so write the path down "
                      "to what is meant");
    if (scratch)
        return reject(reader, reader->rest.len, "`{scratch}` is not expanded beside a wildcard",
                      "start the path with `{scratch}/`");
    if (reader->rest.len && !str_is(reader->rest, "."))
        ARRAY_PUSH(reader->arena, &glob->names, name);
    return true;
}

static void append_literal_name(struct buffer *directory, const struct glob_name *name)
{
    for (size_t i = 0; i < name->pieces.count; i++)
        buffer_byte(directory, (char)name->pieces.items[i].byte);
}

static struct str as_directory(struct buffer *names)
{
    struct str text = buffer_text(names);
    while (text.len > 1 && str_ends_with(text, "/"))
        text.len--;
    return text.len ? str_from(str_copy(names->arena, text)) : STR(".");
}

bool parse_glob(struct arena *arena, struct str path, struct glob *glob,
                struct pattern_error *error)
{
    struct glob_reader reader = {arena, path.ptr, path, error};
    struct buffer directory = {.arena = arena};
    *glob = (struct glob){0};
    if (path.len > GLOB_MAX_LENGTH) {
        reject(&reader, path.len, "this pattern is longer than the limit of 1,024 bytes",
               "shorten it");
        error->too_large = true;
        return false;
    }
    for (bool has_more = true; has_more;) {
        has_more = str_cut(path, '/', &reader.rest, &path);
        struct glob_name name;
        if (!read_name(&(struct glob_reader){arena, reader.start, reader.rest, error}, &name,
                       !path.len))
            return false;
        if (!glob->names.count && is_literal(&name)) {
            append_literal_name(&directory, &name);
            buffer_puts(&directory, has_more ? "/" : "");
        } else if (!add_name(&reader, glob, name)) {
            return false;
        }
    }
    glob->directory = as_directory(&directory);
    return true;
}

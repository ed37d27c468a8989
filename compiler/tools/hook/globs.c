#include "compiler/tools/hook/globs.h"

#include "compiler/tools/hook/spelling.h"
#include "runtime/base/escape.h"

#include <string.h>

enum { MOST_GLOBS = 256, LONGEST_GLOB = 4096, MOST_BRACES = 32 };

/* Returns the comma or brace that ends the alternative at `at`, or null. */
static const char *end_of_alternative(const char *at)
{
    for (int depth = 0; *at; at++) {
        if (depth == 0 && (*at == ',' || *at == '}'))
            return at;
        depth += (*at == '{') - (*at == '}');
    }
    return NULL;
}

static bool expand(struct arena *arena, const char *glob, int depth, struct strs *globs)
{
    const char *open = strchr(glob, '{'), *close = open;
    if (!open) {
        ARRAY_PUSH(arena, globs, str_from(glob));
        return globs->count <= MOST_GLOBS && !strchr(glob, '}');
    }
    while (close && *close != '}')
        close = end_of_alternative(close + 1);
    /* With no comma it is a range, or the braces themselves, or what is between them. */
    if (!close || close == end_of_alternative(open + 1) || depth == MOST_BRACES)
        return false;
    for (const char *at = open, *end; at != close; at = end) {
        end = end_of_alternative(at + 1);
        const char *one = arena_printf(arena, "%.*s%.*s%s", STR_ARG(str_between(glob, open)),
                                       STR_ARG(str_between(at + 1, end)), close + 1);
        if (!expand(arena, one, depth + 1, globs))
            return false;
    }
    return true;
}

bool expand_braces(struct arena *arena, struct str glob, struct strs *globs)
{
    if (glob.len > LONGEST_GLOB || (str_find(glob, "{") && str_find(glob, "\\")))
        return false;
    return expand(arena, str_copy(arena, glob), 0, globs);
}

/* Beyond ASCII, the case of a letter is not known here. */
static bool is_literal(char byte)
{
    return byte >= ' ' && byte < 0x7f && !strchr("*?[]()|!\\", byte);
}

bool may_match_several(struct str glob)
{
    return strcspn(glob.ptr, "*?[(") < glob.len;
}

/* Node.js reads `[.]` and `\.` as a dot, and Gemini may read a backslash as a slash. */
bool may_climb(struct str glob)
{
    for (const char *name = glob.ptr; name < glob.ptr + glob.len; name++) {
        size_t length = strcspn(name, "/"), dots = 0;
        for (size_t i = 0; i < length; i++)
            dots += name[i] == '.';
        if (dots >= 2 && (strspn(name, ".[]-") == length || memchr(name, '\\', length)))
            return true;
        name += length;
    }
    return false;
}

/* Returns the whole names with which a glob starts, each with its slash. */
static struct str literal_directory(struct str glob)
{
    size_t length = 0;
    for (size_t i = 0; i < glob.len && is_literal(glob.ptr[i]); i++)
        if (glob.ptr[i] == '/')
            length = i + 1;
    return (struct str){glob.ptr, length};
}

static bool is_ascii(struct str text)
{
    for (size_t i = 0; i < text.len; i++)
        if ((uint8_t)text.ptr[i] >= 0x80)
            return false;
    return true;
}

static bool may_be_equal(struct str literal, struct str name)
{
    if (!is_ascii(name))
        return true;
    for (size_t i = 0; i < literal.len && i < name.len; i++)
        if (lower_case(literal.ptr[i]) != lower_case(name.ptr[i]))
            return false;
    return literal.len == name.len;
}

bool may_enter(struct str glob, const char *directory)
{
    struct str literals = literal_directory(glob), names = str_from(directory), literal, name;
    while (literals.len && names.len) {
        str_cut(literals, '/', &literal, &literals);
        if (!literal.len || str_is(literal, "."))
            continue;
        str_cut(names, '/', &name, &names);
        if (!may_be_equal(literal, name))
            return false;
    }
    return true;
}

bool may_select(struct str glob, const char *path)
{
    size_t length = 0;
    while (length < glob.len && is_literal(glob.ptr[glob.len - length - 1]) &&
           !strchr("/ ,", glob.ptr[glob.len - length - 1]))
        length++;
    struct str ending = str_skip(glob, glob.len - length);
    /* These start a negation, a comment, and Git's magic. */
    if (!length || strchr("!#:", glob.ptr[0]) || strspn(ending.ptr, ".") == length)
        return true;
    for (struct str names = str_from(path), name; names.len;) {
        str_cut(names, '/', &name, &names);
        if (name.len >= length && may_be_equal(ending, str_skip(name, name.len - length)))
            return true;
    }
    return false;
}

void append_covering_glob(struct buffer *out, const char *path)
{
    bool follows_star = false;
    for (struct str rest = str_from(path); rest.len;) {
        struct str character = {rest.ptr, utf8_sequence(rest.ptr, rest.len)};
        /* The dialects differ in whether `?` is a byte or a character. */
        bool needs_star = character.len != 1 && !without_leading_space(character, JAVASCRIPT).len;
        if (needs_star)
            buffer_puts(out, follows_star ? "" : "*");
        else if (character.len > 1 || (is_literal(*rest.ptr) && !strchr(" ,{}#\"'", *rest.ptr)))
            buffer_append(out, character);
        else
            buffer_byte(out, '?');
        follows_star = needs_star;
        rest = str_skip(rest, character.len ? character.len : 1);
    }
}

/* What a variable's name, or an assignment to one, can look like. */
#include "compiler/policy/lookalikes/signs.h"
#include "compiler/policy/values.h"

/* `name` need not end with a NUL, since it may be the start of an assignment. */
struct lookalike name_lookalike(struct str name)
{
    if (starts_quote(name.ptr))
        return (struct lookalike){LIKE_QUOTATION, name};
    if (starts_variable(name.ptr))
        return lookalike_at(LIKE_VARIABLE, name.ptr);
    for (const char *at = name.ptr; at < name.ptr + name.len; at++) {
        if (is_among(*at, ",;|:"))
            return lookalike_at(LIKE_LIST, at);
        if (is_among(*at, "?[{^+\\") || (at[0] == '.' && at[1] == '*'))
            return lookalike_at(LIKE_WILDCARD, at);
        if (at[0] == '/' && at[1] == '/')
            return (struct lookalike){LIKE_COMMENT, {at, 2}};
    }
    return (struct lookalike){0};
}

static bool has_lower_case(struct str name)
{
    for (size_t i = 0; i < name.len; i++)
        if (islower((unsigned char)name.ptr[i]))
            return true;
    return false;
}

/* Returns the separator before a second `NAME=`, or null. A value that starts with an option or
 * with a setting of its own is a list by nature, as in `OPTS=-Da=1 -Db=2` and `GODEBUG=a=1,b=2`; so
 * there it takes a comma, a space and a name in capitals. */
static const char *find_second_assignment(struct str name, struct str value)
{
    size_t first_item = strcspn(value.ptr, ",; \t");
    bool is_list = value.ptr[0] == '-' || memchr(value.ptr, '=', first_item);
    for (const char *at = value.ptr, *next; (at = strpbrk(at, ",; \t")); at = next) {
        next = at + strspn(at, ",; \t");
        struct str second = {next, identifier_length(next)};
        if (!second.len || next[second.len + strspn(next + second.len, " \t")] != '=')
            continue;
        bool is_spelt_out = at[0] == ',' && is_gap(at[1]), is_capital = !has_lower_case(second);
        if (is_list ? is_spelt_out && is_capital
                    : is_spelt_out || is_capital || has_lower_case(name))
            return at;
    }
    /* A separator after a lone word is left over from a list. */
    return first_item && first_item + 1 == value.len && !is_gap(value.ptr[first_item])
               ? value.ptr + first_item
               : NULL;
}

/* A shell expands its prompts by itself, and the dynamic loader its `$ORIGIN`. */
static const char *find_variable(struct str name, struct str value)
{
    if (name.len == strlen("PS1") && str_starts_with(name, "PS"))
        return NULL;
    for (const char *at = value.ptr; (at = strpbrk(at, "$%")); at++) {
        const char *start = at + 1 + (at[1] == '{');
        if (starts_variable(at) && !str_is((struct str){start, identifier_length(start)}, "ORIGIN"))
            return at;
    }
    return NULL;
}

struct lookalike assignment_lookalike(struct str text)
{
    struct str name = assigned_name(text), value = str_skip(text, name.len + 1);
    const struct lookalike signs[] = {
        name_lookalike(name),
        quotation_lookalike(value),
        lookalike_at(LIKE_LIST, find_second_assignment(name, value)),
        comment_lookalike(value),
        lookalike_at(LIKE_VARIABLE, find_variable(name, value)),
        lookalike_at(LIKE_HOME,
                     str_starts_with(value, "~/") || str_is(value, "~") ? value.ptr : NULL),
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (signs[i].likeness)
            return signs[i];
    return (struct lookalike){0};
}

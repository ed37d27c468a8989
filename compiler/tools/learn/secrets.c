#include "compiler/tools/learn/secrets.h"

#include "compiler/base/buffer.h"
#include "compiler/lint/secret.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

enum { SHORTEST_SECRET = 3, DISTINCT_LENGTH = 8, RANDOM_LENGTH = 16 };

static bool has_telling_name(struct arena *arena, struct str name)
{
    static const char *const words[] = {"TOKEN", "SECRET", "PASS",    "KEY", "CRED",
                                        "AUTH",  "COOKIE", "WEBHOOK", "DSN"};
    const char *text = str_copy(arena, name);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasestr(text, words[i]) && !strcasestr(text, "AUTHOR_"))
            return true;
    return false;
}

/* Whether some stretch of it mixes letters and digits for longer than any word or version does. */
static bool looks_random(struct str value)
{
    size_t length = 0, digits = 0;
    for (size_t i = 0; i < value.len; i++) {
        unsigned char byte = (unsigned char)value.ptr[i];
        bool continues = isalnum(byte) || byte == '-' || byte == '+' || byte == '_';
        length = continues ? length + 1 : 0;
        digits = continues ? digits + (isdigit(byte) != 0) : 0;
        if (length >= RANDOM_LENGTH && digits > 0 && digits < length)
            return true;
    }
    return false;
}

/* Lint must not cry wolf, but a wrong guess here costs only an argument that the caller gives. */
static bool may_be_secret(struct arena *arena, struct str name, struct str value)
{
    bool names_a_file = value.ptr[0] == '/' && access(value.ptr, F_OK) == 0;
    bool is_switch = str_is_any_case(value, "true") || str_is_any_case(value, "false") ||
                     str_is_any_case(value, "yes") || str_is_any_case(value, "off");
    if (value.len < SHORTEST_SECRET || names_a_file || is_switch)
        return false;
    return has_telling_name(arena, name) || (value.ptr[0] != '/' && looks_random(value));
}

static void add_variable(struct arena *arena, struct secrets *secrets, struct str variable)
{
    struct str name, value;
    if (str_cut(variable, '=', &name, &value) && value.len &&
        (looks_secret(variable) || may_be_secret(arena, name, value)))
        ARRAY_PUSH(arena, secrets,
                   (struct secret){arena_printf(arena, "$%.*s", STR_ARG(name)), value});
}

static void add_argument(struct arena *arena, struct secrets *secrets, const char *argument,
                         size_t number)
{
    const char *equals = strchr(argument, '='), *value = NULL, *at = NULL;
    if (first_secret(secrets, argument, &at))
        return;
    if (equals && looks_secret(str_from(argument)))
        value = equals + 1;
    else if (looks_secret(str_from(arena_printf(arena, "=%s", argument))))
        value = argument;
    if (value)
        ARRAY_PUSH(arena, secrets,
                   (struct secret){arena_printf(arena, "the secret in argument %zu", number),
                                   str_from(value)});
}

struct secrets gather_secrets(struct arena *arena, char *const *arguments)
{
    struct secrets secrets = {0};
    for (char **variable = environ; *variable; variable++)
        add_variable(arena, &secrets, str_from(*variable));
    for (size_t i = 0; arguments[i]; i++)
        add_argument(arena, &secrets, arguments[i], i + 1);
    return secrets;
}

/* A short value turns up inside ordinary words, so it counts only where one would end, or after a
 * one-letter option. */
static const char *find_value(const char *text, struct str value)
{
    for (const char *at = text; (at = strstr(at, value.ptr)); at++) {
        bool starts_word =
            at == text || !isalnum((unsigned char)at[-1]) || (at == text + 2 && text[0] == '-');
        if (value.len >= DISTINCT_LENGTH || (starts_word && !isalnum((unsigned char)at[value.len])))
            return at;
    }
    return NULL;
}

const struct secret *first_secret(const struct secrets *secrets, const char *text, const char **at)
{
    const struct secret *first = NULL;
    for (size_t i = 0; i < secrets->count; i++) {
        const struct secret *secret = &secrets->items[i];
        const char *found = find_value(text, secret->value);
        if (found &&
            (!first || found < *at || (found == *at && secret->value.len > first->value.len))) {
            first = secret;
            *at = found;
        }
    }
    return first;
}

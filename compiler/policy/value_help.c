#include "compiler/policy/diagnostic.h"
#include "compiler/policy/host_spelling.h"
#include "compiler/policy/suggest.h"
#include "compiler/policy/values.h"

#include <inttypes.h>
#include <string.h>

static const char *list_words(struct arena *arena, const char *const *words, const char *last)
{
    struct buffer out = {.arena = arena};
    for (size_t i = 0; words[i]; i++)
        buffer_printf(&out, "%s`%s`", !i ? "" : words[i + 1] || last ? ", " : " or ", words[i]);
    if (last)
        buffer_printf(&out, " or %s", last);
    return buffer_text(&out).ptr;
}

const char *describe_kind(struct arena *arena, const struct key *key)
{
    static const char *const descriptions[] = {
        [VALUE_TEXT] = "a name",
        [VALUE_ARGUMENT] = "an argument",
        [VALUE_PATH] = "a path",
        [VALUE_GRANT] = "a path",
        [VALUE_NUMBER] = "a whole number",
        [VALUE_SIZE] = "a size, such as `4096`, `64K`, `512M` or `2G`",
        [VALUE_OCTAL] = "an octal number up to `777`",
        [VALUE_BOOLEAN] = "`true` or `false`",
        [VALUE_DIGEST] = "64 hex digits",
        [VALUE_USER] = "a user's name or `uid:gid`",
        [VALUE_HOST] = "a host, or `host:port`",
        [VALUE_VARIABLE] = "one variable's name",
        [VALUE_VARIABLES] = "one variable's name",
        [VALUE_ASSIGNMENT] = "`KEY=VALUE`",
        [VALUE_PATTERN] = "a pattern",
        [VALUE_PATTERNS] = "one or more patterns",
        [VALUE_FORM] = "a form",
    };
    if (key->words)
        return list_words(arena, key->words, key->kind == VALUE_OUTLET ? "a path" : NULL);
    if (key->kind == VALUE_NUMBER && key->most <= UINT16_MAX)
        return arena_printf(arena, "a whole number from %" PRIu64 " to %" PRIu64, key->least,
                            key->most);
    if (key->kind == VALUE_NUMBER && key->least)
        return arena_printf(arena, "a whole number from %" PRIu64, key->least);
    return descriptions[key->kind];
}

static bool would_read(struct arena *arena, const struct key *key, struct str text)
{
    return read_value(arena, key, &(struct value){.text = text});
}

/* For `30s`, `5 min` and the like. */
static const char *duration_help(struct arena *arena, const struct key *key, struct str text)
{
    static const struct {
        const char *name;
        uint64_t ms;
    } units[] = {{"ms", 1},    {"s", 1000},    {"sec", 1000},
                 {"m", 60000}, {"min", 60000}, {"h", 3600000}};
    struct str digits = {text.ptr, strspn(str_copy(arena, text), "0123456789")};
    uint64_t count = 0;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (str_is_any_case(str_trim(str_skip(text, digits.len)), units[i].name) &&
            str_to_number(digits, 10, &count) && count <= key->most / units[i].ms)
            return arena_printf(arena, "it counts milliseconds: write `%s = %" PRIu64 "`",
                                key->name, count * units[i].ms);
    return "write the milliseconds in digits alone, as in `30000`";
}

static const char *word_help(struct arena *arena, const struct key *key, struct str text)
{
    struct suggestion nearest = {.wanted = text};
    for (const char *const *word = key->words; *word; word++)
        consider(&nearest, *word);
    return nearest.best ? did_you_mean(arena, nearest.best) : NULL;
}

static const char *particular_help(struct arena *arena, const struct key *key, struct str text)
{
    uint64_t number = 0;
    if (key->kind == VALUE_HOST)
        return spell_host(arena, text).help;
    if (key->offset == offsetof(struct policy, net.connect) && str_find(text, ".") &&
        spell_host(arena, text).line)
        return arena_printf(arena, "to reach just that host, write `host = %s`, and no `mode`",
                            spell_host(arena, text).line);
    if (key->kind == VALUE_NUMBER && str_to_number(text, 10, &number) && number > key->most)
        return arena_printf(arena, "the most is %" PRIu64, key->most);
    if (str_ends_with(str_from(key->name), "_ms"))
        return duration_help(arena, key, text);
    if (key->kind == VALUE_USER && str_to_number(text, 10, &number))
        return "give the group too, as in `1000:1000`";
    if (key->kind == VALUE_ASSIGNMENT)
        return "write `set = NAME=value`; to hand on the caller's value, write `pass = NAME`";
    if (key->kind == VALUE_VARIABLES && str_find(text, "="))
        return "give the name alone; `set` takes `KEY=VALUE`";
    if (key_is_list(key) && (str_find(text, " ") || str_find(text, ",")))
        return arena_printf(arena, "give each its own line, as `%s += ...`", key->name);
    if (key->kind == VALUE_VARIABLE && str_find(text, "*"))
        return "name each variable; a wildcard could record a secret";
    return key->words ? word_help(arena, key, text) : NULL;
}

const char *value_help(struct arena *arena, const struct key *key, struct str text)
{
    struct str inside, after;
    if (!text.len)
        return "give it a value, or remove the line";
    if (is_quoted(text, &inside) && would_read(arena, key, inside))
        return "remove the quotes: a policy has no quoting";
    if (str_cut(text, ';', &inside, &after) && would_read(arena, key, str_trim(inside)) &&
        !(key->kind == VALUE_HOST && str_find(after, ".")))
        return "a comment starts with `#`, not `;`";
    if (text.ptr[0] == '$' && key->kind != VALUE_HOST && would_read(arena, key, str_skip(text, 1)))
        return "remove the `$`";
    const char *help = particular_help(arena, key, text);
    return help ? help : arena_printf(arena, "see `postern explain %s`", key_dotted(arena, key));
}

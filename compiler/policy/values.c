#include "compiler/policy/values.h"

#include "compiler/base/buffer.h"
#include "compiler/policy/host_spelling.h"
#include "runtime/base/sha256.h"

#include <string.h>

enum { UNIT_BITS = 10, PERMISSION_BITS = 0777 };

static const char size_units[] = "KMGT";

/* Returns the index of `text` in `words`, or that of their closing null. */
static size_t word_index(const char *const *words, struct str text)
{
    size_t index = 0;
    while (words[index] && !str_is_any_case(text, words[index]))
        index++;
    return index;
}

static bool has_any(struct str text, const char *bytes)
{
    for (size_t i = 0; i < text.len; i++)
        if (strchr(bytes, text.ptr[i]))
            return true;
    return false;
}

static void spell_number(struct arena *arena, struct value *value, uint64_t number, char unit)
{
    struct buffer out = {.arena = arena};
    buffer_number(&out, number);
    if (unit)
        buffer_byte(&out, unit);
    value->text = buffer_text(&out);
}

static bool in_range(const struct key *key, uint64_t number)
{
    return number >= key->least && number <= key->most;
}

static bool read_number(struct arena *arena, const struct key *key, struct value *value)
{
    struct str digits = value->text;
    str_take_prefix(&digits, "+");
    if (!str_to_number(digits, 10, &value->number) || !in_range(key, value->number))
        return false;
    spell_number(arena, value, value->number, 0);
    return true;
}

/* Takes K, KB and KiB alike, in any case. */
static bool read_unit(struct str unit, unsigned *shift)
{
    for (unsigned i = 0; unit.len && size_units[i]; i++)
        if (lower_case(unit.ptr[0]) == lower_case(size_units[i])) {
            *shift = (i + 1) * UNIT_BITS;
            unit = str_skip(unit, str_is_any_case(str_skip(unit, 1), "ib") ? 2 : 1);
            break;
        }
    return !unit.len || str_is_any_case(unit, "b");
}

static bool read_size(struct arena *arena, const struct key *key, struct value *value)
{
    struct str digits = {value->text.ptr, 0};
    while (digits.len < value->text.len && digits.ptr[digits.len] >= '0' &&
           digits.ptr[digits.len] <= '9')
        digits.len++;
    unsigned shift = 0;
    uint64_t number = 0;
    if (!str_to_number(digits, 10, &number) ||
        !read_unit(str_trim(str_skip(value->text, digits.len)), &shift) ||
        number > key->most >> shift || !in_range(key, number << shift))
        return false;
    value->number = number <<= shift;
    char unit = 0;
    for (size_t i = 0; size_units[i] && number && number % (1U << UNIT_BITS) == 0; i++) {
        number >>= UNIT_BITS;
        unit = size_units[i];
    }
    spell_number(arena, value, number, unit);
    return true;
}

static bool read_octal(struct arena *arena, struct value *value)
{
    struct str digits = value->text;
    str_take_prefix(&digits, "0o");
    if (!str_to_number(digits, 8, &value->number) || value->number > PERMISSION_BITS)
        return false;
    value->text = str_from(arena_printf(arena, "%03o", (unsigned)value->number));
    return true;
}

static bool read_boolean(struct value *value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "0", "1", "off", "on", NULL};
    size_t index = word_index(words, value->text);
    if (!words[index])
        return false;
    value->number = index % 2;
    value->text = str_from(words[index % 2]);
    return true;
}

static bool read_word(const struct key *key, struct value *value)
{
    size_t index = word_index(key->words, value->text);
    if (!key->words[index])
        return false;
    value->number = index;
    value->text = str_from(key->words[index]);
    return true;
}

/* Where `true` and `false` are among the words, they have all their spellings. */
static bool read_boolean_word(const struct key *key, struct value *value)
{
    struct value spelt = *value;
    if (!read_boolean(&spelt) || !read_word(key, &spelt))
        return false;
    *value = spelt;
    return true;
}

static bool read_digest(struct arena *arena, struct value *value)
{
    char *digits = str_copy(arena, value->text);
    for (char *at = digits; *at; at++)
        *at = lower_case(*at);
    if (value->text.len != SHA256_DIGITS || digits[strspn(digits, "0123456789abcdef")])
        return false;
    value->text.ptr = digits;
    return true;
}

static bool is_id(struct str text)
{
    uint64_t id = 0;
    return str_to_number(text, 10, &id) && id < UINT32_MAX;
}

/* A lone number would leave the group to chance. */
static bool is_user(struct str text)
{
    struct str user, group;
    uint64_t number = 0;
    if (str_cut(text, ':', &user, &group))
        return is_id(user) && is_id(group);
    return text.len && !str_to_number(text, 10, &number) && !has_any(text, " \t\n,/\"'");
}

/* `remove = A, B` or `remove = $A` would otherwise remove nothing, and say nothing. */
static bool is_variable(struct str name)
{
    return name.len && !has_any(name, " \t\n,;=$\"'");
}

static bool is_assignment(struct str text)
{
    struct str name = assigned_name(text);
    return name.len && name.len < text.len && !has_any(name, " \t\n$\"'");
}

static bool is_of_kind(const struct key *key, struct str text)
{
    switch (key->kind) {
    case VALUE_ARGUMENT:
    case VALUE_FORM:
        return true;
    case VALUE_GRANT:
        return granted_path(text).len > 0;
    case VALUE_USER:
        return is_user(text);
    case VALUE_VARIABLE:
        return is_variable(text) && !has_any(text, "*");
    case VALUE_VARIABLES:
        return is_variable(text);
    case VALUE_ASSIGNMENT:
        return is_assignment(text);
    default:
        return text.len > 0;
    }
}

bool read_value(struct arena *arena, const struct key *key, struct value *value)
{
    switch (key->kind) {
    case VALUE_NUMBER:
        return read_number(arena, key, value);
    case VALUE_SIZE:
        return read_size(arena, key, value);
    case VALUE_OCTAL:
        return read_octal(arena, value);
    case VALUE_BOOLEAN:
        return read_boolean(value);
    case VALUE_WORD:
        return read_word(key, value) || read_boolean_word(key, value);
    case VALUE_DIGEST:
        return read_digest(arena, value);
    case VALUE_HOST:
        value->text = str_from(spell_host(arena, value->text).line);
        return value->text.ptr != NULL;
    case VALUE_OUTLET:
        if (read_word(key, value))
            return true;
        value->number = RECEIPT_FILE;
        break;
    default:
        break;
    }
    value->text.ptr = str_copy(arena, value->text);
    return is_of_kind(key, value->text);
}

struct value normal_value(const struct key *key, const char *text)
{
    struct value value = {.text = str_from(text)};
    if (key->kind == VALUE_BOOLEAN)
        value.number = *text == 't';
    else if (key->kind == VALUE_WORD)
        value.number = word_index(key->words, value.text);
    else if (key->kind == VALUE_NUMBER)
        str_to_number(value.text, 10, &value.number);
    return value;
}

bool key_takes_paths(const struct key *key)
{
    return key->kind == VALUE_PATH || key->kind == VALUE_GRANT || key->kind == VALUE_OUTLET;
}

struct str granted_path(struct str grant)
{
    str_take_prefix(&grant, "-");
    return grant;
}

struct glob glob_of(struct arena *arena, const struct path_pattern *pattern)
{
    struct glob glob;
    struct pattern_error error;
    parse_glob(arena, granted_path(str_from(pattern->written)), &glob, &error);
    return glob;
}

size_t launch_place_length(struct str path)
{
    struct str first, rest;
    str_cut(path, '/', &first, &rest);
    bool is_variable = str_starts_with(first, "{env:") && str_ends_with(first, "}");
    return is_variable || str_is(first, "{git}") || str_is(first, "{repository}") ? first.len : 0;
}

struct str assigned_name(struct str assignment)
{
    struct str name, rest;
    str_cut(assignment, '=', &name, &rest);
    return name;
}

bool is_quoted(struct str text, struct str *inside)
{
    static const char pairs[][2][4] = {{"\"", "\""},
                                       {"'", "'"},
                                       {"\xe2\x80\x9c", "\xe2\x80\x9d"},
                                       {"\xe2\x80\x98", "\xe2\x80\x99"}};
    for (size_t i = 0; text.len && i < COUNT_OF(pairs); i++) {
        *inside = text;
        if (text.ptr[0] != pairs[i][0][0] || !str_take_prefix(inside, pairs[i][0]) ||
            !str_ends_with(*inside, pairs[i][1]))
            continue;
        inside->len -= strlen(pairs[i][1]);
        return !str_find(*inside, pairs[i][1]);
    }
    return false;
}

#include "compiler/policy/canonical.h"

#include "compiler/policy/lookalike.h"
#include "compiler/policy/values.h"
#include "compiler/syntax/policy_lexer.h"
#include "runtime/base/escape.h"

#include <string.h>

static bool is_plain(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '#';
}

/* Returns the length of the character that starts `text`, or 0 if a line cannot show it. */
static size_t showable_length(struct str text)
{
    char escaped[4 * ESCAPE_GROWTH];
    if ((unsigned char)text.ptr[0] < 0x80)
        return is_plain(text.ptr[0]);
    size_t size = utf8_sequence(text.ptr, text.len);
    return size && escape_terminal(escaped, text.ptr, size) == size ? size : 0;
}

bool survives_a_line(struct str text)
{
    if (text.len && trim_blanks(text).len != text.len)
        return false;
    for (size_t at = 0, size; at < text.len; at += size)
        if (!(size = is_plain(text.ptr[at]) ? 1 : showable_length(str_skip(text, at))))
            return false;
    return true;
}

static void append_encoded(struct buffer *out, const char *name, struct str value)
{
    struct str inside = trim_blanks(value);
    buffer_puts(out, name);
    buffer_puts(out, " %= ");
    while (value.len) {
        bool is_inside = value.ptr >= inside.ptr && value.ptr < inside.ptr + inside.len;
        size_t size = is_inside && value.ptr[0] != '%' ? showable_length(value) : 0;
        if (size) {
            buffer_append(out, (struct str){value.ptr, size});
        } else {
            buffer_byte(out, '%');
            buffer_hex(out, (struct str){value.ptr, size = 1});
        }
        value = str_skip(value, size);
    }
}

static void append_line(struct buffer *out, const char *name, struct str value)
{
    if (!survives_a_line(value)) {
        append_encoded(out, name, value);
        return;
    }
    buffer_puts(out, name);
    buffer_append(out, value.len ? STR(" = ") : STR(" ="));
    buffer_append(out, value);
}

void append_setting(struct buffer *out, const char *name, struct str value)
{
    FOR_EACH_KEY (key) {
        struct value read = {.text = value};
        if (strcmp(key->name, name) == 0 && read_value(out->arena, key, &read) &&
            (must_be_exact(out->arena, key, read.text) ||
             (strcmp(key->section, "fs") == 0 &&
              find_lookalike(out->arena, key, read.text).likeness))) {
            append_encoded(out, name, value);
            return;
        }
    }
    append_line(out, name, value);
}

/* A plain line would also trim the blanks on each side of the `=`. */
static void append_assignment(struct buffer *out, const char *name, struct str text, bool masked)
{
    struct str variable, value;
    str_cut(text, '=', &variable, &value);
    if (masked)
        append_line(out, name,
                    str_from(arena_printf(out->arena, "%.*s=[hidden]", STR_ARG(variable))));
    else if (trim_blanks(variable).len + 1 + trim_blanks(value).len == text.len)
        append_line(out, name, text);
    else
        append_encoded(out, name, text);
}

static bool is_shown(const struct key *key, const struct policy *policy, struct values values)
{
    return values.count &&
           (key_is_list(key) || key->is_always_shown ||
            !str_equal(values.items->text, key_default(key, policy->confined).text));
}

static void enter_section(struct buffer *out, const char **current, const char *section)
{
    if (strcmp(*current, section) == 0)
        return;
    *current = section;
    buffer_puts(out, out->length ? "\n[" : "[");
    buffer_puts(out, section);
    buffer_puts(out, "]\n");
}

enum spelling { FOR_A_LAUNCHER, FOR_A_FILE, WITH_MASKS };

static void append_value(struct buffer *out, const struct key *key, const struct value *value,
                         enum spelling spelling)
{
    struct str text = value->text;
    if (value->pattern)
        buffer_printf(out, "%s %s %s", key->name, spelling == FOR_A_FILE ? "=" : "+=", text.ptr);
    else if (spelling == FOR_A_FILE && must_be_exact(out->arena, key, text))
        append_encoded(out, key->name, text);
    else if (key->kind == VALUE_ASSIGNMENT)
        append_assignment(out, key->name, text, spelling == WITH_MASKS);
    else
        append_line(out, key->name, text);
    buffer_byte(out, '\n');
}

static struct str spell_policy(struct arena *arena, const struct policy *policy,
                               enum spelling spelling)
{
    struct buffer out = {.arena = arena};
    const char *section = "";
    FOR_EACH_KEY (key) {
        struct values values = key_values(key, policy);
        if (policy->confined && key->kind == VALUE_GRANT)
            enter_section(&out, &section, key->section);
        if (!is_shown(key, policy, values))
            continue;
        enter_section(&out, &section, key->section);
        for (size_t i = 0; i < values.count; i++)
            append_value(&out, key, &values.items[i], spelling);
    }
    return buffer_text(&out);
}

struct str policy_canonical(struct arena *arena, const struct policy *policy)
{
    return spell_policy(arena, policy, FOR_A_LAUNCHER);
}

struct str policy_canonical_file(struct arena *arena, const struct policy *policy)
{
    return spell_policy(arena, policy, FOR_A_FILE);
}

struct str policy_canonical_masked(struct arena *arena, const struct policy *policy)
{
    return spell_policy(arena, policy, WITH_MASKS);
}

const char *policy_digest(struct arena *arena, struct str canonical)
{
    char *digest = arena_take(arena, SHA256_DIGITS + 1, 1);
    sha256_of(canonical.ptr, canonical.len, digest);
    return digest;
}

/* Values that do not mean what they look like. Where that leaves something open it is an error, and
 * elsewhere a warning. */
#include "compiler/lint/rules.h"
#include "compiler/policy/lookalike.h"
#include "compiler/policy/values.h"

#include <string.h>

static const struct {
    enum code warning;
    const char *cause, *cure;
} likenesses[] = {
    [LIKE_COMMENT] = {CODE_JOINED_ARGUMENTS, "this looks like a comment, but is part of the value",
                      "a comment starts with `#`, and only in a file"},
    [LIKE_LIST] = {CODE_JOINED_ARGUMENTS, "this looks like a list, but is one value",
                   "give each entry its own line"},
    [LIKE_QUOTATION] = {CODE_QUOTED_VALUE, "this looks like quoting, but is part of the value",
                        "remove it: a policy has no quoting, and spaces need none"},
    [LIKE_WILDCARD] = {CODE_NOT_EXPANDED, "this looks like a wildcard, but is not expanded",
                       "name the directory, which covers all beneath it, or give each path a line"},
    [LIKE_BRACES] = {CODE_NOT_EXPANDED, "these braces are not expanded",
                     "give each alternative its own line; only at the start of a path in [fs] is "
                     "there `{git}`, `{repository}` or `{env:NAME}`"},
    [LIKE_VARIABLE] = {CODE_NOT_EXPANDED, "this looks like a variable, but is not expanded",
                       "write its value out"},
    [LIKE_HOME] = {CODE_NOT_EXPANDED, "this `~` is not expanded",
                   "write the home directory's path out"},
    [LIKE_OPTIONAL] = {CODE_NOT_EXPANDED, "this `-` is part of the path",
                       "remove it: only in [fs] does it make a path optional"},
};

/* Returns the cure for this kind of value, where it is not the usual one. */
static const char *cure_of(const struct key *key, enum likeness likeness)
{
    bool is_path = key_takes_paths(key), is_pattern = key->kind == VALUE_PATTERN;
    if (likeness == LIKE_WILDCARD && is_pattern)
        return "a pattern is a regular expression, so any text is `.*`";
    if (likeness == LIKE_WILDCARD && !is_path)
        return "name each variable; only `pass` and `remove` have a wildcard, which is `*`";
    if (likeness == LIKE_WILDCARD && key->kind == VALUE_GRANT)
        return "only `hide` and `read_only` take patterns, so name the directory, which covers all "
               "beneath it, or give each path a line";
    if (likeness == LIKE_VARIABLE && key->kind == VALUE_GRANT)
        return "start the path with `~` for the caller's home, `.` for the current directory, or "
               "`{env:NAME}` for a variable";
    if (likeness == LIKE_LIST && is_pattern)
        return "a pattern matches one argument, so give each its own line";
    if (likeness == LIKE_LIST && !key_is_list(key))
        return "name one path";
    if (likeness == LIKE_VARIABLE && is_path)
        return "write `~` for the caller's home and `.` for the current directory, or the path "
               "itself";
    if (likeness == LIKE_VARIABLE && key->kind == VALUE_ASSIGNMENT)
        return "write the value out, or `pass` the variable";
    return likenesses[likeness].cure;
}

static const char *help_for(struct arena *arena, const struct entry *entry, enum likeness likeness)
{
    const char *cure = cure_of(entry->key, likeness);
    if (entry->value.place.source->is_json)
        return cure;
    if (entry->value.pattern)
        return arena_printf(
            arena, "%s; in a pattern a character in brackets is itself, and after `%%=` all are",
            cure);
    return arena_printf(arena, "%s; to mean it literally, write `%%=` in place of `=`%s", cure,
                        str_find(entry->value.text, "%") ? ", and `%25` for each `%`" : "");
}

static struct place place_of_part(const struct value *value, struct str part)
{
    return place_within(value, (size_t)(part.ptr - value->text.ptr), part.len);
}

static void report_keyword(struct reading *reading, const struct key *key,
                           const struct value *value)
{
    struct arena *arena = reading->arena;
    const char *file = quoted(arena, str_from(arena_printf(arena, "./%s", value->text.ptr)));
    report(reading, CODE_NOT_A_FILE, value->place,
           arena_printf(arena, "write %s, or remove the line; a file of this name is %s",
                        describe_kind(arena, key), file),
           "%s means nothing to `%s`, which would take it for a file's name",
           quoted(arena, value->text), key_dotted(arena, key));
}

/* `#` is a slip where it touches the value, or starts what was meant as one. */
static bool find_cut(const struct value *value, struct place *hash)
{
    const struct source *source = value->place.source;
    *hash = (struct place){source, value->place.offset + value->place.length, 1};
    if (source->is_json || source->kind != SOURCE_FILE)
        return false;
    const char *at = place_text(*hash).ptr;
    return at[0] == '#' && (value->place.length || !strchr(" \t\r\n", at[1]));
}

static const char *cut_help(const struct key *key)
{
    if (key->kind == VALUE_PATTERN || key->kind == VALUE_PATTERNS || key->kind == VALUE_FORM)
        return "write `\\x23` for a `#`, or put a space before a comment";
    return "for a `#`, write `%=` in place of `=` and `%23` in the value; for a comment, put a "
           "space before it";
}

#define CUT_CAUSE "`#` starts a comment here, and cuts the value short"

static void refuse_entry(struct reading *reading, const struct entry *entry)
{
    const struct value *value = &entry->value;
    struct place hash;
    struct lookalike found = entry->is_typed
                                 ? find_lookalike(reading->arena, entry->key, value->text)
                                 : (struct lookalike){0};
    if (find_cut(value, &hash))
        report(reading, CODE_LOOKALIKE, hash, cut_help(entry->key), CUT_CAUSE);
    else if (found.likeness == LIKE_KEYWORD)
        report_keyword(reading, entry->key, value);
    else if (found.likeness)
        report(reading, CODE_LOOKALIKE, place_of_part(value, found.part),
               help_for(reading->arena, entry, found.likeness), "%s",
               likenesses[found.likeness].cause);
}

void refuse_lookalikes(struct reading *reading)
{
    for (size_t i = 0; i < reading->written.count && !is_swamped(reading); i++) {
        const struct entry *entry = reading->written.items[i];
        if (key_fails_open(entry->key) && entry->value.text.len)
            refuse_entry(reading, entry);
    }
}

static struct lookalike if_unexpanded(struct lookalike found)
{
    bool is_unexpanded = found.likeness == LIKE_WILDCARD || found.likeness == LIKE_BRACES ||
                         found.likeness == LIKE_VARIABLE || found.likeness == LIKE_HOME;
    return is_unexpanded ? found : (struct lookalike){0};
}

/* A program's name is looked at as a path is, but with a plain word in the place of {choice}. */
static struct lookalike doubt_about_program(struct reading *reading, struct str text)
{
    const struct key *key = field_key(reading->policy, &reading->policy->exec.workdir);
    char *plain = str_copy(reading->arena, text);
    for (char *at = plain; (at = strstr(at, CHOICE_PLACEHOLDER));)
        memset(at, 'x', strlen(CHOICE_PLACEHOLDER));
    struct lookalike found = if_unexpanded(find_lookalike(reading->arena, key, str_from(plain)));
    if (found.likeness)
        found.part.ptr = text.ptr + (found.part.ptr - plain);
    return found;
}

/* Returns what is worth a warning. A string of JSON is exact, so it has no comments or quotes, but
 * its writer may still have expected expansion. */
static struct lookalike doubt_about(struct reading *reading, const struct entry *entry)
{
    const struct key *key = entry->key;
    struct str text = entry->value.text, inside;
    if (entry->value.place.source->is_json)
        return if_unexpanded(find_lookalike(reading->arena, key, text));
    if (!entry->is_typed || key_fails_open(key))
        return (struct lookalike){0};
    if (is_quoted(text, &inside))
        return (struct lookalike){LIKE_QUOTATION, text};
    if (key->offset == offsetof(struct policy, exec.program))
        return doubt_about_program(reading, text);
    return key->kind == VALUE_PATTERN ? (struct lookalike){0}
                                      : find_lookalike(reading->arena, key, text);
}

/* With no wildcard beside it, such a bracket is part of a name. */
static void check_lone_bracket(struct reading *reading, const struct entry *entry)
{
    struct place place;
    if (entry->is_typed && entry->key->takes_wildcards && !is_glob(entry->value.text) &&
        find_in_value(&entry->value, "[", &place))
        advise(reading, CODE_NOT_EXPANDED, place, "add a `]`, or write `[[]` for a plain one",
               "this `[` is never closed, so the path is no pattern");
}

void check_lookalikes(struct reading *reading)
{
    for (size_t i = 0; i < reading->written.count; i++) {
        const struct entry *entry = reading->written.items[i];
        const struct value *value = &entry->value;
        struct place hash;
        if (!key_fails_open(entry->key) && find_cut(value, &hash))
            advise(reading, CODE_CUT_VALUE, hash, cut_help(entry->key), CUT_CAUSE);
        check_lone_bracket(reading, entry);
        struct lookalike found =
            value->text.len ? doubt_about(reading, entry) : (struct lookalike){0};
        if (found.likeness)
            advise(reading, likenesses[found.likeness].warning, place_of_part(value, found.part),
                   help_for(reading->arena, entry, found.likeness), "%s",
                   likenesses[found.likeness].cause);
    }
}

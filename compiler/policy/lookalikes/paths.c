/* What a path can look like. */
#include "compiler/policy/argument_numbers.h"
#include "compiler/policy/lookalikes/signs.h"
#include "compiler/policy/suggest.h"
#include "compiler/policy/values.h"

static bool is_misspelt_word(const struct key *key, struct str text)
{
    struct suggestion nearest = {.wanted = text};
    for (const char *const *word = key->words; word && *word; word++)
        consider(&nearest, *word);
    return nearest.best && identifier_length(text.ptr) == text.len;
}

/* The keys with one path name where something goes, as other programs' settings do with words. */
static bool is_keyword(const struct key *key, struct str text)
{
    static const char *const switches[] = {
        "true",   "false",   "yes",  "no",  "on",      "off",      "none",   "null",  "nil",
        "enable", "disable", "auto", "all", "enabled", "disabled", "always", "never", NULL};
    static const char *const outlets[] = {
        "stdout",   "stderr",  "stdin",   "console", "terminal", "tty",   "syslog", "journal",
        "journald", "default", "failure", "success", "error",    "quiet", "silent", "discard",
        "nowhere",  "0",       "1",       "2",       "-",        NULL};
    if (key->words && str_is_listed(text, key->words))
        return false;
    if (key->fails_closed || key_is_list(key))
        return !key->fails_closed && str_is_listed(text, switches);
    return str_is_listed(text, switches) || str_is_listed(text, outlets) ||
           is_among(text.ptr[0], "&>|") || str_find(text, "://") || is_misspelt_word(key, text);
}

/* Whether the text before `end` ends as `.env`, `key.pem` and `secrets/` do. */
static bool ends_like_a_path(const char *start, const char *end)
{
    const char *at = end;
    while (at > start && isalpha((unsigned char)at[-1]))
        at--;
    return at > start && at[-1] == (at < end ? '.' : '/');
}

static bool starts_like_a_path(const char *at)
{
    return is_among(at[0], "/~") || (is_among(at[0], ".-") && at[1] && !is_gap(at[1]));
}

/* Windows also writes `C:` as `\\?\C:`. */
static bool ends_drive(const char *path, const char *colon)
{
    return colon == path + 1 || (colon > path + 1 && colon[-2] == '\\');
}

/* `My Files`, `Music - 2020`, `C:/data` and `/sys/fs/cgroup/cpu,cpuacct` are each one path. */
static bool separates_paths(const char *path, const char *at)
{
    if (*at == ';' || *at == '|')
        return true;
    if (*at == ':')
        return !ends_drive(path, at) && starts_like_a_path(at + 1);
    if (*at == ',' && (path[0] != '/' || !at[1] || is_gap(at[1])))
        return true;
    return (*at == ',' || is_gap(*at)) &&
           (at == path || starts_like_a_path(at + 1) || ends_like_a_path(path, at));
}

static bool starts_braces(const char *at)
{
    struct str rest = {at, strcspn(at, "}") + 1};
    return at[rest.len - 1] && !str_is(rest, "{scratch}") && !str_is(rest, "{prefix}");
}

static bool starts_wildcard(const char *path, const char *at)
{
    if (*at == '?')
        return at != path + 2 || path[0] != '\\'; /* Windows has paths that start `\\?\`. */
    return *at == '*' || (*at == '[' && strchr(at, ']'));
}

static enum likeness likeness_at(const char *path, const char *at)
{
    if ((starts_quote(at) && (at == path || at[-1] == '/')) || (*at == '\\' && is_gap(at[1])))
        return LIKE_QUOTATION;
    if (starts_variable(at))
        return LIKE_VARIABLE;
    if (*at == '{' && starts_braces(at))
        return LIKE_BRACES;
    if (is_among(*at, "*?[") && starts_wildcard(path, at))
        return LIKE_WILDCARD;
    return separates_paths(path, at) ? LIKE_LIST : LIKE_NOTHING;
}

/* Returns how many bytes from here are a pattern's own syntax. */
static size_t wildcard_length(const char *path, const char *at)
{
    if (*at == '[')
        return brackets_length(str_from(at));
    if (*at == '|')
        return str_find(str_between(path, at), "!(") != NULL;
    return is_among(*at, "*?");
}

static struct lookalike lookalike_within(const struct key *key, struct str path)
{
    bool has_wildcards = key->takes_wildcards && is_glob(path);
    const char *at = path.ptr + (key->kind == VALUE_GRANT ? launch_place_length(path) : 0);
    for (size_t skipped; *at; at += skipped ? skipped : 1) {
        skipped = has_wildcards          ? wildcard_length(path.ptr, at)
                  : key->takes_arguments ? argument_placeholder(at, NULL)
                                         : 0;
        if (skipped || isalnum((unsigned char)*at))
            continue;
        enum likeness likeness = likeness_at(path.ptr, at);
        /* `a* b*` is more likely two patterns than one. */
        if (!likeness && has_wildcards && is_gap(*at) && (at[-1] == '*' || at[1] == '*'))
            likeness = LIKE_LIST;
        if (likeness)
            return lookalike_at(likeness, at);
    }
    return (struct lookalike){0};
}

static bool is_bracketed(const struct key *key, struct str path)
{
    return path.ptr[0] == '[' && str_ends_with(path, "]") &&
           (!key->takes_wildcards ||
            (path.len > strlen("[*]") && brackets_length(path) == path.len));
}

struct lookalike path_lookalike(const struct key *key, struct str text)
{
    struct str path = key->kind == VALUE_GRANT ? granted_path(text) : text;
    struct lookalike found = comment_lookalike(path);
    if (is_keyword(key, text))
        return (struct lookalike){LIKE_KEYWORD, text};
    if (found.likeness || (found = quotation_lookalike(path)).likeness)
        return found;
    if (key->kind != VALUE_GRANT && path.ptr[0] == '-')
        return lookalike_at(LIKE_OPTIONAL, path.ptr);
    if (path.ptr[0] == '~' && path.len > 1 && !is_among(path.ptr[1], "/\\"))
        return lookalike_at(LIKE_HOME, path.ptr);
    return is_bracketed(key, path) ? lookalike_at(LIKE_LIST, path.ptr)
                                   : lookalike_within(key, path);
}

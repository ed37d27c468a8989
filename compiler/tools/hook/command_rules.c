#include "compiler/tools/hook/command_rules.h"

#include "compiler/base/platform.h"
#include "compiler/syntax/json.h"

#include <errno.h>
#include <string.h>

enum { LARGEST_FILE = 16 * 1024 * 1024, MOST_PREFIXES = 256 };

struct reader {
    struct arena *arena;
    struct command_rules *rules;
    const char *file;
    struct str rest;
    const char *fault;
};

static void add_rule(struct reader *reader, struct str pattern, bool is_prefix, bool denies)
{
    const char *text =
        arena_printf(reader->arena, "%.*s%s", STR_ARG(pattern), is_prefix ? " *" : "");
    ARRAY_PUSH(reader->arena, reader->rules,
               (struct command_rule){str_from(text), denies, str_from(text), reader->file});
}

/* Entries such as `Bash(git push:*)`. One that names the whole tool still holds in the harness. */
static void read_entries(struct reader *reader, const struct json *list, const char *tool,
                         bool denies)
{
    for (const struct json *entry = list ? list->first : NULL; entry; entry = entry->next) {
        struct str text = json_string(entry);
        if (!text.ptr || !str_take_prefix(&text, tool) || !str_ends_with(text, ")"))
            continue;
        text.len--;
        bool has_mark = str_ends_with(text, ":*");
        text.len -= has_mark ? 2 : 0;
        add_rule(reader, text, has_mark || strcmp(tool, "Bash(") != 0, denies);
    }
}

/* Returns the last name of a path's pattern that is not all wildcards, up to any `?` or `[`. */
static const char *telling_name(struct arena *arena, struct str path)
{
    const char *telling = "*";
    for (struct str name; path.len;) {
        str_cut(path, '/', &name, &path);
        const char *text = str_copy(arena, name);
        size_t length = strcspn(text, "?[");
        if (strspn(text, "*.~") < length)
            telling = arena_printf(arena, "%.*s%s", (int)length, text, text[length] ? "*" : "");
    }
    return telling;
}

/* Claude Code tries entries such as `Read(./.env)` on the files that a command names too. Which
 * those are is not known here, so a command with that name in it leads to a question. */
static void read_file_entries(struct reader *reader, const struct json *list)
{
    for (const struct json *entry = list ? list->first : NULL; entry; entry = entry->next) {
        struct str path = json_string(entry);
        if (!path.ptr || !str_ends_with(path, ")") ||
            !(str_take_prefix(&path, "Read(") || str_take_prefix(&path, "Edit(")))
            continue;
        path.len--;
        const char *name = telling_name(reader->arena, path);
        const char *const patterns[] = {name, arena_printf(reader->arena, "%s/*", name)};
        for (size_t i = 0; i < COUNT_OF(patterns); i++)
            ARRAY_PUSH(
                reader->arena, reader->rules,
                (struct command_rule){str_from(patterns[i]), false, entry->text, reader->file});
    }
}

/* What is not JSON, the harness ignores too. */
static void read_claude_settings(struct reader *reader)
{
    struct syntax_error error;
    const struct json *permissions =
        json_member(json_parse(reader->arena, reader->rest, &error), "permissions");
    read_entries(reader, json_member(permissions, "deny"), "Bash(", true);
    read_entries(reader, json_member(permissions, "ask"), "Bash(", false);
    read_file_entries(reader, json_member(permissions, "deny"));
}

/* Gemini allows comments, which become spaces. */
static struct str without_comments(struct arena *arena, struct str text)
{
    char *copy = str_copy(arena, text);
    for (char *at = copy; *at;) {
        char *end = at + 1;
        if (*at == '"') {
            while (*end && *end != '"')
                end += 1 + (*end == '\\' && end[1]);
            end += *end != '\0';
        } else if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            end = strstr(at + 2, at[1] == '/' ? "\n" : "*/");
            end = end ? end + (at[1] == '/' ? 1 : 2) : at + strlen(at);
            memset(at, ' ', (size_t)(end - at));
        }
        at = end;
    }
    return str_from(copy);
}

static void read_gemini_settings(struct reader *reader)
{
    struct syntax_error error;
    struct str text = without_comments(reader->arena, reader->rest);
    const struct json *tools = json_member(json_parse(reader->arena, text, &error), "tools");
    read_entries(reader, json_member(tools, "exclude"), "run_shell_command(", true);
    read_entries(reader, json_member(tools, "confirmationRequired"), "run_shell_command(", false);
}

static size_t string_length(struct str text)
{
    size_t length = 1;
    while (length < text.len && text.ptr[length] != text.ptr[0] && text.ptr[length] != '\n')
        length += text.ptr[length] == '\\' ? 2 : 1;
    return length < text.len ? length + 1 : text.len;
}

/* Returns the next string, name or sign of TOML or Starlark; it is empty at the end. */
static struct str next_token(struct reader *reader)
{
    struct str comment, *rest = &reader->rest;
    while ((*rest = str_trim(*rest)).len && rest->ptr[0] == '#')
        str_cut(*rest, '\n', &comment, rest);
    size_t length = 0;
    while (length < rest->len &&
           (rest->ptr[length] == '_' ||
            (lower_case(rest->ptr[length]) >= 'a' && lower_case(rest->ptr[length]) <= 'z')))
        length++;
    if (!length && rest->len)
        length = rest->ptr[0] == '"' || rest->ptr[0] == '\'' ? string_length(*rest) : 1;
    struct str token = {rest->ptr, length};
    *rest = str_skip(*rest, length);
    return token;
}

static bool unquote(struct str *token)
{
    if (token->len < 2 || (token->ptr[0] != '"' && token->ptr[0] != '\''))
        return false;
    *token = (struct str){token->ptr + 1, token->len - 2};
    return true;
}

/* Reads a string, or a list of them, that starts with this token. */
static struct strs read_choices(struct reader *reader, struct str token)
{
    struct strs choices = {0};
    for (bool is_list = str_is(token, "["); token.len && !str_is(token, "]");
         token = next_token(reader)) {
        if (unquote(&token))
            ARRAY_PUSH(reader->arena, &choices, token);
        if (!is_list)
            break;
    }
    return choices;
}

/* Reads a list of words, each of which may be a list of choices, as all that it can spell. */
static struct strs read_word_choices(struct reader *reader)
{
    struct strs spelled = {0};
    if (!str_is(next_token(reader), "["))
        return spelled;
    for (struct str token; (token = next_token(reader)).len && !str_is(token, "]");) {
        struct strs choices = read_choices(reader, token), longer = {0};
        if (!choices.count)
            continue;
        if (spelled.count * choices.count > MOST_PREFIXES)
            break; /* a shorter prefix fits all that the whole one would */
        for (size_t i = 0; i < spelled.count * choices.count; i++)
            ARRAY_PUSH(reader->arena, &longer,
                       str_from(arena_printf(reader->arena, "%.*s %.*s",
                                             STR_ARG(spelled.items[i / choices.count]),
                                             STR_ARG(choices.items[i % choices.count]))));
        spelled = spelled.count ? longer : choices;
    }
    return spelled;
}

static void add_prefix_rule(struct reader *reader, const struct strs *prefixes, struct str decision)
{
    static const char *const denials[] = {"deny", "forbidden", NULL};
    static const char *const questions[] = {"ask_user", "prompt", NULL};
    bool denies = str_is_listed(decision, denials);
    for (size_t i = 0; (denies || str_is_listed(decision, questions)) && i < prefixes->count; i++)
        add_rule(reader, prefixes->items[i], true, denies);
}

/* Gemini's `[[rule]]` tables and Codex's `prefix_rule` calls both set a prefix and a decision. */
static void read_prefix_rules(struct reader *reader)
{
    struct strs prefixes = {0}, decision = {0};
    struct str token = {0};
    do {
        struct str name = token;
        token = next_token(reader);
        if (str_is(token, "=") && str_is(name, "commandPrefix"))
            prefixes = read_choices(reader, next_token(reader));
        else if (str_is(token, "=") && str_is(name, "pattern"))
            prefixes = read_word_choices(reader);
        else if (str_is(token, "=") && str_is(name, "decision"))
            decision = read_choices(reader, next_token(reader));
        else if (!token.len || str_is(token, "rule") || str_is(token, "prefix_rule")) {
            add_prefix_rule(reader, &prefixes, decision.count ? decision.items[0] : STR(""));
            prefixes.count = decision.count = 0;
        }
    } while (token.len || reader->rest.len);
}

static void read_one(struct reader *reader, const char *path, void (*read)(struct reader *))
{
    struct file_facts facts;
    if (file_facts(path, &facts) != 0 || facts.kind != FILE_REGULAR)
        return;
    int error = read_file(reader->arena, path, LARGEST_FILE, &reader->rest);
    reader->file = path;
    if (!error)
        read(reader);
    else if (error != EACCES)
        reader->fault = arena_printf(reader->arena, "%s: %s", path, strerror(error));
}

/* `name` is a file's, or a directory's with `*` and an ending after it. */
static void read_all(struct reader *reader, const char *directory, const char *name,
                     void (*read)(struct reader *))
{
    struct str start, ending;
    struct directory_entries entries = {0};
    bool is_pattern = str_cut(str_from(name), '*', &start, &ending);
    const char *path = arena_printf(reader->arena, "%s/%.*s", directory, STR_ARG(start));
    if (!is_pattern)
        read_one(reader, path, read);
    else if (list_directory(reader->arena, path, &entries) == 0)
        for (size_t i = 0; i < entries.count; i++)
            if (str_ends_with(str_from(entries.items[i].name), ending.ptr))
                read_one(reader, path_join(path, entries.items[i].name), read);
}

enum scope { SYSTEM = 1 << 0, USER = 1 << 1, PROJECT = 1 << 2 };

static const struct {
    enum harness_kind harness;
    unsigned scopes;
    const char *name;
    void (*read)(struct reader *);
} rule_files[] = {
    {CLAUDE, SYSTEM, "managed-settings.json", read_claude_settings},
    {CLAUDE, SYSTEM, "managed-settings.d/*.json", read_claude_settings},
    {CLAUDE, USER | PROJECT, "settings.json", read_claude_settings},
    {CLAUDE, PROJECT, "settings.local.json", read_claude_settings},
    {CODEX, SYSTEM | USER | PROJECT, "rules/*.rules", read_prefix_rules},
    {GEMINI, SYSTEM | USER | PROJECT, "settings.json", read_gemini_settings},
    {GEMINI, SYSTEM | USER | PROJECT, "policies/*.toml", read_prefix_rules},
};

static void read_scope(struct reader *reader, enum harness_kind harness, enum scope scope,
                       const char *directory)
{
    for (size_t i = 0; directory && i < COUNT_OF(rule_files); i++)
        if (rule_files[i].harness == harness && rule_files[i].scopes & scope)
            read_all(reader, directory, rule_files[i].name, rule_files[i].read);
}

const char *read_command_rules(struct arena *arena, const struct harness *harness,
                               const struct strs *projects, struct command_rules *rules)
{
    struct reader reader = {.arena = arena, .rules = rules};
    read_scope(&reader, harness->kind, SYSTEM, system_settings_directory(arena, harness));
    read_scope(&reader, harness->kind, USER, user_settings_directory(arena, harness));
    for (size_t i = 0; i < projects->count; i++)
        read_scope(&reader, harness->kind, PROJECT,
                   path_join(projects->items[i].ptr, harness->directory));
    return reader.fault;
}

#include "compiler/policy/argument_numbers.h"
#include "compiler/policy/reading.h"
#include "compiler/policy/suggest.h"
#include "compiler/policy/values.h"
#include "compiler/syntax/encoding.h"
#include "compiler/syntax/policy_parser.h"

#include <string.h>

struct line_reader {
    struct reading *reading;
    struct layer *layer;
    const struct source *source;
    const struct key *section; /* its first key; null in a section that was already reported */
};

static void report_syntax(const struct line_reader *reader, struct syntax_error error)
{
    report(reader->reading, CODE_SYNTAX, place_of(reader->source, error.at), error.help, "%s",
           error.message);
    reader->reading->is_partial = true;
}

static bool percent_decode(const struct line_reader *reader, struct str *value)
{
    struct buffer out = {.arena = reader->reading->arena};
    for (struct str rest = *value, plain;;) {
        bool has_escape = str_cut(rest, '%', &plain, &rest);
        buffer_append(&out, plain);
        if (!has_escape)
            break;
        uint64_t byte = 0;
        if (rest.len < 2 || !str_to_number((struct str){rest.ptr, 2}, 16, &byte)) {
            report_syntax(reader, (struct syntax_error){"after `%=`, a `%` takes two hex digits",
                                                        "write `%25` for a percent sign",
                                                        {rest.ptr - 1, 1}});
            return false;
        }
        buffer_byte(&out, (char)byte);
        rest = str_skip(rest, 2);
    }
    *value = buffer_text(&out);
    return true;
}

static struct str trim_assignment(struct arena *arena, struct str text)
{
    struct str name, value;
    if (!str_cut(text, '=', &name, &value))
        return text;
    name = trim_blanks(name);
    value = trim_blanks(value);
    if (name.len + 1 + value.len == text.len)
        return text;
    return str_from(arena_printf(arena, "%.*s=%.*s", STR_ARG(name), STR_ARG(value)));
}

static void apply_setting(const struct line_reader *reader, const struct key *key,
                          const struct statement *setting)
{
    struct reading *reading = reader->reading;
    struct str text = setting->value;
    if (setting->operation == POLICY_APPEND && !key_is_list(key))
        report(reading, CODE_APPEND_TO_SCALAR, place_of(reader->source, setting->sign), "write `=`",
               "`%s` takes one value, so `+=` cannot add to it", key_dotted(reading->arena, key));
    if (setting->operation == POLICY_ENCODED && !percent_decode(reader, &text))
        return;
    if (setting->operation != POLICY_ENCODED && key->kind == VALUE_ASSIGNMENT)
        text = trim_assignment(reading->arena, text);
    struct entry *entry =
        add_value(reading, reader->layer, key, text, place_of(reader->source, setting->value));
    if (!entry)
        return;
    entry->is_typed = setting->operation != POLICY_ENCODED && !reading->request->is_canonical;
    if (entry->is_typed || setting->operation == POLICY_APPEND)
        read_wildcards(reading, entry);
}

static void read_setting(const struct line_reader *reader, const struct statement *setting)
{
    struct arena *arena = reader->reading->arena;
    const char *section = reader->section->section;
    const struct key *key = key_find_in(reader->section, setting->name);
    if (key)
        apply_setting(reader, key, setting);
    else
        report(reader->reading, CODE_UNKNOWN_KEY, place_of(reader->source, setting->name),
               key_help(arena, section, setting->name), "unknown key %s",
               quoted(arena, str_from(arena_printf(arena, "%s%s%.*s", section, *section ? "." : "",
                                                   STR_ARG(setting->name)))));
}

static void enter_section(struct line_reader *reader, const struct key *key)
{
    reader->section = key;
    if (key && strcmp(key->section, "fs") == 0)
        reader->layer->confines = true;
}

static void read_section(struct line_reader *reader, struct str name)
{
    struct arena *arena = reader->reading->arena;
    enter_section(reader, section_find(name));
    if (!reader->section)
        report(reader->reading, CODE_UNKNOWN_SECTION, place_of(reader->source, name),
               section_help(arena, name), "unknown section %s", quoted(arena, name));
}

static void read_statement(struct line_reader *reader, const struct statement *statement)
{
    struct str codes;
    if (statement->kind == STATEMENT_SECTION)
        read_section(reader, statement->name);
    else if (statement->kind == STATEMENT_SETTING && reader->section)
        read_setting(reader, statement);
    else if (statement->kind == STATEMENT_BAD || statement->kind == STATEMENT_BAD_SECTION)
        report_syntax(reader, statement->error);
    if (statement->kind == STATEMENT_BAD_SECTION)
        enter_section(reader, statement->name.len ? section_find(statement->name) : NULL);
    if (statement->comment.len && is_allow_comment(statement->comment, &codes))
        ARRAY_PUSH(reader->reading->arena, &reader->reading->allowances,
                   (struct allowance){place_of(reader->source, codes),
                                      statement->kind == STATEMENT_EMPTY});
}

void read_lines(struct reading *reading, struct layer *layer, const struct source *source)
{
    struct line_reader reader = {reading, layer, source, policy_keys};
    struct statement statement;
    if (!check_encoding(source->text, &statement.error) ||
        !check_line_ends(source->text, &statement.error)) {
        report_syntax(&reader, statement.error);
        return;
    }
    for (struct str rest = source->text; !is_swamped(reading) && next_statement(&rest, &statement);
         rest = skip_omitted(reading, source, rest)) {
        if (statement.kind == STATEMENT_BAD && str_ends_with(str_from(source->name), ".json")) {
            report_syntax(&reader,
                          (struct syntax_error){"a JSON policy must start with `{`",
                                                "remove all before it; JSON has no comments",
                                                statement.error.at});
            return;
        }
        read_statement(&reader, &statement);
    }
}

/* Returns the key, or null after an error. */
static const struct key *enter_dotted_key(struct line_reader *reader, struct str name)
{
    struct arena *arena = reader->reading->arena;
    enter_section(reader, key_find_dotted(name));
    if (!reader->section)
        report(reader->reading, CODE_UNKNOWN_KEY, place_of(reader->source, name),
               dotted_key_help(arena, name), "unknown key %s", quoted(arena, name));
    return reader->section;
}

void read_lone_setting(struct reading *reading, struct layer *layer, const struct source *source)
{
    struct line_reader reader = {reading, layer, source, NULL};
    struct statement setting;
    parse_lone_setting(source->text, &setting);
    if (setting.kind != STATEMENT_SETTING) {
        setting.error.help = "write `--set SECTION.KEY=VALUE`";
        report_syntax(&reader, setting.error);
        return;
    }
    if (enter_dotted_key(&reader, setting.name))
        apply_setting(&reader, reader.section, &setting);
}

/* Most placeholders count only at the start of a path. Those that count anywhere have no escape. */
static bool is_exact_path(struct reading *reading, const struct key *key, const struct value *path)
{
    if (!key_takes_paths(key) && key != field_key(reading->policy, &reading->policy->exec.program))
        report(reading, CODE_BAD_VALUE, path->place, "use postern_policy_set",
               "`%s` does not take a path", key_dotted(reading->arena, key));
    else if (str_find(path->text, "{scratch}") || str_find(path->text, "{prefix}") ||
             str_find(path->text, CHOICE_PLACEHOLDER) ||
             (key->takes_arguments && has_argument_placeholder(path)))
        report(reading, CODE_BAD_PLACEHOLDER, path->place, "give the file another name",
               "a part of this path would be taken for a placeholder");
    else
        return true;
    return false;
}

void read_exact_setting(struct reading *reading, struct layer *layer, const struct source *source,
                        enum overlay_kind kind)
{
    struct line_reader reader = {reading, layer, source, NULL};
    struct str name, text;
    str_cut(source->text, '=', &name, &text);
    const struct value value = {.text = text, .place = place_of(source, text)};
    const struct key *key = enter_dotted_key(&reader, name);
    if (!key || (kind == OVERLAY_PATH && !is_exact_path(reading, key, &value)))
        return;
    struct entry *entry = add_value(reading, layer, key, text, value.place);
    if (!entry || kind == OVERLAY_PATH || !key->takes_wildcards || !is_glob(granted_path(text)))
        return;
    entry->is_typed = true; /* a pattern has a syntax of its own, in which slips are possible */
    read_wildcards(reading, entry);
}

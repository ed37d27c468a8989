#include "compiler/policy/reading.h"
#include "compiler/policy/suggest.h"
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
    for (struct str rest = source->text;
         !is_swamped(reading) && next_statement(&rest, &statement);) {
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
    enter_section(&reader, key_find_dotted(setting.name));
    if (reader.section)
        apply_setting(&reader, reader.section, &setting);
    else
        report(reading, CODE_UNKNOWN_KEY, place_of(source, setting.name),
               dotted_key_help(reading->arena, setting.name), "unknown key %s",
               quoted(reading->arena, setting.name));
}

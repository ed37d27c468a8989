#include "compiler/base/platform.h"
#include "compiler/base/version.h"
#include "compiler/lint/codes.h"
#include "compiler/lint/formats.h"

#include <string.h>

static const char *level_of(enum severity severity)
{
    return severity == SEVERITY_INFO ? "note" : severity_name(severity);
}

/* In a message, a brace starts a placeholder unless it is doubled. */
static void append_message(struct buffer *out, const char *name, const char *text, const char *help)
{
    struct buffer message = {.arena = out->arena};
    for (const char *at = help ? arena_printf(out->arena, "%s; %s", text, help) : text; *at; at++) {
        if (*at == '{' || *at == '}')
            buffer_byte(&message, *at);
        buffer_byte(&message, *at);
    }
    buffer_printf(out, "\"%s\": {\"text\": ", name);
    buffer_json(out, buffer_text(&message));
    buffer_byte(out, '}');
}

static void start(struct lint_report *report)
{
    struct buffer *out = &report->out;
    buffer_puts(out,
                "{\"$schema\": \"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
                "schemas/sarif-schema-2.1.0.json\",\n"
                " \"version\": \"2.1.0\",\n"
                " \"runs\": [{\"columnKind\": \"unicodeCodePoints\",\n"
                "  \"tool\": {\"driver\": {\"name\": \"postern\", \"version\": \"" POSTERN_VERSION
                "\", \"rules\": [");
    for (size_t i = 0; i < code_row_count; i++) {
        const struct code_row *row = &code_rows[i];
        buffer_printf(out, "%s\n   {\"id\": \"P%03d\", ", i ? "," : "", row->code);
        append_message(out, "shortDescription", row->title, NULL);
        buffer_puts(out, ", ");
        append_message(out, "fullDescription", row->help, NULL);
        buffer_printf(out, ", \"defaultConfiguration\": {\"level\": \"%s\"}}",
                      level_of(row->severity));
    }
    buffer_puts(out, "]}},\n  \"results\": [");
}

static bool is_unreserved(char byte)
{
    return (lower_case(byte) >= 'a' && lower_case(byte) <= 'z') || (byte >= '0' && byte <= '9') ||
           strchr("-._~", byte);
}

static void append_uri(struct buffer *out, const char *path)
{
    bool is_absolute = path_is_absolute(path);
    if (is_absolute)
        buffer_puts(out, path_is_separator(*path) ? "file://" : "file:///");
    while (path[0] == '.' && path_is_separator(path[1]) && !path_is_separator(path[2]))
        path += 2;
    for (; *path; path++)
        if (path_is_separator(*path))
            buffer_byte(out, '/');
        else if (is_unreserved(*path) || (is_absolute && *path == ':'))
            buffer_byte(out, *path);
        else
            buffer_printf(out, "%%%02X", (unsigned char)*path);
}

/* Code scanning services demand a line, so a diagnostic that has none gets the first. */
static void append_location(struct buffer *out, const char *file, size_t line, size_t column)
{
    buffer_puts(out, "\"physicalLocation\": {\"artifactLocation\": {\"uri\": \"");
    append_uri(out, file);
    buffer_printf(out, "\"}, \"region\": {\"startLine\": %zu, \"startColumn\": %zu}}",
                  line ? line : 1, column ? column : 1);
}

static void append_chain(struct buffer *out, const struct source *source)
{
    size_t count = 0;
    for (; source && source->included_at.source; source = source->included_at.source) {
        buffer_printf(out, "%s{\"id\": %zu, ", count ? ", " : ", \"relatedLocations\": [", count);
        append_message(out, "message", "included from here", NULL);
        buffer_puts(out, ", ");
        append_location(out, source->included_at.source->name, source->included_line, 0);
        buffer_byte(out, '}');
        count++;
    }
    buffer_puts(out, count ? "]" : "");
}

static void add_policy(struct lint_report *report, const struct loaded_policy *loaded)
{
    struct buffer *out = &report->out;
    for (size_t i = 0; i < loaded->diagnostics.count; i++) {
        const struct diagnostic *diagnostic = &loaded->diagnostics.items[i];
        buffer_printf(out, "%s\n   {\"ruleId\": \"P%03d\", \"ruleIndex\": %td, \"level\": \"%s\", ",
                      report->item_count++ ? "," : "", diagnostic->code,
                      code_row(diagnostic->code) - code_rows, level_of(diagnostic->severity));
        append_message(out, "message", diagnostic->message, diagnostic->help);
        buffer_puts(out, ", \"locations\": [{");
        append_location(out, diagnostic_file(loaded, diagnostic), diagnostic->line,
                        diagnostic->column);
        buffer_puts(out, "}]");
        append_chain(out, diagnostic->place.source);
        buffer_byte(out, '}');
    }
}

static void finish(struct lint_report *report)
{
    buffer_puts(&report->out, "]}]}\n");
}

const struct format sarif_lint_format = {"sarif", start, add_policy, finish};

#include "compiler/cli/manual/manual.h"

#include "compiler/cli/command.h"
#include "compiler/lint/explain.h"

#include <string.h>

/* Appends text and a line end. What is in backquotes is set in bold. */
static void append_text(struct buffer *out, struct str text)
{
    bool is_bold = false;
    for (size_t index = 0; index < text.len; index++) {
        char byte = text.ptr[index];
        if ((byte == '.' || byte == '\'') && (index == 0 || text.ptr[index - 1] == '\n'))
            buffer_puts(out, "\\&");
        is_bold ^= byte == '`';
        if (byte == '`')
            buffer_puts(out, is_bold ? "\\fB" : "\\fR");
        else if (byte == '\\' || byte == '-')
            buffer_puts(out, byte == '-' ? "\\-" : "\\e");
        else
            buffer_byte(out, byte);
    }
    buffer_byte(out, '\n');
}

PRINTF_LIKE(2) static void append_line(struct buffer *out, const char *format, ...)
{
    struct buffer line = {.arena = out->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    append_text(out, str_trim(buffer_text(&line)));
}

static void append_command(struct buffer *out, const struct command *command)
{
    struct str rest = str_from(command->usage), form;
    const char *request = ".TP\n";
    for (bool has_more = true; has_more; request = ".TQ\n") {
        has_more = str_cut(rest, '\n', &form, &rest);
        buffer_puts(out, request);
        append_line(out, "`postern %s` %.*s", command->name, STR_ARG(form));
    }
    append_line(out, "%s\n%s", command->summary, command->details ? command->details : "");
    struct buffer flags = {.arena = out->arena};
    for (int flag = 0; flag < FLAG_COUNT; flag++)
        if (command->flags & FLAG_BIT(flag))
            buffer_printf(&flags, "%s `--%s`", flags.length ? "," : "Flags:", flag_rows[flag].name);
    if (flags.length) {
        buffer_puts(out, ".IP\n");
        append_line(out, "%s.", buffer_text(&flags).ptr);
    }
}

void roff_commands(struct buffer *out)
{
    for (const struct command *const *command = commands; *command; command++)
        append_command(out, *command);
}

void roff_flags(struct buffer *out)
{
    for (int flag = 0; flag < FLAG_COUNT; flag++) {
        const struct flag_row *row = &flag_rows[flag];
        buffer_puts(out, ".TP\n");
        append_line(out, "%s`--%s` %s",
                    row->letter ? arena_printf(out->arena, "`-%c`, ", row->letter) : "", row->name,
                    row->value ? row->value : "");
        append_line(out, "%s", row->help);
        if (flag_choices(flag))
            append_line(out, "One of: %s.", flag_choices(flag));
    }
}

void roff_keys(struct buffer *out)
{
    const char *section = "";
    FOR_EACH_KEY (key) {
        if (strcmp(key->section, section) != 0)
            buffer_printf(out, ".SS [%s]\n", key->section);
        section = key->section;
        buffer_puts(out, ".TP\n");
        append_line(out, "`%s` (%s)", key->name, key_type(out->arena, key));
        append_line(out, "%s", key->help);
        if (key_default_text(out->arena, key))
            append_line(out, "Default: %s.", key_default_text(out->arena, key));
    }
}

void roff_presets(struct buffer *out)
{
    struct preset preset;
    for (size_t index = 0; preset_at(out->arena, index, &preset); index++) {
        buffer_printf(out, ".TP\n.B %s\n", preset.name);
        append_line(out, "%s", preset_summary(out->arena, preset));
    }
}

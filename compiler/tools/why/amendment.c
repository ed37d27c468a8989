/* A remedy as policy text. */
#include "compiler/policy/canonical.h"
#include "compiler/tools/why/remedy.h"

#include <string.h>

static void append_section(struct buffer *out, const struct remedy *remedy, const char *section)
{
    bool needs_header = *section;
    for (size_t i = 0; i < remedy->additions.count; i++) {
        const struct new_line *line = &remedy->additions.items[i];
        if (strcmp(line->section, section) != 0)
            continue;
        if (needs_header)
            buffer_printf(out, "[%s]\n", section);
        needs_header = false;
        append_setting(out, line->key, str_from(line->value));
        buffer_printf(out, "%s%s\n", line->comment ? " " : "", line->comment ? line->comment : "");
    }
}

void append_presets(struct buffer *out, const struct remedy *remedy)
{
    append_section(out, remedy, "");
}

void append_additions(struct buffer *out, const struct remedy *remedy)
{
    static const char *const sections[] = {"args", "env", "net", "fs"};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        append_section(out, remedy, sections[i]);
}

static bool is_removed(const struct source *source, const struct remedy *remedy, struct str line)
{
    for (size_t i = 0; i < remedy->removals.count; i++) {
        struct place place = remedy->removals.items[i]->place;
        if (place.source == source && place_text(place).ptr >= line.ptr &&
            place_text(place).ptr < line.ptr + line.len)
            return true;
    }
    return false;
}

static bool is_header(struct str line)
{
    return str_starts_with(str_trim(line), "[");
}

static bool is_setting(struct str line)
{
    return str_trim(line).len && !is_header(line) && !str_starts_with(str_trim(line), "#");
}

/* Presets go after the settings that precede the first section, or else just before it. */
static const char *place_for_presets(struct str text)
{
    const char *after_settings = NULL;
    for (struct str line; text.len;) {
        str_cut(text, '\n', &line, &text);
        if (is_header(line))
            return after_settings ? after_settings : line.ptr;
        if (is_setting(line))
            after_settings = text.ptr;
    }
    return NULL;
}

/* Copies the lines that stay, up to the next part that an earlier round has added. Returns whether
 * removals have left no setting among them. */
static bool copy_part(struct buffer *out, const struct source *source, const struct remedy *remedy,
                      struct str *rest)
{
    const char *presets = place_for_presets(skip_byte_order_mark(source->text));
    bool has_removal = false, has_setting = false;
    do {
        struct str line;
        if (rest->ptr == presets)
            append_presets(out, remedy);
        str_cut(*rest, '\n', &line, rest);
        if (is_removed(source, remedy, line)) {
            has_removal = true;
            continue;
        }
        has_setting |= is_setting(line);
        buffer_append(out, line);
        buffer_byte(out, '\n');
    } while (rest->len && !str_starts_with(*rest, "\n" ADDED_BY_WHY));
    return has_removal && !has_setting;
}

struct str amend_source(struct arena *arena, const struct source *source,
                        const struct remedy *remedy)
{
    struct buffer out = {.arena = arena}, added = {.arena = arena};
    struct str rest = skip_byte_order_mark(source->text);
    bool has_sections = place_for_presets(rest) != NULL;
    buffer_append(&out, str_between(source->text.ptr, rest.ptr));
    for (bool is_first = true; rest.len; is_first = false) {
        size_t start = out.length;
        if (copy_part(&out, source, remedy, &rest) && !is_first)
            out.length = start;
    }
    if (!has_sections)
        append_presets(&out, remedy);
    append_additions(&added, remedy);
    if (added.length)
        buffer_puts(&out, "\n" ADDED_BY_WHY "\n");
    for (size_t i = 0; i < remedy->cautions.count; i++)
        buffer_printf(&out, "# Note: %s.\n", terminal_safe(arena, remedy->cautions.items[i]));
    buffer_append(&out, buffer_text(&added));
    return buffer_text(&out);
}

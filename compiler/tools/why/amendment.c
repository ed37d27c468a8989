/* A remedy as policy text. */
#include "compiler/policy/canonical.h"
#include "compiler/tools/why/remedy.h"

#include <string.h>

void append_additions(struct buffer *out, const struct remedy *remedy)
{
    static const char *const sections[] = {"args", "net", "fs", "sandbox"};
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        bool has_header = false;
        for (size_t j = 0; j < remedy->additions.count; j++) {
            const struct new_line *line = &remedy->additions.items[j];
            if (strcmp(line->section, sections[i]) != 0)
                continue;
            if (!has_header)
                buffer_printf(out, "[%s]\n", sections[i]);
            has_header = true;
            append_setting(out, line->key, str_from(line->value));
            buffer_byte(out, '\n');
        }
    }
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

struct str amend_source(struct arena *arena, const struct source *source,
                        const struct remedy *remedy)
{
    struct buffer out = {.arena = arena};
    for (struct str rest = source->text, line; rest.len;) {
        str_cut(rest, '\n', &line, &rest);
        if (is_removed(source, remedy, line))
            continue;
        buffer_append(&out, line);
        buffer_byte(&out, '\n');
    }
    if (remedy->additions.count)
        buffer_puts(&out, "\n# Added by `postern why`.\n");
    for (size_t i = 0; i < remedy->cautions.count; i++)
        buffer_printf(&out, "# Note: %s.\n", terminal_safe(arena, remedy->cautions.items[i]));
    append_additions(&out, remedy);
    return buffer_text(&out);
}

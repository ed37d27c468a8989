#include "compiler/tools/why/report.h"
#include "compiler/policy/canonical.h"

#include "compiler/base/color.h"
#include "compiler/base/shown_word.h"

#include <string.h>

enum { MOST_SHOWN = 10 };

enum heading { DENIED, PROTECTED, FORBIDDEN, UNLISTABLE, ORDINARY, HARMLESS, HEADING_COUNT };

static const char *const headings[HEADING_COUNT] = {
    [DENIED] = "Denied by the policy:",
    [PROTECTED] = "Denied by a protection, which stays unless you change it yourself:",
    [FORBIDDEN] = "Denied to every confined program; only a policy with no [fs] allows it:",
    [UNLISTABLE] = "Denied because no `host` line can have such a name:",
    [ORDINARY] = "Ordinary permission errors, which no policy line would cure:",
    [HARMLESS] = "Probably harmless; programs try these and go on without:",
};

/* Denials that one change would allow. */
struct group {
    const char *advice; /* or null */
    size_t count;
    const struct denial *shown[MOST_SHOWN];
};

struct groups {
    ARRAY_OF(struct group);
};

static enum heading heading_of(const struct denial *denial)
{
    if (denial->need == NEED_NOTHING)
        return HEADING_COUNT;
    if (denial->is_harmless)
        return HARMLESS;
    if (denial->is_protected)
        return PROTECTED;
    if (denial->need == NEED_OTHER_NAME)
        return UNLISTABLE;
    return denial->need == NEED_PERMISSION       ? ORDINARY
           : denial->need == NEED_NO_CONFINEMENT ? FORBIDDEN
                                                 : DENIED;
}

static struct groups group_denials(const struct inquiry *inquiry, enum heading heading)
{
    struct groups groups = {0};
    struct set advice = {0};
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        const struct denial *denial = &inquiry->denials.items[i];
        if (heading_of(denial) != heading)
            continue;
        size_t index =
            set_intern(inquiry->arena, &advice, str_from(denial->advice ? denial->advice : ""));
        if (index >= groups.count)
            ARRAY_PUSH(inquiry->arena, &groups, (struct group){.advice = denial->advice});
        struct group *group = &groups.items[index];
        if (group->count++ < MOST_SHOWN)
            group->shown[group->count - 1] = denial;
    }
    return groups;
}

static void append_line(struct buffer *out, enum color color, const char *text)
{
    bool colored = color != COLOR_PLAIN && wants_color(stderr);
    buffer_printf(out, "%s%s%s\n", color_code(colored, color),
                  terminal_safe(out->arena, str_from(text)), color_code(colored, COLOR_PLAIN));
}

static void append_heading(struct buffer *out, const char *text)
{
    buffer_byte(out, '\n');
    append_line(out, COLOR_BOLD, text);
}

static void append_group(struct buffer *out, const struct group *group,
                         const struct host_layout *layout)
{
    for (size_t i = 0; i < group->count && i < MOST_SHOWN; i++) {
        const struct denial *denial = group->shown[i];
        const char *path = !denial->path            ? ""
                           : denial->path[0] == '/' ? spell_path(layout, denial->path)
                                                    : denial->path;
        append_line(out, COLOR_PLAIN,
                    arena_printf(out->arena, "  %s: %s%s%s", denial->process, denial->operation,
                                 *path ? " " : "", path));
    }
    if (group->count > MOST_SHOWN)
        buffer_printf(out, "  and %zu more\n", group->count - MOST_SHOWN);
    if (group->advice)
        append_line(out, COLOR_GREEN,
                    arena_printf(out->arena, "      to allow: %s", group->advice));
}

void append_denials(struct buffer *out, const struct inquiry *inquiry,
                    const struct host_layout *layout)
{
    for (int heading = 0; heading < HEADING_COUNT; heading++) {
        struct groups groups = group_denials(inquiry, (enum heading)heading);
        if (groups.count)
            append_heading(out, headings[heading]);
        for (size_t i = 0; i < groups.count; i++)
            append_group(out, &groups.items[i], layout);
    }
}

static void append_flag(struct buffer *out, const struct new_line *line)
{
    struct buffer written = {.arena = out->arena};
    append_setting(&written, line->key, str_from(line->value));
    const char *as_line = buffer_text(&written).ptr;
    bool needs_encoding = as_line[strcspn(as_line, "%=")] == '%';
    const char *setting = needs_encoding ? arena_printf(out->arena, "%s.%s", line->section, as_line)
                                         : arena_printf(out->arena, "%s.%s=%s", line->section,
                                                        line->key, line->value);
    buffer_printf(out, "--set %s\n", shown_word(out->arena, str_from(setting)));
}

void append_remedy(struct buffer *out, const struct remedy *remedy, const char *name)
{
    if (remedy->removals.count)
        append_heading(out, "Remove:");
    for (size_t i = 0; i < remedy->removals.count; i++)
        append_line(
            out, COLOR_PLAIN,
            arena_printf(out->arena, "  %s", describe_line(out->arena, remedy->removals.items[i])));
    if (!remedy->additions.count)
        return;
    append_heading(
        out, name ? arena_printf(out->arena,
                                 "Add to the end of %s, if the program should have this:", name)
                  : "Add these flags, if the program should have this:");
    for (size_t i = 0; i < remedy->cautions.count; i++)
        append_line(out, COLOR_YELLOW,
                    arena_printf(out->arena, "# Note: %s.", remedy->cautions.items[i].ptr));
    if (name)
        append_additions(out, remedy);
    for (size_t i = 0; !name && i < remedy->additions.count; i++)
        append_flag(out, &remedy->additions.items[i]);
}

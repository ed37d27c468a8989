#include "compiler/tools/why/report.h"
#include "compiler/policy/canonical.h"

#include "compiler/base/color.h"
#include "compiler/base/shown_word.h"

#include <string.h>

#define PROVISO "if the program should have this:"

enum { MOST_SHOWN = 10 };

static const char *const headings[HEADING_COUNT] = {
    [DENIED] = "Denied by the policy:",
    [PROTECTED] = "Denied by a protection, which stays unless you change it yourself:",
    [TOO_WIDE] = "Denied, and left to you, since the line would give away too much:",
    [FORBIDDEN] = "Denied to every confined program; only a policy with no [fs] allows it:",
    [UNLISTABLE] = "Denied because no `host` line can have such a name:",
    [ORDINARY] = "Ordinary permission errors, which no policy line would cure:",
    [UNCERTAIN] = "Also denied; programs often go on without these, but one may have mattered:",
    [HARMLESS] = "Probably harmless; the run succeeded without:",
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

static enum heading heading_of(const struct denial *denial, bool succeeded)
{
    if (denial->need == NEED_NOTHING)
        return HEADING_COUNT;
    if (denial->is_minor)
        return succeeded ? HARMLESS : UNCERTAIN;
    if (denial->hindrance)
        return denial->hindrance == HINDERED_BY_PROTECTION ? PROTECTED : TOO_WIDE;
    if (denial->advice)
        return DENIED;
    if (denial->need == NEED_OTHER_NAME)
        return UNLISTABLE;
    return denial->need == NEED_PERMISSION ? ORDINARY : FORBIDDEN;
}

static struct groups group_denials(const struct inquiry *inquiry, enum heading heading,
                                   bool succeeded)
{
    struct groups groups = {0};
    struct set advice = {0};
    for (size_t i = 0; i < inquiry->denials.count; i++) {
        const struct denial *denial = &inquiry->denials.items[i];
        if (heading_of(denial, succeeded) != heading)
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

enum heading append_denials(struct buffer *out, const struct inquiry *inquiry,
                            const struct host_layout *layout, bool succeeded)
{
    enum heading first = HEADING_COUNT;
    for (enum heading heading = DENIED; heading < HEADING_COUNT; heading++) {
        struct groups groups = group_denials(inquiry, heading, succeeded);
        if (!groups.count)
            continue;
        first = heading < first ? heading : first;
        append_heading(out, headings[heading]);
        for (size_t i = 0; i < groups.count; i++)
            append_group(out, &groups.items[i], layout);
    }
    return first;
}

static void append_flag(struct buffer *out, const struct new_line *line)
{
    struct buffer written = {.arena = out->arena};
    if (!*line->section) {
        buffer_printf(out, "--add %s\n", line->value);
        return;
    }
    append_setting(&written, line->key, str_from(line->value));
    const char *as_line = buffer_text(&written).ptr;
    bool needs_encoding = as_line[strcspn(as_line, "%=")] == '%';
    const char *setting = needs_encoding ? arena_printf(out->arena, "%s.%s", line->section, as_line)
                                         : arena_printf(out->arena, "%s.%s=%s", line->section,
                                                        line->key, line->value);
    buffer_printf(out, "--set %s\n", shown_word(out->arena, str_from(setting)));
}

static void append_cautions(struct buffer *out, const struct remedy *remedy)
{
    for (size_t i = 0; i < remedy->cautions.count; i++)
        append_line(out, COLOR_YELLOW,
                    arena_printf(out->arena, "# Note: %s.", remedy->cautions.items[i].ptr));
}

static void append_flags(struct buffer *out, const struct remedy *remedy)
{
    append_heading(out, "Add these flags, " PROVISO);
    append_cautions(out, remedy);
    for (size_t i = 0; i < remedy->additions.count; i++)
        append_flag(out, &remedy->additions.items[i]);
}

static void append_lines(struct buffer *out, const struct remedy *remedy, const char *name)
{
    struct buffer presets = {.arena = out->arena}, others = {.arena = out->arena};
    append_presets(&presets, remedy);
    append_additions(&others, remedy);
    if (presets.length)
        append_heading(out, arena_printf(out->arena, "Add to the top of %s, " PROVISO, name));
    buffer_append(out, buffer_text(&presets));
    if (others.length)
        append_heading(out, arena_printf(out->arena, "Add to the end of %s, " PROVISO, name));
    append_cautions(out, remedy);
    buffer_append(out, buffer_text(&others));
}

void append_remedy(struct buffer *out, const struct remedy *remedy, const char *name)
{
    if (remedy->removals.count)
        append_heading(out, "Remove:");
    for (size_t i = 0; i < remedy->removals.count; i++)
        append_line(
            out, COLOR_PLAIN,
            arena_printf(out->arena, "  %s", quote_line(out->arena, remedy->removals.items[i])));
    if (name)
        append_lines(out, remedy, name);
    else if (remedy->additions.count)
        append_flags(out, remedy);
}

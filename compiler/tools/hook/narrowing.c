/* Resolving every line of the presets takes longer than all the rest of an event, and most cannot
 * matter to it. Leaving out an optional grant allows nothing more, and no read_only line keeps
 * anyone from reading. So an event is first judged without those, and again with all if that may
 * differ. */
#include "compiler/tools/hook/hearing.h"

#include <string.h>

static bool writes(enum tool_kind kind)
{
    return kind == TOOL_WRITE || kind == TOOL_REPLACE || kind == TOOL_PATCH;
}

bool may_change_settings(const struct tool *tool)
{
    return writes(tool->kind) || tool->kind == TOOL_SHELL || tool->kind == TOOL_MONITOR;
}

static bool names_settings(const struct harness *harness, const char *written)
{
    return strstr(written, harness->directory) ||
           (harness->project_file && strstr(written, harness->project_file));
}

static struct list narrowed_list(struct arena *arena, const struct event *event, struct list list)
{
    struct buffer text = {.arena = arena};
    uint32_t count = 0;
    FOR_EACH (written, list) {
        if (*written == '-' &&
            !(may_change_settings(event->tool) && names_settings(event->harness, written)))
            continue;
        buffer_append(&text, (struct str){written, strlen(written) + 1});
        count++;
    }
    return (struct list){text.bytes, count};
}

static struct path_patterns hiding_patterns(struct arena *arena, struct path_patterns patterns)
{
    struct path_pattern *kept = ARENA_NEW(arena, struct path_pattern, patterns.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < patterns.count; i++)
        if (patterns.items[i].hides || *patterns.items[i].written != '-')
            kept[count++] = patterns.items[i];
    return (struct path_patterns){kept, count};
}

const struct order *narrowed_order(struct arena *arena, const struct event *event,
                                   const struct order *whole)
{
    struct order *order = memcpy(ARENA_NEW(arena, struct order, 1), whole, sizeof *whole);
    order->readable = narrowed_list(arena, event, whole->readable);
    if (!writes(event->tool->kind)) {
        order->read_only = narrowed_list(arena, event, whole->read_only);
        order->path_patterns = hiding_patterns(arena, whole->path_patterns);
    }
    return order;
}

bool keeps_carve_outs(const struct order *order, const struct order *whole)
{
    return order->read_only.count == whole->read_only.count &&
           order->path_patterns.count == whole->path_patterns.count;
}

void note_obstacle(struct hearing *hearing, const char *path)
{
    const char *real = path_is_absolute(path) ? real_path(path) : NULL;
    if (!real || !is_decided_by(path_map_ask(&hearing->judge->plan.grants.map, real), PATH_HIDDEN))
        hearing->ruling.may_lack_grant = true;
}

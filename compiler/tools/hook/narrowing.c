/* Reading and resolving every line of the presets takes longer than all the rest of an event, and
 * most cannot matter to it. Leaving out an optional grant allows nothing more, and no read_only
 * line keeps anyone from reading. So an event is first judged without those, and again with all if
 * that may differ. */
#include "compiler/tools/hook/hearing.h"

static bool writes(enum tool_kind kind)
{
    return kind == TOOL_WRITE || kind == TOOL_REPLACE || kind == TOOL_PATCH;
}

bool may_change_settings(const struct tool *tool)
{
    return writes(tool->kind) || tool->kind == TOOL_SHELL || tool->kind == TOOL_MONITOR;
}

struct omission omission_for(const struct event *event)
{
    struct omission omission = {.of_carve_outs = !writes(event->tool->kind)};
    if (may_change_settings(event->tool)) {
        omission.kept[0] = event->harness->directory;
        omission.kept[1] = event->harness->project_file;
    }
    return omission;
}

bool may_differ_in_full(const struct hearing *hearing, const struct omission *omission)
{
    return hearing->ruling.may_lack_grant ||
           (hearing->exposed.count && omission->has_omitted_carve_out);
}

void note_obstacle(struct hearing *hearing, const char *path)
{
    const char *real = path_is_absolute(path) ? real_path(path) : NULL;
    if (!real || !is_decided_by(path_map_ask(&hearing->judge->plan.grants.map, real), PATH_HIDDEN))
        hearing->ruling.may_lack_grant = true;
}

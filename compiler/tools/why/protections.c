/* Denials that the policy's writer asked for. Each gets the words for undoing it, and no line. */
#include "compiler/base/file_name.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/why/remedy.h"

#include <string.h>

static const char *spell_grant(const struct remedy_pass *work, const char *key, const char *path)
{
    return spell_addition(work->arena, "fs", key, spell_path(work->layout, path));
}

static const char *top_of_carve_out(const struct remedy_pass *work, const char *path)
{
    for (const char *above; path[1]; path = above) {
        above = file_directory(work->arena, path);
        if (!is_carved_out(path_map_ask(&work->inquiry->map, above)))
            break;
    }
    return path;
}

/* A write grant overrules a preset's line if it is spelled as that is, and a pattern if it names an
 * existing match. Returns such a path, or null. */
static const char *overruling_path(const struct remedy_pass *work, const struct denial *denial)
{
    const char *top = top_of_carve_out(work, denial->path);
    for (const struct path_rule *rule = work->inquiry->map.first; rule; rule = rule->next)
        if (rule->kind == PATH_READ_ONLY && rule->line && strcmp(rule->path, top) == 0)
            return ((const struct value *)rule->line)->text.ptr;
    if (!denial->obstacle->pattern)
        return ((const struct value *)denial->obstacle->line)->text.ptr;
    return is_carved_out(path_map_ask(&work->inquiry->map, top)) && path_exists(top)
               ? spell_path(work->layout, top)
               : NULL;
}

/* A preset's line cannot be removed, and nothing overrules one that hides. */
static const char *advise_on_preset(const struct remedy_pass *work, const struct denial *denial)
{
    const struct value *line = denial->obstacle->line;
    const char *preset = line->place.source->name;
    const char *path = denial->obstacle->kind == PATH_HIDDEN ? NULL : overruling_path(work, denial);
    if (path)
        return arena_printf(work->arena, "%s, which overrules `preset = %s` there",
                            spell_addition(work->arena, "fs", "read_write", path), preset);
    return arena_printf(
        work->arena,
        "in place of `preset = %s`, include what `postern explain %s` prints, less `%.*s`", preset,
        preset, STR_ARG(str_trim(place_line(line->place))));
}

const char *advise_on_obstacle(const struct remedy_pass *work, const struct denial *denial)
{
    struct arena *arena = work->arena;
    const struct path_rule *rule = denial->obstacle;
    const struct value *value = rule->line;
    if (!value)
        return arena_printf(arena, "%s, which lets a run change its own policy or launcher",
                            spell_grant(work, "read_write", rule->path));
    if (value->place.source->kind == SOURCE_PRESET && rule->kind != PATH_TMPFS)
        return advise_on_preset(work, denial);
    const char *line = quote_line(arena, value);
    if (denial->need == NEED_NO_COVER)
        return arena_printf(arena, "remove %s", line);
    const char *grant = spell_grant(work, key_for(denial), denial->target);
    if (strcmp(rule->path, denial->target) != 0)
        return arena_printf(arena, "%s, an exception to %s", grant, line);
    return is_carved_out(path_map_ask(&work->inquiry->map, rule->path))
               ? arena_printf(arena, "remove %s", line)
               : arena_printf(arena, "%s, and remove %s", grant, line);
}

static const char *way_around(const struct remedy_pass *work, const struct denial *denial)
{
    if (denial->obstacle)
        return advise_on_obstacle(work, denial);
    if (denial->need == NEED_UNIX_SOCKETS)
        return "[sandbox] without = sockets, which opens every Unix socket on this host";
    if (denial->need == NEED_PROCESSES)
        return "[sandbox] hide_processes = false, on a host that has Landlock";
    if (denial->need == NEED_EXECUTION)
        return arena_printf(work->arena, "remove %s",
                            quote_line(work->arena, &work->inquiry->policy->exec.noexec));
    return NULL;
}

void name_protections(struct remedy_pass *work)
{
    FOR_EACH_OPEN (denial, work)
        if ((denial->advice = way_around(work, denial)))
            denial->hindrance = HINDERED_BY_PROTECTION;
}

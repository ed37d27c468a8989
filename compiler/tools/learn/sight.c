/* On a host without Landlock the program has a root that holds only its grants. So there it also
 * needs the files that it only looks for, and the links that it follows. */
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/tracer/reach.h"
#include "runtime/linux/mount/usual_links.h"
#include "runtime/order/match.h"

#include <string.h>

/* The system's files differ from host to host anyway, so programs cope with their absence. */
static bool belongs_to_job(const struct draft *draft, const char *path)
{
    const struct host_layout *layout = &draft->layout;
    if (path_within(path, "/dev") || path_within(path, "/proc"))
        return false;
    if (is_in_arguments(layout, path))
        return true;
    if (!path_within(path, layout->start) || strcmp(path, layout->start) == 0)
        return false;
    return !is_wide(layout, layout->start) ||
           is_in_arguments(layout, path + strlen(layout->start) + (layout->start[1] != '\0'));
}

static bool holds_credentials(const struct draft *draft, const char *path)
{
    const char *directory = file_directory(draft->arena, path);
    if (caution_for(&draft->layout, path, false))
        return true;
    struct strs found = credentials_beneath(&draft->layout, directory);
    return !uncovered_paths(draft->arena, (struct strs){&(struct str){path, strlen(path)}, 1, 1},
                            found)
                .count;
}

void read_files_looked_for(struct draft *draft)
{
    const struct notes *notes = draft->notes;
    struct path_set read = path_set_of(draft->read), written = path_set_of(draft->written);
    for (size_t i = 0; i < notes->looked_for.members.count; i++) {
        const char *path = notes->looked_for.members.items[i].ptr;
        struct file_facts facts;
        if (!outermost_over(&read, path) && !outermost_over(&written, path) &&
            !uses_of(notes, path) && belongs_to_job(draft, path) && file_facts(path, &facts) == 0 &&
            facts.kind == FILE_REGULAR && !holds_credentials(draft, path))
            ARRAY_PUSH(draft->arena, &draft->read, str_from(path));
    }
}

struct sight {
    struct arena *arena;
    const struct path_map *map;
    struct set links; /* that a new root has, although no grant covers them */
};

static void add_links(struct sight *sight, const struct strings *links)
{
    for (size_t i = 0; i < links->count; i++)
        set_add(sight->arena, &sight->links, str_from(links->items[i]));
}

static struct sight sight_of(struct arena *arena, const struct plan *plan)
{
    static const struct list usual = {USUAL_LINKS};
    struct sight sight = {.arena = arena, .map = &plan->grants.map};
    FOR_EACH (path, usual)
        set_add(arena, &sight.links, str_from(path));
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        add_links(&sight, &grant->links);
    return sight;
}

static bool is_in_sight(const struct sight *sight, const char *link)
{
    return path_map_ask(sight->map, link).access != MAY_NOTHING ||
           path_within(link, "/etc/alternatives") || path_within(link, "/dev") ||
           set_find(&sight->links, str_from(link)) != SET_ABSENT;
}

/* Whether a name leads to something that is granted, through a link that is out of sight. */
static bool needs_line(const struct sight *sight, const char *name)
{
    struct memory_mark mark = mark_memory();
    struct strings links = {0};
    const char *real;
    bool is_granted = os_real_path(name, &real, &links) >= 0 &&
                      path_map_ask(sight->map, real).access != MAY_NOTHING;
    size_t seen = 0;
    while (seen < links.count && is_in_sight(sight, links.items[seen]))
        seen++;
    release_memory(mark);
    return is_granted && seen < links.count;
}

/* Returns the shortest start of a name that needs a line, or null. */
static const char *name_to_grant(const struct sight *sight, const char *name)
{
    const char *shortest = NULL;
    while (name[1] && !path_exists(name))
        name = file_directory(sight->arena, name);
    for (; name[1] && needs_line(sight, name); name = file_directory(sight->arena, name))
        shortest = name;
    return shortest;
}

static void put_links(struct draft *draft, struct sight sight)
{
    struct arena *arena = draft->arena;
    struct strs names = {0};
    for (size_t i = 0; i < draft->notes->names.members.count; i++) {
        const char *name = name_to_grant(&sight, draft->notes->names.members.items[i].ptr), *real;
        struct strings links = {0};
        if (!name || strcmp(name, draft->program) == 0 || os_real_path(name, &real, &links) < 0)
            continue;
        add_links(&sight, &links);
        ARRAY_PUSH(arena, &names, str_from(path_normal(name, STEPS_KEPT)));
    }
    strs_sort(&names);
    if (names.count)
        draft_comment(draft, "links to what is granted; without Landlock, only those named exist");
    for (size_t i = 0; i < names.count; i++)
        draft_setting(draft, "readable",
                      arena_printf(arena, "-%s", spell_grant(draft, names.items[i].ptr)));
}

/* A grant would give away all that is in such a directory, so that is left to the user. */
static void mention_unseen_directory(struct draft *draft, const struct plan *plan)
{
    const struct strs *paths = &draft->notes->looked_for.members;
    struct set on_the_way = {0};
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next) {
        const char *path = grant->path;
        while (set_add(draft->arena, &on_the_way, str_from(path)))
            path = file_directory(draft->arena, path);
    }
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i].ptr;
        if (!path_map_ask(&plan->grants.map, path).rule && belongs_to_job(draft, path) &&
            set_find(&on_the_way, paths->items[i]) == SET_ABSENT &&
            !path_within(draft->layout.start, path) && is_directory_path(path)) {
            draft_comment(draft,
                          "without Landlock, %s will seem to be missing unless it is granted",
                          spell_grant(draft, path));
            return;
        }
    }
}

void draft_sight(struct draft *draft)
{
    const char *text = str_copy(draft->arena, buffer_text(&draft->text));
    const struct plan *plan = preview_text(draft->arena, text, draft->program);
    put_links(draft, sight_of(draft->arena, plan));
    mention_unseen_directory(draft, plan);
}

/* Where the program may lie: path.root and path.deny. */
#include "compiler/tools/diff/paths.h"

static struct path_set set_of_paths(struct arena *arena, const struct values *paths)
{
    struct path_set set = {0};
    for (size_t i = 0; i < paths->count; i++)
        path_set_add(&set, pseudo_path(arena, paths->items[i].text));
    return set;
}

/* With no path.root, the program may lie anywhere. */
static struct path_set roots_of(struct arena *arena, const struct policy *policy)
{
    struct path_set roots = set_of_paths(arena, &policy->path.root);
    if (!roots.members.count)
        path_set_add(&roots, "/");
    return roots;
}

static void note_uncovered(const struct comparison *comparison, const char *key, const char *verb,
                           struct path_set paths, struct path_set covers)
{
    for (size_t i = 0; i < paths.members.count; i++)
        if (!outermost_over(&covers, paths.members.items[i]))
            note_gain(comparison, key, "%s %s", verb,
                      shown_path(comparison->arena, paths.members.items[i]));
}

void compare_program_places(const struct comparison *comparison)
{
    struct arena *arena = comparison->arena;
    const struct policy *from = comparison->from, *to = comparison->to;
    note_uncovered(comparison, "path.root", "runs a program anywhere beneath", roots_of(arena, to),
                   roots_of(arena, from));
    note_uncovered(comparison, "path.deny", "runs a program beneath",
                   set_of_paths(arena, &from->path.deny), set_of_paths(arena, &to->path.deny));
}

/* What carve-outs and tmpfs need, by whatever means they are enforced. */
#include "runtime/plan/grants.h"

/* Renaming a directory above a carve-out would leave the carve-out's name free for the program.
 * So all between it and the outermost write grant is pinned, and that grant is noted. */
static void pin_above(const struct grants *grants, const char *path, bool itself,
                      struct path_set *pins, struct path_set *pinned_grants)
{
    const struct path_member *member = outermost_over(&grants->writable, path);
    const char *top = member ? member->path : NULL;
    size_t length = strlen(path);
    for (size_t end = top ? strlen(top) + 1 : SIZE_MAX; end < length + itself; end++) {
        if (path[end] == '/' || end == length) {
            path_set_add(pins, substring(path, end));
            path_set_add(pinned_grants, top);
        }
    }
}

struct strings list_pins(const struct grants *grants, struct path_set *pinned_grants)
{
    const struct strings *guarded[] = {&grants->carved.members, &grants->hidden.members,
                                       &grants->guarded_links};
    struct path_set pins = {0};
    for (size_t list = 0; list < 3; list++)
        for (size_t i = 0; i < guarded[list]->count; i++)
            pin_above(grants, guarded[list]->items[i], guarded[list] == &grants->guarded_links,
                      &pins, pinned_grants);
    return pins.members;
}

bool is_ungranted(const struct grants *grants, const char *directory, size_t from_depth)
{
    for (const struct grant *grant = grants->all; grant; grant = grant->next)
        if (strlen(grant->path) > from_depth && path_within(directory, grant->path))
            return false;
    return true;
}

bool let_scratch_stand_in(struct launch *launch)
{
    const struct strings *paths = &launch->grants->tmpfs.members;
    const char *tmp = real_path("/tmp");
    bool can = paths->count == 1 && tmp && strcmp(paths->items[0], tmp) == 0 &&
               is_ungranted(launch->grants, tmp, 0);
    if (can && !launch->scratch) {
        name_scratch(launch);
        build_environment(launch);
    }
    return can;
}

/* What the grants ask of the means, whichever those are. */
#include "runtime/plan/resolving.h"

/* Whether the program must not be able to change where a grant's path leads. */
static bool is_cover(const struct grant *grant)
{
    return grant->kind != PATH_WRITABLE && grant->kind != PATH_READABLE &&
           grant->kind != PATH_SOCKET;
}

/* Renaming a directory above a carve-out would leave the carve-out's name free for the program.
 * So all between it and the outermost write grant is pinned. */
static void pin_above(const struct grants *grants, const char *path, bool itself,
                      struct path_set *pins)
{
    const struct path_rule *top = path_map_ask(&grants->map, path).write_grant;
    size_t length = strlen(path);
    for (size_t end = top ? strlen(top->path) + 1 : SIZE_MAX; end < length + itself; end++)
        if (path[end] == '/' || end == length)
            path_set_add(pins, substring(path, end));
}

struct strings list_pins(const struct grants *grants)
{
    struct path_set pins = {0};
    for (const struct grant *grant = grants->first; grant; grant = grant->next) {
        if (is_cover(grant))
            pin_above(grants, grant->path, grant->pattern || grant->own == OWN_NAME, &pins);
        for (size_t i = 0; is_cover(grant) && i < grant->links.count; i++)
            pin_above(grants, grant->links.items[i], true, &pins);
    }
    return pins.members;
}

static struct strings links_to_pin(const struct grants *grants, const struct grant *grant)
{
    struct strings links = {0};
    for (size_t i = 0; is_cover(grant) && i < grant->links.count; i++)
        if (path_map_ask(&grants->map, grant->links.items[i]).write_grant)
            strings_add(&links, grant->links.items[i]);
    return links;
}

struct strings list_covered_names(struct plan *plan)
{
    struct strings names = {0};
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next) {
        struct strings links = links_to_pin(&plan->grants, grant);
        strings_add_all(&names, &links);
        if (has_file(grant) && takes_from_grants(plan, grant))
            strings_add(&names, grant->path);
    }
    return names;
}

/* Returns the traits that a carve-out leaves to a launch. A mount on a file is lost whenever an
 * editor saves it, and Git takes one that hides for a change. */
static uint32_t traits_left_by(const struct grants *grants, const struct grant *grant)
{
    struct os_status status;
    if (!has_file(grant))
        return 0;
    bool suits =
        os_status(OS_HERE, grant->path, false, &status) >= 0 && status.kind == KIND_DIRECTORY &&
        (grant->kind != PATH_HIDDEN || !path_map_ask(&grants->map, grant->path).write_grant);
    return TRAIT_COVERS_EXIST | (suits ? TRAIT_SUITS_MOUNTS : 0U);
}

/* A scratch directory that stands in for /tmp has no name yet, but any other beside it will do. */
static bool hides_own_places(const struct plan *plan)
{
    struct path_set hidden = {0}, places = {0};
    const struct grant *first = plan->grants.first;
    for (const struct grant *grant = first; grant; grant = grant->next)
        if (grant->kind == PATH_HIDDEN || grant->kind == PATH_TMPFS)
            path_set_add(grant->kind == PATH_HIDDEN ? &hidden : &places, grant->path);
    if (!hidden.members.count || (!plan->scratch && !plan->order->tmpfs.count))
        return false;
    for (const struct grant *grant = first; grant; grant = grant->next)
        if ((grant->kind == PATH_HIDDEN && outermost_over(&places, grant->path)) ||
            (grant->kind == PATH_TMPFS && outermost_over(&hidden, grant->path)))
            return true;
    return outermost_over(&hidden, plan->scratch ? plan->scratch : name_scratch(plan->call));
}

static void weigh_carve_outs(struct plan *plan)
{
    struct grants *grants = &plan->grants;
    uint32_t traits = TRAIT_NOTHING_TO_COVER | TRAIT_COVERS_EXIST | TRAIT_SUITS_MOUNTS;
    for (const struct grant *grant = grants->first; grant; grant = grant->next) {
        if (!traits && (grants->hides || grant->kind != PATH_HIDDEN))
            continue;
        bool takes = takes_from_grants(plan, grant);
        if (takes)
            traits &= traits_left_by(grants, grant);
        if (links_to_pin(grants, grant).count ||
            (grant->kind == PATH_READ_ONLY && gives_access(grant) &&
             path_map_ask(&grants->map, grant->path).write_grant))
            traits &= ~(uint32_t)TRAIT_NOTHING_TO_COVER;
        grants->hides |= grant->kind == PATH_HIDDEN && takes;
    }
    grants->hides = grants->hides || hides_own_places(plan);
    /* Putting a directory back would not bring the caller back to it. */
    if (grants->keeps_start)
        traits &= ~(uint32_t)TRAIT_NOTHING_TO_COVER;
    plan->traits |= traits;
    plan->choice.needed |= traits & TRAIT_NOTHING_TO_COVER ? 0U : GUARANTEE_CARVE_OUTS;
}

bool is_base_device(const struct grant *grant)
{
    return grant->written && after_prefix(grant->written, "-/dev/") &&
           !path_within(grant->path, "/dev/shm") && path_within(grant->path, "/dev");
}

static bool keeps_files(const struct grant *grant)
{
    struct os_status status;
    return grant->kind == PATH_WRITABLE && !is_base_device(grant) &&
           (os_status(OS_HERE, grant->path, false, &status) < 0 || status.kind != KIND_OTHER);
}

static uint32_t traits_of_tmpfs(const struct grants *grants)
{
    const char *tmp = NULL;
    for (const struct grant *grant = grants->first; grant; grant = grant->next) {
        if (grant->kind != PATH_TMPFS)
            continue;
        tmp = real_path("/tmp");
        if (!tmp || strcmp(grant->path, tmp) != 0)
            return 0;
    }
    if (!tmp)
        return TRAIT_NO_TMPFS;
    return TRAIT_ONLY_TMP | (path_map_ask(&grants->map, tmp).is_granted ? 0U : TRAIT_TMP_UNGRANTED);
}

void weigh_grants(struct plan *plan)
{
    bool keeps = false, has_socket = false;
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next) {
        keeps = keeps || keeps_files(grant);
        has_socket |= grant->kind == PATH_SOCKET;
    }
    plan->traits |= (keeps ? 0U : TRAIT_KEEPS_NO_FILES) |
                    (has_socket ? 0U : TRAIT_NO_SOCKET_GRANT) | traits_of_tmpfs(&plan->grants);
    weigh_carve_outs(plan);
}

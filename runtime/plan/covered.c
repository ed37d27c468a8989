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
            pin_above(grants, grant->path, false, &pins);
        for (size_t i = 0; is_cover(grant) && i < grant->links.count; i++)
            pin_above(grants, grant->links.items[i], true, &pins);
    }
    return pins.members;
}

/* Whether there is one besides those of fs.hide, for which the order has the guarantee already. */
static bool has_carve_outs(const struct grants *grants)
{
    for (const struct grant *grant = grants->first; grant; grant = grant->next) {
        if (grant->kind == PATH_READ_ONLY && path_map_ask(&grants->map, grant->path).write_grant)
            return true;
        for (size_t i = 0; is_cover(grant) && i < grant->links.count; i++)
            if (path_map_ask(&grants->map, grant->links.items[i]).write_grant)
                return true;
    }
    return false;
}

/* A grant may lie above a hidden path or beneath it. */
static bool hides_anything(const struct plan *plan)
{
    const struct grants *grants = &plan->grants;
    for (const struct grant *grant = grants->first; grant && plan->order->hide.count;
         grant = grant->next) {
        struct path_answer answer = path_map_ask(&grants->map, grant->path);
        if (is_decided_by(answer, PATH_HIDDEN) && answer.is_granted)
            return true;
    }
    return false;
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

static bool is_ungranted_tmp(const struct grants *grants, const char *path)
{
    const char *tmp = real_path("/tmp");
    return tmp && strcmp(path, tmp) == 0 && !path_map_ask(&grants->map, tmp).is_granted;
}

void weigh_grants(struct plan *plan)
{
    const struct grants *grants = &plan->grants;
    bool keeps = false, has_socket = false, has_tmpfs = false, has_other_tmpfs = false;
    for (const struct grant *grant = grants->first; grant; grant = grant->next) {
        keeps = keeps || keeps_files(grant);
        has_socket |= grant->kind == PATH_SOCKET;
        has_tmpfs |= grant->kind == PATH_TMPFS;
        has_other_tmpfs |= grant->kind == PATH_TMPFS && !is_ungranted_tmp(grants, grant->path);
    }
    bool carves = has_carve_outs(grants);
    plan->choice.needed |= carves ? GUARANTEE_CARVE_OUTS : 0U;
    plan->traits |=
        (keeps ? 0U : TRAIT_KEEPS_NO_FILES) | (has_socket ? 0U : TRAIT_NO_SOCKET_GRANT) |
        (carves || hides_anything(plan) ? 0U : TRAIT_NOTHING_TO_COVER) |
        (has_tmpfs ? 0U : TRAIT_NO_TMPFS) | (has_tmpfs && !has_other_tmpfs ? TRAIT_ONLY_TMP : 0U);
}

/* A carve-out covers a file, and not a name. So the file must have no other name, and the receipt
 * must not claim a carve-out whose name has gone to another file. */
#include "runtime/plan/resolving.h"

static bool is_carve_out(const struct grants *grants, const struct grant *grant)
{
    if (grant->kind != PATH_HIDDEN && grant->kind != PATH_READ_ONLY)
        return false;
    struct path_answer answer = path_map_ask(&grants->map, grant->path);
    return answer.rule && answer.rule->line == grant &&
           (grant->kind == PATH_HIDDEN ? answer.is_granted : is_carved_out(answer));
}

/* An earlier run may have made the second name, while an optional path was not there yet. */
const struct error *examine_carve_outs(struct plan *plan)
{
    for (struct grant *grant = plan->grants.first; grant; grant = grant->next) {
        if (!is_carve_out(&plan->grants, grant))
            continue;
        TRY(error_of(os_status(OS_HERE, grant->path, false, &grant->covered), "examine",
                     grant->label));
        if (grant->covered.has_other_names &&
            path_map_ask(&plan->grants.map, grant->path).write_grant)
            return refusal(FAIL_START,
                           "the carve-out '%s' has another name, a hard link, which would not be "
                           "covered; remove that link, or replace the file by a copy",
                           grant->label);
    }
    return NULL;
}

/* The files of /proc are made afresh, with new numbers, whenever the kernel has forgotten them. */
static bool was_replaced(const struct grant *grant)
{
    struct os_status now;
    int64_t result = os_status(OS_HERE, grant->path, false, &now);
    return result >= 0 && !is_same_file(&now, &grant->covered) &&
           !path_within(grant->path, "/proc");
}

const char *find_lost_carve_out(const struct plan *plan)
{
    const struct grants *grants = &plan->grants;
    for (const struct grant *grant = grants->first; grant; grant = grant->next)
        if (!plan->host.covers_by_name && is_carve_out(grants, grant) && was_replaced(grant))
            return grant->path;
    for (size_t i = 0; i < grants->hidden_if_made.members.count; i++) {
        const char *path = grants->hidden_if_made.members.items[i];
        struct os_status now;
        if (path_map_ask(&grants->map, path).access != MAY_NOTHING &&
            os_status(OS_HERE, path, false, &now) >= 0)
            return path;
    }
    return NULL;
}

/* The files that say what the next run may do. They enter the path map as read-only, but ask
 * nothing of the means: where none of those can keep them so, the platform puts them back. */
#include "runtime/plan/lines.h"

/* A line that names the very file means to let it be changed, unless a run may have led it there.
 */
static bool is_named_on_purpose(const struct plan *plan, const struct path_rule *rule,
                                const char *path)
{
    const struct grant *line = rule->line;
    return strcmp(rule->path, path) == 0 && !plantable_link(plan, &line->links);
}

/* A file that the run may change through a {write} word is in no grant yet. */
static bool is_exposed(const struct plan *plan, enum own_kind own, const char *path)
{
    const struct path_answer answer = path_map_ask(&plan->grants.map, path);
    if (path_within(path, "/proc") || path_within(path, "/dev/fd"))
        return false;
    if (answer.access == MAY_WRITE)
        return own == OWN_NAME ? may_change(&plan->grants, path_parent(path))
                               : !is_named_on_purpose(plan, answer.rule, path);
    for (const struct file_request *request = plan->admission.requests; request;
         request = request->next)
        if (request->writes && strcmp(request->path, path) == 0)
            return true;
    return false;
}

/* What the launcher may not reach, the program may not either, unless it can change the modes. */
static const struct error *error_unless_unreachable(const struct plan *plan, int64_t result,
                                                    const char *path)
{
    bool is_closed = result < 0 && os_fault(result) == FAULT_DENIED &&
                     !may_change(&plan->grants, real_if_made(path, NULL, false));
    return is_closed || is_missing(result) ? NULL : error_of(result, "protect", path);
}

static const struct error *add_own(struct plan *plan, enum own_kind own, const char *path,
                                   bool may_be_missing)
{
    struct grant grant = {.kind = PATH_READ_ONLY, .label = path, .path = path, .own = own};
    if (!is_exposed(plan, own, path))
        return NULL;
    int64_t result = os_status(OS_HERE, path, false, &grant.found);
    grant.is_missing = is_missing(result);
    if (result >= 0 ? own == OWN_NAME || grant.found.kind == KIND_FILE
                    : grant.is_missing && may_be_missing)
        add_grant(&plan->grants, &grant);
    return error_unless_unreachable(plan, result, path);
}

const struct error *keep_passed_directories(struct plan *plan, const char *path)
{
    for (const char *slash = path; (slash = find_step_up(slash + 1));) {
        const char *real = real_path(substring(path, (size_t)(slash - path)));
        if (real)
            TRY(add_own(plan, OWN_NAME, real, false));
    }
    return NULL;
}

static const struct error *protect_file(struct plan *plan, const char *path, bool may_be_missing)
{
    struct strings links = {0};
    const char *real;
    if (!path || (!plan->anchors.cwd && !path_is_absolute(path)))
        return NULL;
    const char *whole = path_join(plan->anchors.cwd, path);
    TRY(keep_passed_directories(plan, whole));
    int64_t result = os_real_path(whole, &real, &links);
    if (result < 0)
        return error_unless_unreachable(plan, result, whole);
    for (size_t i = 0; i < links.count; i++)
        TRY(add_own(plan, OWN_NAME, links.items[i], false));
    return add_own(plan, OWN_FILE, real, may_be_missing);
}

/* Spares the many policies that write nothing a look at the launcher's path. */
static bool may_write_anywhere(const struct plan *plan)
{
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        if (grant->kind == PATH_WRITABLE && !is_base_device(grant))
            return true;
    return plan->admission.requests != NULL;
}

/* Without a `.git` the next run would get the repository above, or lack the lines that rest on it.
 */
static const struct error *protect_markers(struct plan *plan)
{
    bool is_relied_on = plan->grants.rests_on_repository;
    for (const struct repository *each = plan->repository; each;
         each = is_relied_on ? each->outer : NULL)
        if (each->has_pointer)
            TRY(protect_file(plan, each->marker, false));
        else if (is_relied_on || each->is_nested)
            TRY(add_own(plan, OWN_NAME, each->marker, false));
    return NULL;
}

static bool climbs(const char *written)
{
    return is_written_relative(written) && path_within(path_normal(written, STEPS_TAKEN), "..");
}

static bool has_path(const struct order *order, bool (*fits)(const char *written))
{
    const struct list lists[] = {order->read_write, order->readable, order->read_only,
                                 order->hide,       order->tmpfs,    order->sockets};
    bool has_one = order->workdir && fits(order->workdir);
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        FOR_EACH (written, lists[i])
            has_one |= fits(written + (*written == '-'));
    for (uint32_t i = 0; i < order->path_patterns.count; i++)
        has_one |= fits(order->path_patterns.items[i].directory);
    return has_one;
}

bool may_keep_start(const struct order *order)
{
    return has_path(order, climbs) || has_path(order, starts_in_repository);
}

static bool may_change_repository(const struct plan *plan, const char *start)
{
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        if (grant->kind == PATH_WRITABLE && !is_base_device(grant) &&
            !share_repository(grant->path, start))
            return true;
    return false;
}

/* The caller's shell follows a directory that is moved, and then has other parents. */
static const struct error *protect_start(struct plan *plan)
{
    const struct order *order = plan->order;
    const char *start = plan->anchors.cwd;
    if (!start || (order->workdir && !is_written_relative(order->workdir)) ||
        !is_exposed(plan, OWN_NAME, start))
        return NULL;
    plan->grants.keeps_start = has_path(order, climbs) ||
                               (plan->has_sought_repository && may_change_repository(plan, start));
    return plan->grants.keeps_start ? add_own(plan, OWN_NAME, start, false) : NULL;
}

const struct error *protect_own_files(struct plan *plan)
{
    const struct call *call = plan->call;
    if (!may_write_anywhere(plan))
        return NULL;
    TRY(protect_file(plan, call->self, false));
    for (size_t i = 0; i < call->sources.count; i++)
        TRY(protect_file(plan, call->sources.items[i], false));
    for (size_t i = 0; i < call->policy_locks.count; i++)
        TRY(protect_file(plan, call->policy_locks.items[i], true));
    TRY(protect_markers(plan));
    return protect_start(plan);
}

/* The files that say what the next run may do. They enter the path map as read-only, but ask
 * nothing of the means: where none of those can keep them so, the platform puts them back. */
#include "runtime/plan/resolving.h"

/* A file that the run may change through a {write} word is in no grant yet. */
static bool is_exposed(const struct plan *plan, const char *path)
{
    const struct path_answer answer = path_map_ask(&plan->grants.map, path);
    if (path_within(path, "/proc") || path_within(path, "/dev/fd"))
        return false;
    if (answer.access == MAY_WRITE)
        return strcmp(answer.rule->path, path) != 0;
    for (const struct file_request *request = plan->admission.requests; request;
         request = request->next)
        if (request->writes && strcmp(request->path, path) == 0)
            return true;
    return false;
}

/* What the launcher may not reach, the program may not either. */
static const struct error *error_unless_unreachable(int64_t result, const char *path)
{
    bool is_unreachable = result < 0 && (is_missing(result) || os_fault(result) == FAULT_DENIED);
    return is_unreachable ? NULL : error_of(result, "protect", path);
}

static const struct error *add_own(struct plan *plan, enum own_kind own, const char *path,
                                   bool may_be_missing)
{
    struct grant grant = {.kind = PATH_READ_ONLY, .label = path, .path = path, .own = own};
    if (!is_exposed(plan, path))
        return NULL;
    int64_t result = os_status(OS_HERE, path, false, &grant.found);
    grant.is_missing = is_missing(result);
    if (result >= 0 ? own == OWN_NAME || grant.found.kind == KIND_FILE
                    : grant.is_missing && may_be_missing)
        add_grant(&plan->grants, &grant);
    return error_unless_unreachable(result, path);
}

const struct error *keep_passed_directories(struct plan *plan, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        const char *rest = after_prefix(slash, "/..");
        const char *real = rest && (!*rest || *rest == '/')
                               ? real_path(substring(path, (size_t)(slash - path)))
                               : NULL;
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
        return error_unless_unreachable(result, path);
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

static const struct error *protect_marker(struct plan *plan, const struct repository *repository)
{
    if (repository->has_pointer)
        return protect_file(plan, repository->marker, false);
    return repository->is_nested ? add_own(plan, OWN_NAME, repository->marker, false) : NULL;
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
    return plan->repository ? protect_marker(plan, plan->repository) : NULL;
}

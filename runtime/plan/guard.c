/* Refusing what an earlier run may have arranged for this one. */
#include "runtime/plan/lines.h"

static struct path_answer ask_changeable(const struct plan *plan, const char *path)
{
    return path_map_ask(&plan->grants.changeable, path);
}

static bool is_changeable(const struct plan *plan, const char *path)
{
    return ask_changeable(plan, path).access == MAY_WRITE;
}

const char *plantable_link(const struct plan *plan, const struct strings *links)
{
    for (size_t i = 0; i < links->count; i++)
        if (is_changeable(plan, links->items[i]))
            return links->items[i];
    return NULL;
}

/* Returns a file or a link by which a run can have chosen this interpreter, or null. */
static const char *plantable_namer(const struct plan *plan, const struct grant *grant)
{
    while ((grant = grant->named_by)) {
        const char *link = plantable_link(plan, &grant->links);
        if (link || is_changeable(plan, grant->path))
            return link ? link : grant->path;
    }
    return NULL;
}

static bool is_suspect(const struct plan *plan, const struct grant *grant)
{
    return plantable_link(plan, &grant->links) || plantable_namer(plan, grant);
}

/* A plain read_only line has held in every earlier run, unless the policy excuses it. An optional
 * one, a pattern or a placeholder may have come with a newer preset, or have meant other files
 * then. A `hide` or a tmpfs proves nothing: a run may have made it, as a link to anywhere. */
static bool has_always_held(const struct plan *plan, const struct grant *grant)
{
    return grant->kind == PATH_READ_ONLY && has_file(grant) && grant->written &&
           !grant->is_optional && !has_placeholder(grant->written) &&
           !(plan->order->without & GUARANTEE_CARVE_OUTS);
}

void mark_work_trees(struct plan *plan)
{
    for (const struct repository *each = plan->repository; each; each = each->outer)
        if (each->is_project && plan->grants.has_relative_writes)
            path_map_add(&plan->grants.changeable, PATH_WRITABLE, each->top, NULL);
}

void mark_changeable(struct plan *plan, const struct grant *grant)
{
    if (grant->kind == PATH_WRITABLE || has_always_held(plan, grant))
        path_map_add(&plan->grants.changeable, grant->kind, grant->path, grant);
    if (is_relative_write_grant(grant)) {
        plan->grants.has_relative_writes = true;
        mark_work_trees(plan);
    }
}

/* Whatever takes access away counts, however it is reached. A read_only line that is suspect or
 * missing counts only as far as it does that. */
struct guard begin_guard(const struct plan *plan)
{
    struct guard guard = {.plan = plan};
    const struct grant *first = plan->grants.first;
    for (const struct grant *grant = first; grant; grant = grant->next)
        if (grant->kind == PATH_HIDDEN ? !grant->pattern
                                       : has_file(grant) && !is_suspect(plan, grant))
            path_map_add(&guard.trusted, grant->kind, grant->path, grant);
    for (const struct grant *grant = first; grant; grant = grant->next)
        if (grant->kind == PATH_READ_ONLY && !grant->pattern && grant->own != OWN_NAME &&
            path_map_ask(&guard.trusted, grant->path).access != MAY_NOTHING)
            path_map_add(&guard.trusted, grant->kind, grant->path, grant);
    guard.trusted.patterns = plan->grants.map.patterns;
    return guard;
}

static bool is_granted_anyway(const struct guard *guard, const struct grant *grant)
{
    struct path_answer answer = path_map_ask(&guard->trusted, grant->path);
    if (grant->kind == PATH_SOCKET)
        return answer.may_connect;
    bool writes = grant->kind == PATH_WRITABLE || grant->kind == PATH_TMPFS;
    return answer.access >= (writes ? MAY_WRITE : MAY_READ);
}

const struct error *guard_grant(const struct guard *guard, const struct grant *grant)
{
    if (grant->kind == PATH_HIDDEN || !has_file(grant) || !is_suspect(guard->plan, grant) ||
        is_granted_anyway(guard, grant))
        return NULL;
    const char *link = plantable_link(guard->plan, &grant->links);
    if (!link)
        return refusal(FAIL_START,
                       "'%s' lies beneath a write grant, and names the interpreter '%s' outside "
                       "the grants; add that to read_only",
                       plantable_namer(guard->plan, grant), grant->path);
    bool is_secret = guard->plan->admission.has_secret_path;
    return refusal(FAIL_START,
                   "'%s' is reached through the link '%s', which lies beneath a write grant and "
                   "leads out of the grants to '%s'; remove the link, or grant where it leads",
                   grant->label, is_secret ? "[redacted]" : link,
                   is_secret ? "[redacted]" : grant->path);
}

/* Guards a path that the launcher itself is going to use, and finds its real form. */
static const struct error *guard_path(const struct guard *guard, enum path_rule_kind kind,
                                      const char *path, const char **real)
{
    struct grant use = {.kind = kind, .label = path};
    TRY(error_of(os_real_path(path, &use.path, &use.links), "resolve", path));
    *real = use.path;
    /* A line that could not be resolved might have taken away what seems granted here, or have let
     * a run plant any link. */
    const struct grants *grants = &guard->plan->grants;
    if (grants->deferred &&
        (grants->has_unknown_writes ? use.links.count > 0 : is_suspect(guard->plan, &use)))
        return grants->deferred;
    return guard_grant(guard, &use);
}

/* Even a link that stays within the grants can lead into another repository, or out of this one. */
static const struct error *guard_workdir(const struct guard *guard, const char *workdir)
{
    struct strings links = {0};
    const char *real;
    TRY(guard_path(guard, PATH_READABLE, workdir, &real));
    if (guard->plan->has_sought_repository)
        os_real_path(workdir, &real, &links);
    for (size_t i = 0; i < links.count; i++)
        if (is_changeable(guard->plan, links.items[i]) &&
            !share_repository(path_parent(links.items[i]), real))
            return refusal(FAIL_START,
                           "exec.workdir is reached through the link '%s', which lies beneath a "
                           "write grant and changes the repository; name where it leads",
                           links.items[i]);
    return NULL;
}

const struct error *guard_grants(const struct plan *plan)
{
    struct guard guard = begin_guard(plan);
    const char *real;
    if (plan->anchors.workdir)
        TRY(guard_workdir(&guard, plan->anchors.workdir));
    /* With no link on the way, the scratch directory lies where the caller said. */
    const char *temporary = temporary_directory(plan->call);
    if (plan->scratch ? strcmp(path_parent(plan->scratch), temporary) != 0
                      : plan->order->tmpfs.count > 0)
        TRY(guard_path(&guard, PATH_WRITABLE, temporary, &real));
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        TRY(guard_grant(&guard, grant));
    return NULL;
}

static const struct error *refuse_record(const char *record, const char *path)
{
    return refusal(FAIL_START,
                   "a write grant covers the %s '%s'; keep it where the program cannot write",
                   record, path);
}

static const struct error *guard_shared_file(const struct guard *guard, const char *record,
                                             const char *path)
{
    const char *real;
    if (!path)
        return NULL;
    TRY(guard_path(guard, PATH_WRITABLE, path, &real));
    return ask_changeable(guard->plan, real).write_grant ? refuse_record(record, path) : NULL;
}

/* Where the program can write, it could swap a directory or plant a pipe. So there the receipt's
 * directory is opened by its real path, and whatever has the receipt's name is replaced. */
static const struct error *guard_receipt(const struct guard *guard, struct record_paths *records)
{
    const char *real;
    if (!records->receipt || named_descriptor(records->receipt) >= 0)
        return NULL;
    TRY(guard_path(guard, PATH_WRITABLE, records->receipt, &records->real_receipt));
    TRY(guard_path(guard, PATH_WRITABLE, path_parent(records->receipt), &real));
    if (ask_changeable(guard->plan, real).write_grant)
        records->receipt_directory = real;
    return NULL;
}

const struct error *guard_records(const struct plan *plan, struct record_paths *records)
{
    if (!records->receipt && !records->log && !records->lock)
        return NULL;
    struct guard guard = begin_guard(plan);
    TRY(guard_receipt(&guard, records));
    TRY(guard_shared_file(&guard, "log", records->log));
    return guard_shared_file(&guard, "lock", records->lock);
}

static const struct error *keep_record_from(const char *record, const char *path, const char *file)
{
    const char *real;
    if (!path)
        return NULL;
    TRY(error_of(os_real_path(path, &real, NULL), "resolve", path));
    return path_within(real, file) ? refuse_record(record, path) : NULL;
}

const struct error *keep_records_from(const struct plan *plan, const char *file)
{
    TRY(keep_record_from("log", plan->records.log, file));
    return keep_record_from("lock", plan->records.lock, file);
}

/* Refusing what an earlier run may have arranged for this one. */
#include "runtime/plan/grants.h"

const char *plantable_link(const struct grants *grants, const struct strings *links)
{
    for (size_t i = 0; i < links->count; i++)
        if (may_change(grants, links->items[i]))
            return links->items[i];
    return NULL;
}

static bool has_plantable_name(const struct grants *grants, const struct grant *grant)
{
    return grant->named_by && may_change(grants, grant->named_by);
}

/* Whether a grant that no run can have redirected gives this access already. */
static bool is_granted_anyway(struct grants *grants, const char *path, enum access access)
{
    for (const struct grant *grant = grants->all; grant && grant != grants->last_vetted;
         grant = grant->next)
        if (!plantable_link(grants, &grant->links) && !has_plantable_name(grants, grant))
            path_set_add(&grants->trusted[grant->access], grant->path);
    grants->last_vetted = grants->all;
    return deepest_over(&grants->trusted[access], path) ||
           (access == ACCESS_READ && deepest_over(&grants->trusted[ACCESS_WRITE], path));
}

static void guard_grant(const struct launch *launch, const struct grant *grant)
{
    struct grants *grants = launch->grants;
    const char *link = plantable_link(grants, &grant->links);
    if ((!link && !has_plantable_name(grants, grant)) ||
        is_granted_anyway(grants, grant->path, grant->access))
        return;
    if (!link)
        fail(
            FAIL_START,
            "'%s' lies beneath a write grant, and names the interpreter '%s' outside the grants; add that to read_only",
            grant->named_by, grant->path);
    fail(FAIL_START,
         "'%s' is reached through the link '%s', which lies beneath a write grant and leads "
         "out of the grants to '%s'; remove the link, or grant where it leads",
         grant->label, link, launch->has_secret_path ? "[redacted]" : grant->path);
}

/* Returns the real form of a path that the launcher itself is going to use. */
static const char *guard_path(const struct launch *launch, const char *path, enum access access)
{
    struct grant use = {.label = path, .access = access};
    must_on(os_real_path(path, &use.path, &use.links), "resolve", path);
    guard_grant(launch, &use);
    return use.path;
}

static void keep_out_of(const char *record, const char *path, bool is_covered)
{
    if (is_covered)
        fail(FAIL_START, "a write grant covers the %s '%s'; keep it where the program cannot write",
             record, path);
}

/* Where the program can write, it could swap a directory or plant a pipe. So the directory is
 * opened now, and whatever has the receipt's name is replaced. */
static void guard_receipt(struct launch *launch)
{
    struct destination *to = &launch->destination;
    if (to->to != RECEIPT_FILE || named_descriptor(to->path) >= 0)
        return;
    guard_path(launch, to->path, ACCESS_WRITE);
    const char *directory = guard_path(launch, path_parent(to->path), ACCESS_WRITE);
    if (deepest_over(&launch->grants->writable, directory)) {
        to->name = path_name(to->path);
        to->handle = os_open_exactly(directory);
        launch->grants->receipt_directory = directory;
    }
}

void reopen_receipt_directory(struct launch *launch)
{
    if (launch->grants->receipt_directory)
        launch->destination.handle = os_open_exactly(launch->grants->receipt_directory);
}

/* Keeps the log and the lock out of a {write} request or, with none, of the write grants. */
static void guard_shared_files(const struct launch *launch, const struct grant *request)
{
    const char *paths[] = {launch->log_path,
                           launch->order->lock ? caller_path(launch, launch->order->lock) : NULL};
    for (size_t i = 0; i < 2; i++) {
        if (!paths[i])
            continue;
        const char *real = guard_path(launch, paths[i], ACCESS_WRITE);
        keep_out_of(i == 0 ? "log" : "lock", paths[i],
                    request ? path_within(real, request->path) : may_change(launch->grants, real));
    }
}

void guard_records(struct launch *launch)
{
    guard_receipt(launch);
    guard_shared_files(launch, NULL);
    launch->records_are_guarded = true;
}

void guard_grants(struct launch *launch)
{
    const struct grants *grants = launch->grants;
    if (launch->workdir)
        guard_path(launch, launch->workdir, ACCESS_READ);
    for (const struct grant *grant = grants->all; grant; grant = grant->next)
        guard_grant(launch, grant);
    for (const struct grant *request = launch->requested; request; request = request->next) {
        guard_grant(launch, request);
        if (request->access == ACCESS_WRITE)
            guard_shared_files(launch, request);
    }
}

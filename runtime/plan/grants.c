/* The steps that a confined policy adds to a plan. */
#include "runtime/plan/resolving.h"

struct grant *add_grant(struct grants *grants, const struct grant *grant)
{
    struct grant *kept = memcpy(allocate(sizeof *grant), grant, sizeof *grant);
    *(grants->last ? &grants->last->next : &grants->first) = kept;
    grants->last = kept;
    if (kept->pattern)
        path_map_add_pattern(&grants->map, kept->kind, kept->path, &kept->pattern->rest, kept);
    else if (has_file(kept) || kept->kind == PATH_HIDDEN ||
             (kept->own != OWN_NAME && may_change(grants, kept->path)))
        path_map_add(&grants->map, kept->kind, kept->path, kept);
    return kept;
}

bool is_written_relative(const char *path)
{
    return !strchr("/~{", *path);
}

bool is_relative_grant(const struct grant *grant)
{
    return grant->written && is_written_relative(grant->label);
}

bool is_relative_write_grant(const struct grant *grant)
{
    return grant->kind == PATH_WRITABLE && is_relative_grant(grant);
}

/* Only the way up to each link is walked by its components, and most paths have none. */
int64_t locate_grant(struct grant *grant, const char *path)
{
    int64_t result = os_find_exactly(path);
    for (int i = 0; i < LINK_LIMIT && result < 0 && os_fault(result) == FAULT_LINK; i++)
        if ((result = os_follow_link(&path, &grant->links)) >= 0)
            result = os_find_exactly(path);
    if (result >= 0)
        grant->path = path_normal(path, STEPS_TAKEN);
    grant->handle = result > 0 ? result : 0;
    return result;
}

bool may_change(const struct grants *grants, const char *path)
{
    return path_map_ask(&grants->map, path).access == MAY_WRITE;
}

static const struct error *plan_guarded_records(struct plan *plan, struct record_paths *records)
{
    add_write_grants(plan);
    const struct error *error = add_covers(plan);
    if (!plan->grants.deferred)
        plan->grants.deferred = error;
    return guard_records(plan, records);
}

/* The relative grants start there, so its absence is the cause to name. */
static const struct error *check_workdir(const struct anchors *anchors)
{
    if (!anchors->workdir || is_in_scratch(anchors, anchors->workdir))
        return NULL;
    os_handle directory = os_open(OS_HERE, anchors->workdir, OPEN_DIRECTORY);
    return error_of(directory < 0 ? directory : os_close(directory), "enter", anchors->workdir);
}

static const struct error *refuse_lost_work(const struct grants *grants)
{
    for (const struct grant *grant = grants->first; grant; grant = grant->next)
        if (is_relative_write_grant(grant) &&
            is_decided_by(path_map_ask(&grants->map, grant->path), PATH_TMPFS))
            return refusal(
                FAIL_START,
                "read_write '%s' is '%s', which fs.tmpfs replaces, so what is written there would be lost; start in another directory",
                grant->label, grant->path);
    return NULL;
}

static const struct error *resolve_grants(struct plan *plan)
{
    TRY(check_workdir(&plan->anchors));
    TRY(plan->grants.deferred);
    TRY(refuse_lost_work(&plan->grants));
    TRY(add_other_lines(plan));
    TRY(grant_program(plan));
    grant_jobserver(plan);
    TRY(protect_own_files(plan)); /* first: a planted link may not lead to one of these */
    TRY(guard_grants(plan));
    TRY(grant_requests(plan)); /* last: no other grant may rest on one of these */
    TRY(examine_carve_outs(plan));
    weigh_grants(plan);
    const char *receipt = plan->records.real_receipt;
    const struct path_rule *rule = receipt ? path_map_ask(&plan->grants.map, receipt).rule : NULL;
    plan->records.receipt_has_rule = rule && strcmp(rule->path, receipt) == 0;
    return NULL;
}

static void place_scratch(struct plan *plan)
{
    const struct means *tmpfs = means_of(&plan->choice, GUARANTEE_TMPFS);
    bool stands_in = tmpfs && tmpfs->traits & TRAIT_ONLY_TMP;
    if (stands_in && !plan->scratch) {
        plan->scratch = name_scratch(plan->call);
        plan->environment = build_environment(plan);
    }
    /* receipt.outputs are read from outside the namespace. */
    plan->scratch_in_tmpfs =
        plan->scratch && tmpfs && !stands_in && plan->order->outputs.count == 0 &&
        is_decided_by(path_map_ask(&plan->grants.map, plan->scratch), PATH_TMPFS);
}

SEPARATELY_LINKED(grant_part)
const struct grant_part grant_part = {plan_guarded_records, resolve_grants, place_scratch,
                                      add_grant};

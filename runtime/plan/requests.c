/* Files that are granted because the caller names them. */
#include "runtime/plan/resolving.h"

/* The carve-outs that hold by name. The map applies them only where it allows writing, and a
 * {write} file is not in it yet. */
struct kept_names {
    struct path_set ways; /* each name and its parents; the value of an own file is its grant */
    struct path_set missing;
    struct path_map patterns; /* beneath a write grant on everything */
};

static struct kept_names list_kept_names(const struct grants *grants)
{
    struct kept_names kept = {.patterns.patterns = grants->map.patterns};
    path_map_add(&kept.patterns, PATH_WRITABLE, "/", NULL);
    for (struct grant *grant = grants->first; grant; grant = grant->next) {
        if (has_file(grant))
            continue;
        for (const char *path = grant->path; !member_at(&kept.ways, path); path = path_parent(path))
            path_set_add(&kept.ways, path);
        if (grant->own)
            path_set_add(&kept.ways, grant->path)->value = grant;
        if (grant->is_missing)
            path_set_add(&kept.missing, grant->path);
    }
    return kept;
}

/* A file in the place of a parent would keep the host from making the carve-out. */
static bool is_kept_by_name(const struct grants *grants, const struct kept_names *kept,
                            const char *path)
{
    return member_at(&kept->ways, path) || outermost_over(&kept->missing, path) ||
           is_parent_in_pattern(&kept->patterns, path) ||
           (!may_change(grants, path) && path_map_ask(&kept->patterns, path).access != MAY_WRITE);
}

/* A {write} word makes its directory a write grant for the choice of one file, so a read_only line
 * beneath that directory is a carve-out too. */
static const struct error *respect_carve_outs(const struct grants *grants,
                                              const struct kept_names *kept,
                                              const struct file_request *request)
{
    struct path_answer answer = path_map_ask(&grants->map, request->path);
    if (is_decided_by(answer, PATH_HIDDEN))
        return refusal(FAIL_ARGUMENT, "'%s' is hidden by fs.hide", request->label);
    if (!request->writes)
        return NULL;
    const struct path_member *name = member_at(&kept->ways, request->path);
    if (name && name->value)
        return refusal(FAIL_ARGUMENT, "'%s' says what a run may do, so no run may change it",
                       request->label);
    bool is_kept = is_decided_by(answer, PATH_READ_ONLY) &&
                   (is_carved_out(answer) || !path_within(request->directory, answer.rule->path));
    if (is_kept || is_kept_by_name(grants, kept, request->path))
        return refusal(FAIL_ARGUMENT, "'%s' is kept read-only by fs.read_only", request->label);
    return NULL;
}

static const struct error *examine_request(struct grant *grant)
{
    struct os_status status = {.kind = KIND_FILE};
    const char *parent = path_parent(grant->path);
    os_handle directory = os_open_exactly(parent);
    TRY(error_of(directory, "open the directory of", grant->label));
    int64_t found = os_status(directory, path_name(grant->path), false, &status);
    os_close(directory);
    if (status.kind == KIND_DIRECTORY)
        return refusal(FAIL_ARGUMENT, "'%s' is a directory, and {read} and {write} grant one file",
                       grant->label);
    grant->is_to_be_made = is_missing(found) && grant->kind == PATH_WRITABLE;
    if (grant->is_to_be_made)
        return error_of(os_may_write(parent), "create", grant->label);
    found = os_find_exactly(grant->path);
    grant->handle = found > 0 ? found : 0;
    return error_of(found, "open", grant->label);
}

const struct error *grant_requests(struct plan *plan)
{
    const struct file_request *request = plan->admission.requests;
    if (!request)
        return NULL;
    const struct kept_names kept = list_kept_names(&plan->grants);
    for (; request; request = request->next)
        TRY(respect_carve_outs(&plan->grants, &kept, request));
    struct guard guard = begin_guard(plan);
    for (request = plan->admission.requests; request; request = request->next) {
        struct grant grant = {.kind = request->writes ? PATH_WRITABLE : PATH_READABLE,
                              .label = request->label,
                              .path = request->path,
                              .links = request->links,
                              .is_no_directory = true};
        TRY(guard_grant(&guard, &grant));
        if (request->writes)
            TRY(keep_records_from(plan, request->path));
        TRY(examine_request(&grant));
        add_grant(&plan->grants, &grant);
    }
    return NULL;
}

/* From version 4.4 GNU make's jobserver is a FIFO, which it names GMfifo and its process id. */
void grant_jobserver(struct plan *plan)
{
    struct os_status status;
    for (const char *flags = find_variable(plan->environment.items, "MAKEFLAGS"); flags && *flags;
         flags++) {
        const char *path = after_prefix(flags, "--jobserver-auth=fifo:");
        if (!path)
            continue;
        const char *end = strchr(path, ' ');
        path = substring(path, end ? (size_t)(end - path) : strlen(path));
        struct grant grant = {.kind = PATH_WRITABLE, .label = path};
        if (path_is_absolute(path) && after_prefix(path_name(path), "GMfifo") &&
            os_status(OS_HERE, path, false, &status) >= 0 && status.kind == KIND_OTHER &&
            locate_grant(&grant, path) >= 0)
            add_grant(&plan->grants, &grant);
        return;
    }
}

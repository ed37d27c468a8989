#include "runtime/plan/grants.h"

/* Returns the path less empty components, . and .., which is its real form if it has no links. */
static const char *simplified(const char *path)
{
    char *out = allocate(strlen(path) + 1);
    size_t length = 0;
    while (*path++) {
        size_t size = 0;
        while (path[size] && path[size] != '/')
            size++;
        if (size == 2 && path[0] == '.' && path[1] == '.') {
            while (length > 0 && out[--length] != '/') {
            }
        } else if (size > 1 || (size == 1 && path[0] != '.')) {
            memcpy(out + length, path - 1, size + 1);
            length += size + 1;
        }
        path += size;
    }
    out[length] = '\0';
    return length ? out : "/";
}

static void keep_grant(struct grants *grants, struct grant *grant)
{
    grant->next = grants->all;
    grants->all = grant;
    if (grant->access == ACCESS_WRITE)
        path_set_add(&grants->writable, grant->path);
}

/* Most paths have no link, and cost no more than the platform's own look-up. */
static int64_t try_grant(struct launch *launch, struct grant *grant, const char *path)
{
    int64_t result = os_grant(launch, path, grant->access);
    if (result >= 0)
        grant->path = simplified(path);
    else if (os_fault(result) == FAULT_LINK &&
             (result = os_real_path(path, &grant->path, &grant->links)) >= 0)
        result = os_grant(launch, grant->path, grant->access);
    return result;
}

static bool is_absent(int64_t error)
{
    return os_fault(error) == FAULT_MISSING || os_fault(error) == FAULT_DENIED;
}

static _Noreturn void fail_path(const char *label, int64_t error)
{
    fail(FAIL_START, "cannot use '%s' in [fs]: %s%s", label, os_error_text(error),
         os_fault(error) == FAULT_MISSING ? "; create it, or put '-' before it if it is optional"
                                          : "");
}

struct grant *grant_path(struct launch *launch, const char *label, const char *path,
                         enum access access, bool optional)
{
    struct grant grant = {.label = label, .access = access};
    int64_t result = try_grant(launch, &grant, path);
    if (result < 0 && !(optional && is_absent(result)))
        fail_path(label, result);
    if (result < 0)
        return NULL;
    struct grant *kept = memcpy(allocate(sizeof grant), &grant, sizeof grant);
    keep_grant(launch->grants, kept);
    return kept;
}

bool may_change(const struct grants *grants, const char *path)
{
    return deepest_over(&grants->writable, path) > deepest_over(&grants->carved, path) &&
           !deepest_over(&grants->hidden, path);
}

/* A path of an [fs] key. */
struct entry {
    const char *label;
    const char *path; /* absolute, or null if there is nothing to grant */
    bool optional;
};

static struct entry read_entry(const struct launch *launch, const char *written)
{
    struct entry entry = {.optional = *written == '-'};
    entry.label = written + entry.optional;
    entry.path = program_path(launch, entry.label);
    if (launch->scratch && path_within(entry.path, launch->scratch))
        entry.path = NULL; /* it is empty yet, and wholly the program's */
    return entry;
}

static void guard_links(struct grants *grants, const struct strings *links)
{
    for (size_t i = 0; i < links->count; i++) {
        strings_add(&grants->guarded_links, links->items[i]);
        grants->has_carve_outs |= deepest_over(&grants->writable, links->items[i]) > 0;
    }
}

static void grant_read_only(struct launch *launch, struct entry entry)
{
    struct grants *grants = launch->grants;
    struct grant *grant = grant_path(launch, entry.label, entry.path, ACCESS_READ, true);
    const char *real = grant ? grant->path : real_path(entry.path);
    bool carves = real && deepest_over(&grants->writable, real);
    if (!grant && carves)
        fail(FAIL_START,
             "read_only '%s' lies beneath a write grant, so it must exist: the program "
             "could create it",
             entry.label);
    if (!grant) {
        grant_path(launch, entry.label, entry.path, ACCESS_READ, entry.optional);
        return;
    }
    if (carves)
        path_set_add(&grants->carved, real);
    grants->has_carve_outs |= carves;
    guard_links(grants, &grant->links);
}

static void grant_entry(struct launch *launch, struct entry entry, enum access access, bool carves)
{
    if (entry.path && carves)
        grant_read_only(launch, entry);
    else if (entry.path)
        grant_path(launch, entry.label, entry.path, access, entry.optional);
}

static void grant_list(struct launch *launch, const struct list *list, enum access access,
                       bool carves)
{
    struct strings prefixes = {0};
    bool found_prefixes = false;
    FOR_EACH (written, *list) {
        const char *rest = after_prefix(written + (*written == '-'), "{prefix}");
        /* A preset's optional files in the home directory do not make a home necessary. */
        if (list == &launch->order->readable && after_prefix(written, "-~") && !caller_home(launch))
            continue;
        if (!rest) {
            grant_entry(launch, read_entry(launch, written), access, carves);
            continue;
        }
        if (!found_prefixes)
            prefixes = program_prefixes(launch);
        found_prefixes = true;
        for (size_t i = 0; i < prefixes.count; i++) {
            const char *path = formatted("%s%s", prefixes.items[i], rest);
            grant_entry(launch, (struct entry){path, path, true}, access, carves);
        }
    }
}

/* Finds the paths that are to be covered by a mount, and grants nothing. */
static void find_covered(struct launch *launch, const struct list *list, struct path_set *set)
{
    FOR_EACH (written, *list) {
        struct entry entry = read_entry(launch, written);
        struct strings links = {0};
        struct os_status status;
        if (!entry.path)
            continue;
        int64_t result = os_real_path(entry.path, &entry.path, &links);
        if (result >= 0)
            result = os_status(OS_HERE, entry.path, false, &status);
        if (result < 0 && !(entry.optional && is_absent(result)))
            fail_path(entry.label, result);
        if (result >= 0) {
            path_set_add(set, entry.path);
            guard_links(launch->grants, &links);
        }
    }
}

/* A launch that never started the program leaves no {write} file behind. */
static void close_grants(struct launch *launch)
{
    launch->close_grants = NULL;
    for (const struct grant *grant = launch->grants->all; grant; grant = grant->next)
        if (grant->created_in && !program_ran(launch))
            os_remove(grant->created_in, path_name(grant->path));
    reopen_receipt_directory(launch);
}

/* Only what a run could write decides whether the records are safe, so this comes before any
 * other refusal. */
void grant_policy(struct launch *launch)
{
    const char *missing = NULL;
    launch->grants = allocate(sizeof *launch->grants);
    launch->close_grants = close_grants;
    FOR_EACH (written, launch->order->read_write) {
        struct entry entry = read_entry(launch, written);
        if (entry.path && !grant_path(launch, entry.label, entry.path, ACCESS_WRITE, true) &&
            !entry.optional && !missing)
            missing = written;
    }
    guard_records(launch);
    if (launch->workdir && !(launch->scratch && path_within(launch->workdir, launch->scratch)))
        os_close(
            must_on(os_open(OS_HERE, launch->workdir, OPEN_DIRECTORY), "enter", launch->workdir));
    if (missing)
        grant_entry(launch, read_entry(launch, missing), ACCESS_WRITE, false);
}

static void grant_request(struct launch *launch, struct grant *request)
{
    struct os_status status = {.kind = KIND_FILE};
    const char *parent = path_parent(request->path), *name = path_name(request->path);
    os_handle directory = must_on(os_open_exactly(parent), "open the directory of", request->label);
    int64_t found = os_status(directory, name, false, &status);
    bool create = found < 0 && os_fault(found) == FAULT_MISSING && request->access == ACCESS_WRITE;
    if (status.kind == KIND_DIRECTORY)
        fail(FAIL_ARGUMENT, "'%s' is a directory, and {read} and {write} grant one file",
             request->label);
    if (create)
        must_on(launch->call->check ? os_may_write(parent)
                                    : os_create_for_program(launch, directory, name),
                "create", request->label);
    request->is_planned = create && launch->call->check;
    if (create && !request->is_planned)
        request->created_in = directory;
    else
        os_close(directory);
    keep_grant(launch->grants, request);
    if (!request->is_planned)
        must_on(os_grant(launch, request->path, request->access), "open", request->label);
}

/* From version 4.4 GNU make's jobserver is a FIFO, which it names GMfifo and its process id. */
static void grant_jobserver(struct launch *launch)
{
    struct os_status status;
    for (const char *flags = find_variable(launch->environment.items, "MAKEFLAGS"); flags && *flags;
         flags++) {
        const char *path = after_prefix(flags, "--jobserver-auth=fifo:");
        if (!path)
            continue;
        const char *end = strchr(path, ' ');
        path = substring(path, end ? (size_t)(end - path) : strlen(path));
        if (path_is_absolute(path) && after_prefix(path_name(path), "GMfifo") &&
            os_status(OS_HERE, path, false, &status) >= 0 && status.kind == KIND_OTHER)
            grant_path(launch, path, path, ACCESS_WRITE, true);
        return;
    }
}

void grant_run(struct launch *launch)
{
    const struct order *order = launch->order;
    struct grants *grants = launch->grants;
    grant_list(launch, &order->readable, ACCESS_READ, false);
    grant_list(launch, &order->read_only, ACCESS_READ, true);
    grant_list(launch, &order->sockets, ACCESS_SOCKET, false);
    grant_program(launch);
    grant_jobserver(launch);
    find_covered(launch, &order->hide, &grants->hidden);
    find_covered(launch, &order->tmpfs, &grants->tmpfs);
    guard_grants(launch); /* before a {write} file is created */
    while (launch->requested) {
        struct grant *request = launch->requested;
        launch->requested = request->next;
        grant_request(launch, request);
    }
    if (grants->has_carve_outs)
        launch->result.needed |= GUARANTEE_CARVE_OUTS;
}

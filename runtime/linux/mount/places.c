/* What a run has of its own in a mount namespace, with no line in the policy. */
#include "runtime/linux/mount/layers.h"
#include "runtime/linux/mount/usual_links.h"
#include "runtime/order/match.h"

bool is_named_within(const struct plan *plan, const char *directory)
{
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        if (has_file(grant) && path_within(grant->path, directory))
            return true;
    return false;
}

bool is_left_to_run(const struct plan *plan, const char *path)
{
    struct path_answer answer = path_map_ask(&plan->grants.map, path);
    const struct path_member *nearest = innermost_over(&plan->grants.map.paths, path);
    return !answer.write_grant && !is_decided_by(answer, PATH_HIDDEN) &&
           !(nearest && strcmp(nearest->path, path) == 0);
}

static bool can_hold_mount(const struct plan *plan, const char *path)
{
    struct os_status status;
    if (uses(plan, HAS_OWN_ROOT) && !path_map_ask(&plan->grants.map, "/dev").is_granted)
        return true;
    return os_status(OS_HERE, path, false, &status) >= 0 && status.kind == KIND_DIRECTORY;
}

static void propose_link(struct path_set *candidates, const char *path, const char *target)
{
    propose_layer(candidates, LAYER_LINK, path)->target = target;
}

static void propose_shared_memory(struct path_set *candidates, const struct plan *plan)
{
    const char *path = "/dev/shm";
    struct os_status status;
    if (!can_hold_mount(plan, path)) /* some hosts link it to /run/shm */
        path = os_status(OS_HERE, path, true, &status) >= 0 ? real_path(path) : NULL;
    if (path && is_left_to_run(plan, path))
        propose_layer(candidates, LAYER_TMPFS, path);
}

int64_t terminal_number(const char *path)
{
    enum { MOST_TAKEN = 1024 };
    const char *digits = after_prefix(path, "/dev/pts/");
    int64_t number = digits ? read_decimal(&digits) : -1;
    return number >= 0 && number < MOST_TAKEN && !*digits ? number : -1;
}

/* The caller's terminal keeps its name among the run's own. */
static void propose_terminals(struct path_set *candidates, const struct plan *plan)
{
    /* A /dev/ptmx that is bound elsewhere cannot find the host's terminals. */
    bool wants_new_ones = uses(plan, HAS_OWN_ROOT) && is_named_within(plan, "/dev/ptmx");
    if (!wants_new_ones && (!is_left_to_run(plan, "/dev/pts") || is_named_within(plan, "/dev/pts")))
        return;
    if (!can_hold_mount(plan, "/dev/pts"))
        return;
    propose_layer(candidates, LAYER_TERMINALS, "/dev/pts");
    propose_link(candidates, "/dev/ptmx", "pts/ptmx");
    const char *terminal = inherited_terminal();
    if (terminal && terminal_number(terminal) >= 0 && is_left_to_run(plan, terminal))
        propose_layer(candidates, LAYER_DEVICE, terminal);
}

/* Landlock follows a link wherever it lies, and programs depend on these. */
static void propose_usual_links(struct path_set *candidates, const struct plan *plan)
{
    static const struct list links = {USUAL_LINKS};
    const char *target;
    struct os_status status;
    propose_link(candidates, "/dev/fd", "/proc/self/fd");
    propose_link(candidates, "/dev/stdin", "/proc/self/fd/0");
    propose_link(candidates, "/dev/stdout", "/proc/self/fd/1");
    propose_link(candidates, "/dev/stderr", "/proc/self/fd/2");
    FOR_EACH (path, links)
        if (read_link(path, &target) >= 0)
            propose_link(candidates, path, target);
    if (path_map_ask(&plan->grants.map, "/usr/bin").access != MAY_NOTHING &&
        is_left_to_run(plan, "/etc/alternatives") &&
        os_status(OS_HERE, "/etc/alternatives", false, &status) >= 0 &&
        status.kind == KIND_DIRECTORY)
        propose_layer(candidates, LAYER_READABLE, "/etc/alternatives");
}

void propose_private_places(struct path_set *candidates, const struct plan *plan)
{
    if (!is_decided_by(path_map_ask(&plan->grants.map, "/proc"), PATH_HIDDEN) &&
        uses(plan, HAS_OWN_PIDS | HAS_OWN_ROOT))
        propose_layer(candidates, uses(plan, HAS_OWN_PIDS) ? LAYER_PROC : LAYER_READABLE, "/proc");
    propose_shared_memory(candidates, plan);
    propose_terminals(candidates, plan);
    if (!uses(plan, HAS_OWN_ROOT))
        return;
    propose_usual_links(candidates, plan);
    if (!(plan->host.facilities & HAS_BROKER) && !path_map_ask(&plan->grants.map, "/tmp").rule)
        propose_layer(candidates, LAYER_UNNAMED, "/tmp");
}

void propose_skeletons(struct path_set *candidates, const struct plan *plan)
{
    for (size_t i = 0, count = candidates->members.count; i < count; i++) {
        const char *path = candidates->members.items[i];
        struct layer *layer = innermost_over(candidates, path)->value;
        const struct layer *outer = innermost_over(candidates, path_parent(path))->value;
        if (layer == outer || (outer->kind != LAYER_UNNAMED && outer->kind != LAYER_TMPFS) ||
            is_decided_by(path_map_ask(&plan->grants.map, outer->path), PATH_TMPFS))
            continue;
        const char *slash = strchr(path + strlen(outer->path) + 1, '/');
        if (slash)
            propose_layer(candidates, LAYER_SKELETON, substring(path, (size_t)(slash - path)));
        else if (layer->kind == LAYER_DIRECTORY)
            layer->kind = LAYER_SKELETON;
    }
}

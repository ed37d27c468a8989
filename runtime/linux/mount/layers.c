#include "runtime/linux/mount/layers.h"

/* In this order all that lies beneath a path comes straight after it. */
static int compare_depth_first(const char *left, const char *right)
{
    for (;; left++, right++) {
        int a = *left == '/' ? 1 : *left ? (uint8_t)*left + 1 : 0;
        int b = *right == '/' ? 1 : *right ? (uint8_t)*right + 1 : 0;
        if (a != b || a == 0)
            return a - b;
    }
}

struct layer *propose_layer(struct path_set *candidates, enum layer_kind kind, const char *path)
{
    struct layer *layer = allocate(sizeof *layer);
    struct path_member *member = path_set_add(candidates, path);
    *layer = (struct layer){.kind = kind, .path = path};
    if (!member->value)
        member->value = layer;
    return layer;
}

static void propose_links(struct path_set *candidates, const struct strings *links)
{
    for (size_t i = 0; i < links->count; i++)
        propose_layer(candidates, LAYER_LINK, links->items[i]);
}

static bool is_device(const char *path)
{
    struct os_status status;
    return path_within(path, "/dev") && !path_within(path, "/dev/shm") &&
           os_status(OS_HERE, path, false, &status) >= 0 && status.kind == KIND_OTHER;
}

/* Programs touch /dev/null, and only root could do more to it. */
static enum layer_kind kind_of_device(const struct plan *plan, const char *path)
{
    return strcmp(path, "/dev/null") == 0 && plan->traits & TRAIT_UNPRIVILEGED ? LAYER_WRITABLE
                                                                               : LAYER_DEVICE;
}

static void propose_for_rule(struct path_set *candidates, const struct plan *plan,
                             const struct path_rule *rule)
{
    const char *path = rule->path;
    struct path_answer answer = path_map_ask(&plan->grants.map, path);
    const struct grant *grant = rule->line;
    bool covers = plan->grants.covers_are_mounts;
    /* Of two layers at one path the first stands, and a `readable` line may name an own file. */
    const struct grant *own = grant->own || !answer.rule ? grant : answer.rule->line;
    if (own->own && !own->is_missing && protects_by_mounts(plan))
        propose_layer(candidates, LAYER_CARVED, path);
    if (!has_file(grant))
        return;
    if (answer.rule == rule && rule->kind == PATH_TMPFS)
        propose_layer(candidates, LAYER_TMPFS, path);
    /* A new root has a /proc although no line grants it. */
    if (answer.rule == rule && rule->kind == PATH_HIDDEN &&
        (covers || (uses(plan, HAS_OWN_ROOT) && path_within(path, "/proc"))))
        propose_layer(candidates, LAYER_HIDDEN, path);
    if (grant->is_to_be_made || (answer.access == MAY_NOTHING && !answer.may_connect))
        return;
    propose_layer(candidates,
                  is_carved_out(answer) && covers ? LAYER_CARVED
                  : is_device(path)               ? kind_of_device(plan, path)
                  : answer.access == MAY_WRITE    ? LAYER_WRITABLE
                                                  : LAYER_READABLE,
                  path);
}

/* Where the host's files are out of sight, the grants and the working directory must keep the names
 * that they had. */
static void propose_names(struct path_set *candidates, const struct plan *plan)
{
    struct strings links = {0};
    const char *directory = program_directory(&plan->anchors);
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        if (has_file(grant))
            propose_links(candidates, &grant->links);
    /* The current directory is real already, also where the caller cannot reach it by name. */
    if (directory && (!plan->anchors.workdir || os_real_path(directory, &directory, &links) >= 0)) {
        propose_links(candidates, &links);
        propose_layer(candidates, LAYER_DIRECTORY, directory);
    }
    if (plan->scratch_in_tmpfs)
        propose_layer(candidates, LAYER_DIRECTORY, plan->scratch);
}

/* Most launches cover nothing that they need, and are spared the work on their read grants. */
static bool covers_names(const struct plan *plan)
{
    const char *directory = program_directory(&plan->anchors);
    return uses(plan, HAS_OWN_ROOT) || !(plan->traits & TRAIT_NO_TMPFS) ||
           (directory && path_within(directory, "/dev")) || is_named_within(plan, "/dev/shm");
}

static enum layer_kind kind_of_root(const struct plan *plan)
{
    enum path_access access = path_map_ask(&plan->grants.map, "/").access;
    if (access == MAY_WRITE || !has_read_only_mounts(plan))
        return LAYER_WRITABLE;
    return access == MAY_NOTHING && uses(plan, HAS_OWN_ROOT) ? LAYER_SKELETON : LAYER_READABLE;
}

static struct path_set propose_layers(const struct plan *plan, const struct strings *covered)
{
    struct path_set candidates = {0};
    propose_layer(&candidates, kind_of_root(plan), "/");
    if (!uses(plan, MOUNT_FACILITIES))
        return candidates;
    bool needs_names = covers_names(plan);
    for (size_t i = 0; i < covered->count; i++)
        propose_layer(&candidates, LAYER_HIDDEN, covered->items[i]);
    propose_private_places(&candidates, plan);
    for (const struct path_rule *rule = plan->grants.map.first; rule; rule = rule->next)
        if (needs_names || rule->kind < PATH_READABLE)
            propose_for_rule(&candidates, plan, rule);
    if (needs_names) {
        propose_names(&candidates, plan);
        propose_skeletons(&candidates, plan);
    }
    strings_sort(&candidates.members, compare_depth_first);
    return candidates;
}

static bool makes_a_difference(const struct plan *plan, const struct layer *layer)
{
    enum layer_kind kind = layer->kind, outer = layer->outer->kind;
    if (outer == LAYER_HIDDEN || outer == LAYER_TERMINALS)
        return outer == LAYER_TERMINALS && kind == LAYER_DEVICE &&
               terminal_number(layer->path) >= 0;
    if (is_empty_layer(layer->outer))
        return kind != LAYER_HIDDEN || is_proc(layer);
    if (kind >= LAYER_HIDDEN)
        return kind < LAYER_LINK;
    if (kind == LAYER_DEVICE)
        return attributes_of(plan, layer->outer) & MOUNT_ATTR_NODEV;
    return kind == (outer == LAYER_WRITABLE ? LAYER_CARVED : LAYER_WRITABLE);
}

unsigned attributes_of(const struct plan *plan, const struct layer *layer)
{
    if (layer->kind == LAYER_WRITABLE || layer->kind > LAYER_DEVICE)
        return 0;
    /* Only Landlock can let a device be read and not written. */
    bool bars_devices = layer->kind != LAYER_DEVICE && !(plan->host.facilities & HAS_LANDLOCK);
    return MOUNT_ATTR_RDONLY | (bars_devices ? MOUNT_ATTR_NODEV : 0U);
}

/* Nothing can be renamed in a read-only root, and a pin there would be in sight, and writable. */
static struct strings list_mounted_pins(const struct plan *plan, const struct layer *root)
{
    struct strings all = {0}, existing = {0};
    struct path_set renamable = {0};
    struct os_status status;
    if (protects_by_mounts(plan))
        all = list_pins(&plan->grants);
    for (const struct layer *layer = root; all.count && layer; layer = layer->next)
        if (layer == root ? layer->kind != LAYER_READABLE : layer->kind < LAYER_LINK)
            path_set_add(&renamable, layer->path);
    for (size_t i = 0; i < all.count; i++)
        if (outermost_over(&renamable, path_parent(all.items[i])) &&
            !is_missing(os_status(OS_HERE, all.items[i], false, &status)))
            strings_add(&existing, all.items[i]);
    return existing;
}

struct mount_plan plan_mounts(const struct plan *plan, const struct strings *covered)
{
    struct path_set candidates = propose_layers(plan, covered);
    struct layer *root = innermost_over(&candidates, "/")->value, *last = root;
    const struct layer *outer = root;
    for (size_t i = 1; i < candidates.members.count; i++) {
        struct layer *layer = innermost_over(&candidates, candidates.members.items[i])->value;
        while (!path_within(layer->path, outer->path))
            outer = outer->outer;
        layer->outer = outer;
        /* A path lies beyond a link only if the host has changed since it was resolved. */
        if (!makes_a_difference(plan, layer) ||
            (last->kind == LAYER_LINK && path_within(layer->path, last->path)))
            continue;
        last = last->next = layer;
        if (layer->kind < LAYER_LINK)
            outer = layer;
    }
    /* The kernel renames nothing that is a mount point anywhere in the namespace. So the pins go
     * into a copy of the tree that the program does not see, where they cause it no EXDEV. */
    struct strings pins = list_mounted_pins(plan, root);
    return (struct mount_plan){
        root, pins, uses(plan, HAS_OWN_ROOT) || (pins.count > 0 && root->kind == LAYER_WRITABLE)};
}

#include "runtime/linux/mount/layers.h"

/* A candidate is its kind as one digit, then its path. In this order all that lies beneath a
 * path comes straight after it. */
static int compare_candidates(const char *left, const char *right)
{
    for (size_t i = 1;; i++) {
        int a = left[i] == '/' ? 1 : left[i] ? (uint8_t)left[i] + 1 : 0;
        int b = right[i] == '/' ? 1 : right[i] ? (uint8_t)right[i] + 1 : 0;
        if (a != b || a == 0)
            return a != b ? a - b : left[0] - right[0];
    }
}

static void add_candidate(struct strings *candidates, enum layer_kind kind, const char *path)
{
    strings_add(candidates, formatted("%d%s", (int)kind, path));
}

static void add_candidates(struct strings *candidates, enum layer_kind kind,
                           const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        add_candidate(candidates, kind, paths->items[i]);
}

/* The working directory must be reachable by the name it had. */
static void add_working_directory(struct strings *candidates, const struct launch *launch)
{
    struct strings links = {0};
    const char *directory = program_directory(launch);
    if (directory && os_real_path(directory, &directory, &links) >= 0) {
        add_candidate(candidates, LAYER_DIRECTORY, directory);
        add_candidates(candidates, LAYER_LINK, &links);
    }
    if (launch->scratch_in_tmpfs)
        add_candidate(candidates, LAYER_DIRECTORY, launch->scratch);
}

static struct strings list_candidates(const struct launch *launch, uint32_t guarantees)
{
    const struct grants *grants = launch->grants;
    struct strings candidates = {0};
    if (guarantees & GUARANTEE_CARVE_OUTS) {
        add_candidates(&candidates, LAYER_HIDDEN, &grants->hidden.members);
        add_candidates(&candidates, LAYER_CARVED, &grants->carved.members);
    }
    if (guarantees & GUARANTEE_TMPFS) {
        add_candidates(&candidates, LAYER_TMPFS, &grants->tmpfs.members);
        add_candidates(&candidates, LAYER_LINK, &grants->guarded_links);
        add_working_directory(&candidates, launch);
    }
    for (const struct grant *grant = grants->all; grant; grant = grant->next) {
        if (grant->access == ACCESS_WRITE && !grant->is_planned)
            add_candidate(&candidates, LAYER_WRITABLE, grant->path);
        else if (!grant->is_planned && deepest_over(&grants->tmpfs, grant->path))
            add_candidate(&candidates, LAYER_READABLE, grant->path);
        add_candidates(&candidates, LAYER_LINK, &grant->links);
    }
    strings_sort(&candidates, compare_candidates);
    return candidates;
}

/* Whether a layer changes anything, inside one of this kind. The host's files count as writable. */
static bool makes_a_difference(enum layer_kind kind, enum layer_kind outer)
{
    bool read_only = outer == LAYER_CARVED || outer == LAYER_READABLE;
    if (outer == LAYER_HIDDEN)
        return false;
    if (outer == LAYER_TMPFS || kind == LAYER_HIDDEN || kind == LAYER_TMPFS)
        return true;
    return kind == (read_only ? LAYER_WRITABLE : LAYER_CARVED);
}

struct mount_plan plan_mounts(const struct launch *launch, uint32_t guarantees)
{
    struct mount_plan plan = {0};
    struct path_set pinned_grants = {0};
    if (guarantees & GUARANTEE_CARVE_OUTS)
        plan.pins = list_pins(launch->grants, &pinned_grants);
    struct strings candidates = list_candidates(launch, guarantees);
    struct layer **end = &plan.layers;
    const struct layer *outer = NULL;
    const char *previous = "";
    for (size_t i = 0; i < candidates.count; i++) {
        enum layer_kind kind = (enum layer_kind)(candidates.items[i][0] - '0');
        const char *path = candidates.items[i] + 1;
        if (strcmp(path, previous) == 0)
            continue;
        previous = path;
        while (outer && !path_within(path, outer->path))
            outer = outer->outer;
        enum layer_kind around = outer ? outer->kind : LAYER_WRITABLE;
        /* A fresh copy over the pins spares the program EXDEV between them. They still hold: the
         * kernel renames nothing that is a mount point anywhere in the namespace. */
        bool covers_pins = kind == LAYER_WRITABLE && around != LAYER_HIDDEN && path[1] &&
                           deepest_over(&pinned_grants, path) == strlen(path);
        if (!covers_pins && !makes_a_difference(kind, around))
            continue;
        struct layer *layer = *end = allocate(sizeof *layer);
        *layer = (struct layer){kind, path, around == LAYER_TMPFS, outer, NULL, 0, NULL};
        end = &layer->next;
        if (kind != LAYER_LINK && kind != LAYER_DIRECTORY)
            outer = layer;
    }
    return plan;
}

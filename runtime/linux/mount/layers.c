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

/* Of two layers at one path, the one that is proposed first stands. */
static void propose_layer(struct path_set *candidates, enum layer_kind kind, const char *path)
{
    struct path_member *member = path_set_add(candidates, path);
    if (member->value)
        return;
    struct layer *layer = member->value = allocate(sizeof *layer);
    *layer = (struct layer){.kind = kind, .path = path};
}

static void propose_links(struct path_set *candidates, const struct strings *links)
{
    for (size_t i = 0; i < links->count; i++)
        propose_layer(candidates, LAYER_LINK, links->items[i]);
}

/* A rule needs a layer only where it is the one that decides. */
static void propose_for_rule(struct path_set *candidates, const struct plan *plan,
                             const struct path_rule *rule)
{
    struct path_answer answer = path_map_ask(&plan->grants.map, rule->path);
    const struct grant *grant = rule->line;
    if (answer.rule != rule || grant->is_to_be_made ||
        (rule->kind == PATH_HIDDEN && plan->traits & TRAIT_NOTHING_TO_COVER))
        return;
    propose_layer(candidates,
                  rule->kind == PATH_HIDDEN     ? LAYER_HIDDEN
                  : rule->kind == PATH_TMPFS    ? LAYER_TMPFS
                  : rule->kind == PATH_WRITABLE ? LAYER_WRITABLE
                  : is_carved_out(answer)       ? LAYER_CARVED
                                                : LAYER_READABLE,
                  rule->path);
}

/* Beneath a tmpfs, the grants and the working directory must keep the names that they had. */
static void propose_names(struct path_set *candidates, const struct plan *plan)
{
    struct strings links = {0};
    const char *directory = program_directory(&plan->anchors);
    for (const struct grant *grant = plan->grants.first; grant; grant = grant->next)
        propose_links(candidates, &grant->links);
    if (directory && os_real_path(directory, &directory, &links) >= 0) {
        propose_links(candidates, &links);
        propose_layer(candidates, LAYER_DIRECTORY, directory);
    }
    if (plan->scratch_in_tmpfs)
        propose_layer(candidates, LAYER_DIRECTORY, plan->scratch);
}

static struct path_set propose_layers(const struct plan *plan)
{
    struct path_set candidates = {0};
    for (const struct path_rule *rule = plan->grants.map.first; rule; rule = rule->next)
        propose_for_rule(&candidates, plan, rule);
    if (!(plan->traits & TRAIT_NO_TMPFS))
        propose_names(&candidates, plan);
    strings_sort(&candidates.members, compare_depth_first);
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

struct mount_plan plan_mounts(const struct plan *plan)
{
    struct path_set pinned_grants = {0}, candidates = propose_layers(plan);
    struct mount_plan mounts = {.pins = list_pins(&plan->grants, &pinned_grants)};
    struct layer **end = &mounts.layers;
    const struct layer *outer = NULL;
    for (size_t i = 0; i < candidates.members.count; i++) {
        const char *path = candidates.members.items[i];
        struct layer *layer = innermost_over(&candidates, path)->value;
        while (outer && !path_within(path, outer->path))
            outer = outer->outer;
        enum layer_kind around = outer ? outer->kind : LAYER_WRITABLE;
        /* A fresh copy over the pins spares the program EXDEV between them. They still hold: the
         * kernel renames nothing that is a mount point anywhere in the namespace. */
        const struct path_member *pinned = innermost_over(&pinned_grants, path);
        bool covers_pins =
            layer->kind == LAYER_WRITABLE && path[1] && pinned && strcmp(pinned->path, path) == 0;
        if (!covers_pins && !makes_a_difference(layer->kind, around))
            continue;
        layer->in_tmpfs = around == LAYER_TMPFS;
        layer->outer = outer;
        *end = layer;
        end = &layer->next;
        if (layer->kind != LAYER_LINK && layer->kind != LAYER_DIRECTORY)
            outer = layer;
    }
    return mounts;
}

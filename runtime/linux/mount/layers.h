/* The mounts that give a program its view of the files. */
#ifndef POSTERN_LAYERS_H
#define POSTERN_LAYERS_H

#include "runtime/linux/mount/attach.h"

enum layer_kind {
    /* These show the host's files. */
    LAYER_WRITABLE,
    LAYER_CARVED,
    LAYER_READABLE,
    LAYER_DEVICE, /* a read-only mount keeps its mode, and still lets it be written */
    /* These show none. */
    LAYER_HIDDEN,
    LAYER_TMPFS,
    LAYER_UNNAMED,  /* a tmpfs that is only meant for tmpfile() */
    LAYER_SKELETON, /* a tmpfs that holds mount points, and then becomes read-only */
    LAYER_TERMINALS,
    LAYER_PROC,
    /* These are no mounts, but names that are made again inside a tmpfs. */
    LAYER_LINK,
    LAYER_DIRECTORY
};

struct layer {
    enum layer_kind kind;
    const char *path;
    const char *target;        /* of a link; null until it has been read */
    const struct layer *outer; /* the layer that it lies in; null for the root */
    struct layer *next;
    /* For the one who mounts it: */
    struct tree source;
    os_handle root; /* of a file system of the run's own */
};

/* Whether the host's files are out of sight in a layer, and the run may make names there. */
static inline bool is_empty_layer(const struct layer *layer)
{
    return layer->kind >= LAYER_TMPFS && layer->kind <= LAYER_SKELETON;
}

/* /proc is mounted before all layers, and covered after them, since making them takes it. */
static inline bool is_proc(const struct layer *layer)
{
    return strcmp(layer->path, "/proc") == 0;
}

struct mount_plan {
    struct layer *layers; /* outer ones first, starting with the root */
    struct strings pins;  /* what must not be renamed or removed */
    bool changes_root;    /* otherwise the root layer is the host's tree itself */
};

/* Works out the fewest mounts that make the files what the plan's path map says, give the run its
 * private places, and cover these files. */
struct mount_plan plan_mounts(const struct plan *plan, const struct strings *covered);

/* The layers that may be needed, by path. Of two at one path, the first stands. */
struct layer *propose_layer(struct path_set *candidates, enum layer_kind kind, const char *path);

/* Whether any line's path is this directory or lies beneath it. */
bool is_named_within(const struct plan *plan, const char *directory);

/* Whether the run may have a place of its own at this path. A policy that names the place, or may
 * write above it, means the host's. */
bool is_left_to_run(const struct plan *plan, const char *path);

/* Proposes what the run has of its own, and what any root must hold. */
void propose_private_places(struct path_set *candidates, const struct plan *plan);

/* Returns the N of /dev/pts/N, or -1 if there is none that the run's own terminals can reach. */
int64_t terminal_number(const char *path);

/* Keeps what is made on the way to a grant from being writable, inside a private place. */
void propose_skeletons(struct path_set *candidates, const struct plan *plan);

/* Covers any /proc that came along with a layer. Before Linux 5.12 it also gives the other mounts
 * there that layer's attributes. */
void restrict_submounts(const struct plan *plan, const struct layer *layers);
unsigned attributes_of(const struct plan *plan, const struct layer *layer);

#endif

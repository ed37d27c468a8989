/* The mounts that give a program its view of the files. */
#ifndef POSTERN_LAYERS_H
#define POSTERN_LAYERS_H

#include "runtime/linux/mount/mount.h"

enum layer_kind {
    LAYER_HIDDEN,
    LAYER_TMPFS,
    LAYER_CARVED,
    LAYER_WRITABLE,
    LAYER_READABLE,
    LAYER_LINK,     /* a link beneath a tmpfs, made again there */
    LAYER_DIRECTORY /* the working directory beneath a tmpfs, made again there */
};

struct layer {
    enum layer_kind kind;
    const char *path;
    bool in_tmpfs;             /* it needs a mount point */
    const struct layer *outer; /* the layer that it lies in, or null */
    struct layer *next;
    int64_t source;     /* for the one who mounts it */
    const char *target; /* likewise, of a link */
};

struct mount_plan {
    struct layer *layers; /* outer ones first */
    struct strings pins;  /* what must not be renamed or removed, outer ones first */
};

/* Works out the fewest mounts that make the files what the plan's path map says. */
struct mount_plan plan_mounts(const struct plan *plan);

#endif

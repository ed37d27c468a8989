/* Making one mount, by the calls of Linux 5.12 or, where those are missing, by mount(2). Each is
 * attached to a descriptor, so no link can send it elsewhere. `attributes` are MOUNT_ATTR flags. */
#ifndef POSTERN_ATTACH_H
#define POSTERN_ATTACH_H

#include "runtime/linux/mount/mount.h"

/* What is mounted at and beneath a path, ready to be attached elsewhere. */
struct tree {
    int64_t file;
    unsigned attributes;
};

/* Without the newer calls a tree is not copied until it is attached, and only its top gets the
 * attributes. */
bool has_new_mount_calls(void);

struct tree take_tree(const char *path, int open_flags, unsigned attributes);

/* The same for a place that is open, or an error; it takes the descriptor over. */
struct tree take_tree_at(int64_t place, const char *path, unsigned attributes);

/* These close the tree. The second closes the place too, and ignores the attributes. */
void attach_tree(struct tree tree, const char *path);
void attach_tree_to(struct tree tree, int64_t place, const char *path);

/* Mounts a new file system, with one option unless `key` is null. Returns its root, or an error. */
int64_t attach_new(const char *type, const char *key, const char *value, unsigned attributes,
                   const char *path);

/* Adds attributes to the one mount whose root is open as `root`; returns 0 or an error. */
int64_t restrict_mount(int64_t root, unsigned attributes);

const char *descriptor_path(int64_t descriptor);

#endif

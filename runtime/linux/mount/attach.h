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

/* The same for a name in a directory of the run's own, where nobody else can have put a link. */
void attach_tree_in(struct tree tree, int64_t directory, const char *name, const char *path);

/* These mount a new file system, and return its root. */
int64_t attach_tmpfs(const char *mode, unsigned attributes, const char *path);
int64_t attach_store(const char *path); /* a tmpfs that allows devices */
int64_t attach_terminals(const char *path);

/* Mounts an empty, closed and read-only directory. */
void cover_directory(const char *path);

/* Adds attributes to the one mount whose root is open as `root`; returns 0 or an error. */
int64_t restrict_mount(int64_t root, unsigned attributes);

/* The same by mount(2), which keeps how times are recorded, and drops any other flag that is not
 * named. The first four attributes have the same numbers there and in statfs. */
int64_t remount(const char *path, unsigned flags);

const char *descriptor_path(int64_t descriptor);

#endif

/* Starting a helper without copying the host's memory, and without running any of its code. */
#ifndef POSTERN_LIBRARY_SPAWN_H
#define POSTERN_LIBRARY_SPAWN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct image_file {
    int descriptor;
    uint32_t inode; /* the low half */
    int64_t size;
};

/* Whether the descriptor still is that file. */
bool is_image_file(const struct image_file *file);

struct spawning {
    struct image_file image;
    const char *const *words;
    char *const *environment;
    const char *directory; /* or null */
    int *descriptors;      /* what each of the first `count` becomes, or -1; they are overwritten */
    int count;             /* the last is a socket, for which the helper makes a successor */
};

/* Returns 0 or an errno value. Either way `child` is a process to reap, or 0. The helper starts
 * with all signals blocked, and with whichever other descriptors do not close on exec. */
int spawn_helper(const struct spawning *spawning, int *child);

/* Returns the host's end of that successor, given its end of the first socket. Returns -EAGAIN if
 * the helper could make none and has kept the first, or another errno value negated. */
int receive_successor(int socket);

#endif

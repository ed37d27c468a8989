/* The library's descriptors in the host. A function that returns one returns an errno value negated
 * if it fails. Each closes on exec. */
#ifndef POSTERN_LIBRARY_FILES_H
#define POSTERN_LIBRARY_FILES_H

#include "compiler/library/host/spawn.h"

/* Takes what a call of libc returned. If the host has closed a standard stream, the descriptor is
 * moved out of its place, where the host might yet read, write or replace it. */
int adopt_descriptor(int descriptor);

/* Closes one unless it is negative, and makes it so. */
void drop_descriptor(int *descriptor);

/* Returns a file in memory that holds these bytes and cannot be changed, or /dev/null if they are
 * null. */
int open_input(const void *bytes, size_t length);

/* The programs that the library carries. */
enum image { IMAGE_COMPILER, IMAGE_RUNNER, IMAGE_COUNT };

/* Finds the file of one, which is made once and then kept open. Returns 0 or an errno value. */
int find_image(enum image image, struct image_file *file);

#endif

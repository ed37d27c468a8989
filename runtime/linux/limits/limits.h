/* Bounding the whole tree: limits.processes and limits.total_memory. */
#ifndef POSTERN_LINUX_LIMITS_H
#define POSTERN_LINUX_LIMITS_H

#include "runtime/linux/supervise/supervise.h"

/* The table of means of a launch that has either key. */
extern const struct means limits_means[];
extern const char names_of_limits_means[];

#endif

/* Shortening a seccomp program whose answers have been filled in. Many of its tests then make no
 * difference, and the kernel takes most of a microsecond to install each instruction. */
#ifndef POSTERN_SIMPLIFY_H
#define POSTERN_SIMPLIFY_H

#include "runtime/order/order.h"

/* Returns a program that gives the same answers, and is as a rule shorter. */
struct filter simplify_filter(struct filter filter);

#endif

/* The seccomp program of a Linux launcher. */
#ifndef POSTERN_SECCOMP_H
#define POSTERN_SECCOMP_H

#include "runtime/order/order.h"

enum architecture { ARCHITECTURE_X86_64, ARCHITECTURE_AARCH64 };

/* No program is longer. */
#define FILTER_CAPACITY 768

/* Builds the program in `storage`; it is empty if the order needs none. Reads `confined`,
 * `net_mode`, and the grants and descriptors that may give the program a device. */
struct filter lower_filter(const struct order *order, enum architecture architecture,
                           struct instruction storage[FILTER_CAPACITY]);

#endif

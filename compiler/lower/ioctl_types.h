/* Which ioctls a confined program may make. A filter sees the command but not what the descriptor
 * refers to, and Landlock lets any command through to a file system. So it goes by the command's
 * second byte, the type, which says whose command it is. */
#ifndef POSTERN_IOCTL_TYPES_H
#define POSTERN_IOCTL_TYPES_H

#include "runtime/order/order.h"

#include <stddef.h>

enum { MOST_IOCTL_TYPES = 24 };

struct ioctl_types {
    const uint8_t *listed;
    size_t count;
    bool listed_are_allowed; /* and all others denied; or else the reverse */
};

/* Unless the order may give the program a device, only types that no file system has are allowed.
 * Drivers have too many types to list, so with a device those of the file systems are denied. */
struct ioctl_types ioctl_types_for(const struct order *order);

#endif

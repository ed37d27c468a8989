/* The end of a refusal's line, for a policy with forms. Shared with the compiler. */
#ifndef POSTERN_USAGE_H
#define POSTERN_USAGE_H

#include "runtime/order/order.h"

/* In bytes: once a line has this much, no more entries are added to it. */
#define USAGE_ROOM 240

/* `usages` holds what starts the line, what ends it, and then a text for each form, which is empty
 * if no call can fit it. Returns the line with the form numbered `first` before the others. */
const char *compose_usage(const struct list *usages, size_t first);

#endif

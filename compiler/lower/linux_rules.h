/* What `inspect --platform linux` prints. */
#ifndef POSTERN_LOWER_LINUX_RULES_H
#define POSTERN_LOWER_LINUX_RULES_H

#include "compiler/base/buffer.h"
#include "runtime/order/order.h"

/* Appends the Landlock rules, namespaces, system-call rules and limits that an order becomes. */
void describe_linux_rules(struct buffer *out, const struct order *order);

#endif

/* What a policy comes to on this host, for `inspect --platform`. */
#ifndef POSTERN_CLI_PLAN_REPORT_H
#define POSTERN_CLI_PLAN_REPORT_H

#include "compiler/base/buffer.h"
#include "runtime/order/order.h"

/* Appends the real paths and the means of the plan that a launch from here would have. */
void append_plan(struct buffer *out, const struct order *order, char **environment);

#endif

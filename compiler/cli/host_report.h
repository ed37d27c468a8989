/* `postern check` with no policy. */
#ifndef POSTERN_CLI_HOST_REPORT_H
#define POSTERN_CLI_HOST_REPORT_H

#include "compiler/base/buffer.h"
#include "runtime/order/order.h"

/* Prints which guarantees this host can give, and how; returns the exit status. */
int report_host(void);

/* Each platform provides these: a program that every host has, and a function that checks an order
 * without ending this process, and appends the plan or the refusal. Returns whether it is the plan.
 */
extern const char trial_program[];
bool try_order(const struct order *order, struct buffer *out);

#endif

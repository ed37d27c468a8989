/* Giving a command to an order whose program is a shell. */
#ifndef POSTERN_LOWER_SHELL_CALL_H
#define POSTERN_LOWER_SHELL_CALL_H

#include "runtime/order/call.h"
#include "runtime/order/order.h"

/* Sets the call's arguments, or returns false if the order's program is no shell. */
bool call_shell(const struct order *order, const char *command, struct call *call);

#endif

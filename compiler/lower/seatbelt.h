/* An order as a Seatbelt profile. No text of the policy is in it: paths are its parameters. */
#ifndef POSTERN_LOWER_SEATBELT_H
#define POSTERN_LOWER_SEATBELT_H

#include "compiler/base/buffer.h"
#include "runtime/order/order.h"

/* Returns the profile, or null if the order needs none. */
const char *lower_profile(struct arena *arena, const struct order *order);

/* Appends the order's profile and, as comments, what its parameters are made from. */
void describe_profile(struct buffer *out, const struct order *order);

#endif

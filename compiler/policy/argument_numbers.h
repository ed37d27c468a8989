/* {1}, {2}... in receipt.inputs and receipt.outputs. */
#ifndef POSTERN_POLICY_ARGUMENT_NUMBERS_H
#define POSTERN_POLICY_ARGUMENT_NUMBERS_H

#include "compiler/policy/policy.h"

/* Returns the length of the `{N}` that starts here, or 0. Sets `number`, which may be null; one
 * that is too large is 0. */
size_t argument_placeholder(const char *at, uint64_t *number);

bool has_argument_placeholder(const struct value *value);

/* Whether either key has one. */
bool records_arguments(const struct policy *policy);

/* Whether an argument is filled into either key as one name, and not as the path that starts it. */
bool records_as_name(const struct policy *policy, size_t number, bool is_path);

#endif

/* The bytes that a call has read or written. */
#ifndef POSTERN_TRACE_TRANSFER_H
#define POSTERN_TRACE_TRANSFER_H

#include "compiler/tools/tracer/calls.h"

bool is_transfer(const struct traced_call *call);
bool is_sending(const struct traced_call *call);

/* Returns up to 64 KiB of each message of a call that gave this result. */
struct strs transferred_bytes(const struct tracee *tracee, const struct traced_call *call,
                              size_t result);

#endif

/* An order as bytes, for a process that has no compiler. */
#ifndef POSTERN_EMIT_PACKED_ORDER_H
#define POSTERN_EMIT_PACKED_ORDER_H

#include "compiler/base/str.h"
#include "runtime/order/order.h"

struct packed_order {
    struct str bytes;    /* a `struct order`, and all that it points to but its parts */
    struct str pointers; /* the offset, as a size_t, of each pointer; it holds an offset too */
};

struct packed_order pack_order(struct arena *arena, const struct order *order);

/* Makes an order of a copy of those bytes, in place. Both are aligned as a pointer is. Each part
 * that the order needs is taken from `every`. This needs no libc. */
static inline struct order *unpack_order(char *bytes, struct str pointers,
                                         const struct parts *every)
{
    struct order *order = (void *)bytes;
    const size_t *offsets = (const void *)pointers.ptr;
    for (size_t i = 0; i < pointers.len / sizeof *offsets; i++)
        *(uintptr_t *)(void *)(bytes + offsets[i]) += (uintptr_t)bytes;
#define UNPACK_PART(type, name) order->parts.name = order->parts.name ? every->name : NULL;
    PARTS(UNPACK_PART)
    return order;
}

#endif

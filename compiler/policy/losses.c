#include "compiler/policy/losses.h"

#include "runtime/order/order.h"

const char *describe_losses(struct arena *arena, uint32_t guarantees)
{
    static const char *const losses[] = {GUARANTEE_LOSSES(AS_ELEMENT)};
    _Static_assert(COUNT_OF(losses) == GUARANTEE_COUNT, "each guarantee needs a phrase");
    struct buffer out = {.arena = arena};
    for (size_t bit = 0; bit < GUARANTEE_COUNT; bit++)
        if (guarantees >> bit & 1)
            buffer_printf(&out, "%s%s", out.length ? ", and " : "", losses[bit]);
    return buffer_text(&out).ptr;
}

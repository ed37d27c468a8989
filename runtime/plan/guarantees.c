/* Keeping account of what is needed and what is missing. */
#include "runtime/launch.h"

void append_guarantees(struct text *text, enum quoting quoting, uint32_t guarantees)
{
    static const char names[GUARANTEE_COUNT][11] = {GUARANTEE_NAMES};
    for (int i = 0; guarantees; i++, guarantees >>= 1)
        if (guarantees & 1)
            text_format(text, quoting,
                        guarantees == 1         ? "%s"
                        : quoting == QUOTE_JSON ? "%s,"
                                                : "%s, ",
                        names[i]);
}

void lack_guarantees(struct launch *launch, uint32_t guarantees, const char *cause,
                     const char *cure)
{
    guarantees &= launch->result.needed;
    launch->result.lacking |= guarantees;
    guarantees &= ~launch->order->without;
    if (guarantees == 0)
        return;
    struct text names = {0};
    append_guarantees(&names, QUOTE_NOTHING, guarantees);
    fail(FAIL_GUARANTEE, "this host cannot guarantee %s: %s; %s, or list %s in sandbox.without",
         names.bytes, cause, cure, guarantees & (guarantees - 1) ? "each" : "it");
}

/* Admitting arguments by more than args.allow. */
#include "runtime/admit/admitting.h"

static const struct error *apply_deny(const struct admitting *work)
{
    for (size_t i = 0; i < work->given.count; i++)
        if (is_denied(work->order, work->given.items[i]))
            return refuse_argument(work, i, "is denied by args.deny");
    return NULL;
}

static const struct error *admit_by_patterns(struct admitting *work)
{
    const struct order *order = work->order;
    if (order->max.set && work->given.count > order->max.value)
        return refuse_argument(work, order->max.value, "is one more than args.max");
    TRY(apply_deny(work));
    TRY(admit_by_forms(work));
    return work->paths_rewritten ? apply_deny(work) : NULL;
}

SEPARATELY_LINKED(pattern_part)
const struct pattern_part pattern_part = {read_ssh_command, admit_by_patterns, fill_template,
                                          fills_in_secret, confirm_ssh_path};

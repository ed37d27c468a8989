/* Where the receipt, the log and the lock are. */
#include "runtime/plan/resolving.h"

bool starts_at_caller(const struct plan *plan, const char *written)
{
    struct anchors nowhere = plan->anchors;
    nowhere.cwd = NULL;
    return caller_path(&nowhere, written, &written) != NULL;
}

const struct error *locate_record(const struct plan *plan, const char *key, const char *written,
                                  const char **path)
{
    if (!written)
        return NULL;
    TRY(caller_path(&plan->anchors, written, path));
    if (is_under_sudo(plan->call) && starts_at_caller(plan, written))
        return refusal(FAIL_START,
                       "%s '%s' is relative, so under sudo the caller would choose the file; "
                       "give an absolute path",
                       key, written);
    return NULL;
}

static const char *requested_receipt(const struct plan *plan)
{
    if (plan->call->receipt)
        return plan->call->receipt;
    if (plan->order->receipt_is_fixed || is_under_sudo(plan->call))
        return NULL;
    const char *path = caller_variable(plan->call, RECEIPT_VARIABLE);
    return path && *path ? path : NULL;
}

const struct error *locate_records(const struct plan *plan, struct record_paths *records)
{
    const struct order *order = plan->order;
    const char *requested = requested_receipt(plan), *start = "";
    *records = (struct record_paths){.to = requested ? RECEIPT_FILE : order->receipt_to};
    TRY(locate_record(plan, "receipt.log", order->log, &records->log));
    TRY(locate_record(plan, "exec.lock", order->lock, &records->lock));
    if (!requested)
        return locate_record(plan, "receipt.to",
                             records->to == RECEIPT_FILE ? order->receipt_path : NULL,
                             &records->receipt);
    if (!path_is_absolute(requested)) /* it is no policy's path, so nothing in it is expanded */
        TRY(caller_path(&plan->anchors, ".", &start));
    records->receipt = path_join(start, requested);
    return NULL;
}

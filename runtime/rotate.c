/* --postern-rotate: a launcher rotates its own log. */
#include "runtime/base/failure.h"
#include "runtime/launch.h"
#include "runtime/plan/resolving.h"
#include "runtime/record/records.h"
#include "runtime/record/rotation.h"

static struct {
    const struct order *order;
    bool has_lost_head; /* and receipt.required is true */
} rotating;

static void exit_unrotated(const struct error *error)
{
    say("%s", error->reason);
    os_exit(exit_code_of_refusal(rotating.order, error->code), 0);
}

/* Returns whether all went well. */
static bool check_syslog(const char *cause)
{
    if (!cause)
        return true;
    say("cannot send the log's head to '%s': %s", SYSLOG_PATH, cause);
    rotating.has_lost_head = !rotating.order->records_optional;
    return false;
}

static void send_head(const struct rotation *rotation)
{
    const struct order *order = rotating.order;
    check_syslog(order->parts.syslog->send_rotation(order->name, rotation->record, rotation->head));
}

/* A launcher that has never run has no log yet, and its cron line should not fail for that. */
static bool is_yet_to_be_made(const char *path)
{
    struct os_status status;
    return is_missing(os_status(OS_HERE, path, false, &status)) &&
           os_status(OS_HERE, path_parent(path), true, &status) >= 0 &&
           status.kind == KIND_DIRECTORY;
}

static void rotate_own_log(const struct order *order, const struct call *call)
{
    static struct plan plan;
    struct rotation rotation = {0};
    rotating.order = order;
    on_failure(exit_unrotated);
    fail_on(os_prepare());
    if (call->argument_count > 1)
        fail(FAIL_ARGUMENT, ROTATE_ARGUMENT " takes no other argument");
    make_empty_plan(order, call, &plan);
    fail_on(locate_records(&plan, &plan.records));
    const char *path = plan.records.log;
    bool sends = order->parts.syslog && check_syslog(order->parts.syslog->open());
    if (rotating.has_lost_head)
        fail(FAIL_START, "the log '%s' was not rotated", path);
    const char *cause =
        is_yet_to_be_made(path) ? NULL : rotate_log(path, &rotation, sends ? send_head : NULL);
    if (cause)
        fail(FAIL_START, "cannot rotate '%s': %s", path, cause);
    const char *report = describe_rotation(path, &rotation);
    os_write_stream(os_inherited(1), report, strlen(report));
    if (rotating.has_lost_head)
        fail(FAIL_START, "the log '%s' was rotated all the same", path);
    os_exit(0, 0);
}

SEPARATELY_LINKED(rotation_part)
const struct rotation_part rotation_part = {rotate_own_log};

/* One launch, from the caller's arguments to the exit code. */
#include "runtime/launch.h"

#include "runtime/execute/run.h"

/* A failure can come from anywhere, and from any process of the launch; each ends it from here. */
static struct {
    struct result result;
    struct run run;
    struct records records;
    rehearsal_report *report; /* null unless this is a rehearsal */
    bool has_hashed_outputs, has_cleaned_up;
} launch;

/* Windows has no library, and so its launchers leave the hooks out. */
static bool is_for_library(const struct call *call)
{
    return !os_is_windows && call->library;
}

static _Noreturn void end_launch(int64_t code, int signal)
{
    const struct plan *plan = launch.run.plan;
    if (plan && is_for_library(plan->call))
        plan->call->library->end(&launch.records, code, signal);
    os_end_launch(code, signal);
}

static _Noreturn void exit_refused(const struct order *order, enum failure_code code, int signal)
{
    end_launch(exit_code_of_refusal(order, code), signal);
}

/* Each step is marked before it is taken, so that one which fails is not taken again. */
static void clean_up(const struct order *order)
{
    if (!launch.has_hashed_outputs && order->outputs.count && program_ran(&launch.result)) {
        launch.has_hashed_outputs = true;
        order->parts.audit->hash_outputs(&launch.records);
    }
    if (launch.has_cleaned_up)
        return;
    launch.has_cleaned_up = true;
    if (order->parts.sandbox && order->parts.sandbox->tidy)
        order->parts.sandbox->tidy(&launch.run);
    if (order->parts.limits && order->parts.limits->report)
        order->parts.limits->report(order);
    if (order->parts.temporaries)
        order->parts.temporaries->remove(&launch.run);
}

static void record(const struct plan *plan)
{
    struct records *records = &launch.records;
    os_hold_signals();
    if (!records->is_ending) {
        records->is_ending = true;
        launch.result.ended_us = os_monotonic_us();
    }
    clean_up(plan->order);
    open_receipt(records);
    struct text receipt = compose_receipt(records);
    if (is_for_library(plan->call))
        records->receipt = receipt;
    if (plan->records.log)
        plan->order->parts.audit->log_end(records, &receipt);
    if (plan->order->parts.syslog && !plan->records.receipt)
        release_lock(&launch.run); /* a daemon that has stalled must not hold up the next run */
    deliver_receipt(records, receipt);
    release_lock(&launch.run); /* last: the next run's records come after this one's */
}

static void explain_lost_cover(struct result *result)
{
    const char *text = formatted("'%s' was replaced, removed or renamed from outside, "
                                 "and its mount no longer covers that name",
                                 result->lost_cover);
    if (result->outcome == OUTCOME_EXITED && result->signal && result->reason)
        result->reason = formatted("%s, so the run was ended", text);
    else
        say("%s", text);
}

/* A run that was cut short says so in one line, unless its receipt does that in the same place. */
static void report_ending(struct result *result)
{
    if (result->lost_cover)
        explain_lost_cover(result);
    if (result->reason && !shows_failure(&launch.records))
        say("%s", result->reason);
    else if (result->leftovers_killed > 0)
        say("killed %s leftover process%s that outlived the program",
            decimal((uint64_t)result->leftovers_killed), result->leftovers_killed == 1 ? "" : "es");
    if (result->has_survivors)
        say("some processes of this run could not be ended");
}

static _Noreturn void end_run(void)
{
    const struct result *result = &launch.result;
    const struct plan *plan = launch.run.plan;
    record(plan);
    if (plan->order->parts.sandbox && plan->order->parts.sandbox->advise)
        plan->order->parts.sandbox->advise(&launch.run);
    bool has_loss = launch.records.is_lost || result->has_lost_output;
    if (result->has_changed_policy || (program_succeeded(result) && has_loss))
        exit_refused(plan->order, FAIL_START, 0);
    if (result->outcome == OUTCOME_TIMED_OUT)
        end_launch(FAIL_TIMED_OUT, 0);
    end_launch(result->exit_code, result->signal);
}

static _Noreturn void end_by_failure(const struct error *error)
{
    const struct plan *plan = launch.run.plan;
    if (launch.report) {
        launch.report(plan, error);
        exit_refused(plan->order, error->code, error->signal);
    }
    say("%s", error->reason);
    launch.result.reason = error->reason;
    if (program_ran(&launch.result)) {
        launch.records.is_lost = true;
        end_run();
    }
    launch.result.outcome = outcome_of_error(error);
    record(plan);
    exit_refused(plan->order, error->code, error->signal);
}

/* Takes over from a process that was killed, once the tree has been ended. */
static void recover(void)
{
    on_failure(end_by_failure);
    launch.has_cleaned_up = false;
    if (launch.report || !program_ran(&launch.result) || launch.records.is_ending)
        fail(FAIL_START, "a process of the launcher was killed");
    report_ending(&launch.result);
    end_run();
}

/* All that leaves something behind if it is not undone. */
static void run_program(void)
{
    const struct plan *plan = launch.run.plan;
    const struct parts *parts = &plan->order->parts;
    if (parts->temporaries)
        parts->temporaries->make(&launch.run);
    if (plan->records.log)
        parts->audit->log_start(&launch.records);
    os_run(&launch.run);
    if (launch.report) {
        launch.report(plan, NULL);
        end_launch(0, 0);
    }
    report_ending(&launch.result);
    end_run();
}

static void plan_again(struct plan *plan)
{
    release_plan(plan);
    fail_on(make_plan(plan->order, plan->call, plan));
}

/* The pin comes after all else that may take long. */
static void hash_files(struct plan *plan)
{
    const struct order *order = plan->order;
    bool is_pinned = order->sha256.count || order->locked_sha256;
    if (!is_pinned && !order->inputs.count)
        return;
    os_catch_interruptions();
    if (order->inputs.count)
        order->parts.audit->hash_inputs(&launch.records);
    if (is_pinned)
        fail_on(order->parts.audit->check_pin(order, &plan->program));
}

_Noreturn void finish_launch(struct plan *plan, const struct error *error, rehearsal_report *report)
{
    bool is_rehearsal = report != NULL;
    launch.report = report;
    launch.run = (struct run){.plan = plan, .result = &launch.result, .is_rehearsal = is_rehearsal};
    launch.records =
        (struct records){.plan = plan, .result = &launch.result, .is_rehearsal = is_rehearsal};
    on_failure(end_by_failure);
    fail_on(error);

    const struct client_part *client = is_rehearsal ? NULL : plan->order->parts.client;
    launch.run.client = client;
    if (client)
        client->watch();
    open_receipt(&launch.records);
    /* The run that held the lock has had time to change files; the receipt is a new file too. */
    if ((plan->records.lock && take_lock(&launch.run)) || plan->records.receipt_has_rule)
        plan_again(plan);
    hash_files(plan);
    if (client)
        client->require();
    os_hold_signals();
    os_protect_run(&launch.run, run_program, recover);
}

const struct error *begin_launch(void)
{
    launch.result.started_unix_ms = os_unix_ms();
    launch.result.started_us = os_monotonic_us();
    return os_prepare();
}

static bool asks_for_rotation(const struct call *call)
{
    return call->argument_count > 0 && strcmp(call->arguments[0], ROTATE_ARGUMENT) == 0;
}

/* Nor may such a caller hand the word to the program. That may be another launcher, which in a
 * clean environment could not tell. */
static const struct error *refuse_rotation(const struct plan *plan)
{
    const struct strings *arguments = &plan->admission.arguments;
    bool is_asked = asks_for_rotation(plan->call);
    size_t first = plan->order->template.count ? 0 : plan->order->fixed.count;
    for (size_t i = first; i < arguments->count; i++)
        is_asked |= strcmp(arguments->items[i], ROTATE_ARGUMENT) == 0;
    if (is_asked && is_restricted_caller(plan->call))
        return refusal(FAIL_ARGUMENT, ROTATE_ARGUMENT " is refused under sudo or an SSH key");
    return NULL;
}

_Noreturn void launch_program(const struct order *order, const struct call *call,
                              rehearsal_report *report)
{
    static struct plan plan;
    if (order->parts.syslog && !call->receipt)
        order->parts.syslog->prepare();
    const struct error *error = begin_launch();
    if (is_for_library(call))
        call->library->begin();
    if (error)
        make_empty_plan(order, call, &plan);
    else
        error = make_plan(order, call, &plan);
    const struct error *rotation = refuse_rotation(&plan);
    finish_launch(&plan, rotation ? rotation : error, report);
}

_Noreturn void launcher_main(const struct order *order, struct call *call)
{
    const char *first = call->argument_count > 0 ? call->arguments[0] : "";
    if (strcmp(first, "--postern-info") == 0) {
        int64_t result = os_write(os_inherited(1), order->info, strlen(order->info));
        os_exit(result < 0 ? FAIL_START : 0, 0);
    }
    if (asks_for_rotation(call) && !is_restricted_caller(call)) {
        if (order->parts.rotation)
            order->parts.rotation->rotate(order, call);
        say("there is no log to rotate: the policy has no receipt.log");
        exit_refused(order, FAIL_ARGUMENT, 0);
    }
    bool check = strcmp(first, "--postern-check") == 0;
    if (check) {
        call->arguments++;
        call->argument_count--;
    }
    launch_program(order, call, check ? print_plan : NULL);
}

/* One launch, from the caller's arguments to the exit code. */
#include "runtime/launch.h"

enum { EXIT_TIMED_OUT = 124 };

static struct launch this_launch;

void run_stage(launch_stage *stage, struct launch *launch)
{
    if (stage)
        stage(launch);
}

bool program_ran(const struct launch *launch)
{
    return launch->result.outcome == OUTCOME_EXITED || launch->result.outcome == OUTCOME_TIMED_OUT;
}

void while_running(struct launch *launch)
{
    if (!launch->caller.host)
        os_describe_caller(&launch->caller);
}

static _Noreturn void exit_refused(const struct order *order, enum failure_code code)
{
    os_exit(order->refusal_code ? order->refusal_code : code, 0);
}

/* Cleans up, writes the records, and returns whether all went well. */
static bool conclude(struct launch *launch)
{
    const struct stages *stages = &launch->order->stages;
    const struct result *result = &launch->result;
    if (!launch->concluding) { /* else one of these has just failed */
        launch->concluding = true;
        launch->ended_us = os_monotonic_us();
        if (program_ran(launch))
            run_stage(stages->record_outputs, launch);
    }
    run_stage(launch->remove_scratch, launch);
    run_stage(launch->close_grants, launch);
    if (launch->order->confined && !launch->records_are_guarded) {
        launch->destination.to = RECEIPT_STDERR;
        launch->log_path = NULL;
    }
    open_receipt(launch);
    os_hold_signals();
    if (launch->recorded.count == 0 && !program_ran(launch))
        compose_arguments(launch);
    while_running(launch);
    compose_receipt(launch);
    if (launch->log_path)
        run_stage(stages->log_end, launch);
    bool succeeded = result->outcome == OUTCOME_EXITED && !result->signal && !result->exit_code;
    deliver_receipt(launch, succeeded && !launch->record_lost);
    return succeeded;
}

static _Noreturn void finish_run(struct launch *launch)
{
    const struct result *result = &launch->result;
    if (conclude(launch) && launch->record_lost)
        exit_refused(launch->order, FAIL_START);
    if (result->outcome == OUTCOME_TIMED_OUT)
        os_exit(EXIT_TIMED_OUT, 0);
    os_exit(result->exit_code, result->signal);
}

static void finish_failure(enum failure_code code, const char *reason)
{
    struct launch *launch = &this_launch;
    say("%s", reason);
    launch->reason = reason;
    if (!launch->call->check && program_ran(launch)) {
        launch->record_lost = true;
        finish_run(launch);
    }
    launch->result.outcome = code == FAIL_START ? OUTCOME_FAILED : OUTCOME_REFUSED;
    if (!launch->call->check)
        conclude(launch);
    exit_refused(launch->order, code);
}

static void begin_launch(struct launch *launch)
{
    on_failure(finish_failure);
    launch->started_unix_ms = os_unix_ms();
    launch->started_us = os_monotonic_us();
    launch->result.needed = launch->order->needed;
    strings_add(&launch->arguments, NULL); /* argv[0], once the program is found */
    for (size_t i = 0; i < launch->call->argument_count; i++)
        strings_add(&launch->given, launch->call->arguments[i]);
    os_prepare();
    launch->cwd = os_current_directory();
}

static void report_tree(struct launch *launch)
{
    const struct result *result = &launch->result;
    if (result->leftovers_killed > 0)
        say("killed %d leftover process%s that outlived the program", result->leftovers_killed,
            result->leftovers_killed == 1 ? "" : "es");
    if (result->lacking & ~launch->order->without & GUARANTEE_TREE)
        say("some processes of this run could not be ended");
    if (result->outcome == OUTCOME_TIMED_OUT)
        launch->reason = formatted("timed out after %lld ms", (long long)launch->order->timeout_ms);
}

_Noreturn void launch_program(const struct order *order, const struct call *call)
{
    const struct stages *stages = &order->stages;
    struct launch *launch = &this_launch;
    launch->order = order;
    launch->call = call;
    begin_launch(launch);

    run_stage(stages->record_context, launch);
    run_stage(stages->name_scratch, launch);
    locate_records(launch); /* early, so that a refusal is recorded too */
    if (order->workdir)
        launch->workdir = caller_path(launch, order->workdir);
    run_stage(stages->grant_policy, launch);

    run_stage(stages->read_ssh_command, launch);
    admit_arguments(launch);
    run_stage(stages->fill_template ? stages->fill_template : compose_arguments, launch);
    find_program(launch);
    run_stage(stages->check_roots, launch);
    run_stage(stages->find_user, launch);
    build_environment(launch);

    run_stage(stages->take_lock, launch);
    FOR_EACH (output, order->outputs)
        caller_path(launch, output); /* if it cannot be named, now is the time to fail */
    run_stage(stages->record_inputs, launch);
    open_receipt(launch);
    run_stage(stages->check_pin, launch); /* after all that may take long */
    run_stage(stages->grant_run, launch);
    run_stage(stages->os_plan_process, launch);
    run_stage(stages->os_plan_sandbox, launch);

    os_hold_signals(); /* from here on there is something to clean up */
    run_stage(stages->create_scratch, launch);
    run_stage(stages->log_start, launch);
    os_run(launch);
    if (call->check) {
        print_plan(launch);
        os_exit(0, 0);
    }
    report_tree(launch);
    finish_run(launch);
}

_Noreturn void launcher_main(const struct order *order, struct call *call)
{
    const char *first = call->argument_count > 0 ? call->arguments[0] : "";
    if (strcmp(first, "--postern-info") == 0)
        os_exit(os_write(os_inherited(1), order->info, strlen(order->info)) < 0 ? FAIL_START : 0,
                0);
    if (strcmp(first, "--postern-check") == 0) {
        call->check = true;
        call->arguments++;
        call->argument_count--;
    }
    launch_program(order, call);
}

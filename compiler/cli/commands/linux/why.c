#include "compiler/cli/complain.h"
#include "compiler/cli/linux/policy_output.h"
#include "compiler/cli/prepare.h"
#include "compiler/tools/tracer/tracer.h"
#include "compiler/tools/why/report.h"
#include "runtime/order/match.h"

#include <string.h>

enum { REFUSED_ARGUMENT = 4, TIMED_OUT = 124 };

struct asking {
    struct arena arena;
    struct prepared prepared;
    struct call call;
    const struct source *file; /* the policy, if lines can be added to it */
    struct inquiry inquiry;
    struct traced_run run;
    struct remedy remedy;
};

static void start_launcher(void *context)
{
    const struct asking *asking = context;
    launch_program(&asking->prepared.order, &asking->call);
}

/* With forms and the like there is no one smallest line, and the launcher has said what fits. */
static void admit_refused_arguments(struct asking *asking)
{
    const struct order *order = &asking->prepared.order;
    if (order->allow_extra || order->forms.count || order->options.count || order->under.count ||
        order->max.set || order->stages.read_ssh_command)
        return;
    for (size_t i = 0; i < asking->call.argument_count; i++) {
        const char *argument = asking->call.arguments[i];
        size_t length = strlen(argument);
        if (!table_holds(&order->allow, argument, length) &&
            !automaton_accepts(&order->match, argument, length) &&
            !automaton_accepts(&order->deny, argument, length) &&
            !automaton_accepts(&order->redact, argument, length))
            add_new_line(&asking->arena, &asking->remedy,
                         (struct new_line){"args", "allow", argument});
    }
}

static bool has_remedy(const struct asking *asking)
{
    return asking->remedy.additions.count || asking->remedy.is_partial;
}

static void say_outcome(const struct asking *asking, bool has_findings)
{
    const struct traced_run *run = &asking->run;
    uint64_t timeout_ms = asking->prepared.order.timeout_ms;
    if (!run->has_started)
        complain(0, "the program never started, so there is nothing to trace");
    else if (run->status == TIMED_OUT && timeout_ms && run->duration_ms >= timeout_ms)
        complain(0, "the run timed out; tracing slows it, so try --set exec.timeout_ms=0");
    else if (!run->status)
        complain(0, "the run succeeded%s",
                 has_remedy(asking) ? ", although the policy denied it something"
                 : has_findings     ? ""
                                    : ", and nothing was denied");
    else if (has_remedy(asking))
        complain(
            0,
            "the run failed with status %d. A program may stop at its first denial, so ask again after the change",
            run->status);
    else
        complain(
            0,
            "the run failed with status %d, and %s. Variables that are not passed and [limits] leave no trace; `postern check` shows them",
            run->status, has_findings ? "no missing line explains that" : "nothing was denied");
}

static void explain_run(struct asking *asking)
{
    struct buffer report = {.arena = &asking->arena};
    const struct order *order = &asking->prepared.order;
    if (asking->inquiry.start) {
        struct places places =
            survey_places(&asking->arena, asking->inquiry.start, asking->call.arguments);
        find_remedy(&asking->inquiry, &places, asking->run.status == 0, &asking->remedy);
        append_denials(&report, &asking->inquiry, &places);
    } else if (asking->run.status ==
               (int)(order->refusal_code ? order->refusal_code : REFUSED_ARGUMENT)) {
        admit_refused_arguments(asking);
    }
    report_blind_spots(&asking->run);
    say_outcome(asking, report.length > 0);
    append_remedy(&report, &asking->remedy, asking->file ? asking->file->name : NULL);
    buffer_flush(&report, stderr);
}

static int write_amended(struct asking *asking, const struct output *output)
{
    int status =
        deliver_output(output, amend_source(&asking->arena, asking->file, &asking->remedy));
    if (status != STATUS_OK)
        return status;
    for (size_t i = 0; i < asking->remedy.removals.count; i++)
        if (asking->remedy.removals.items[i]->place.source != asking->file)
            complain(0, "remove %s yourself",
                     describe_line(&asking->arena, asking->remedy.removals.items[i]));
    if (output->path)
        complain(0, "wrote %s; to review it: postern diff %s %s", output->path, asking->file->name,
                 output->path);
    return asking->run.status;
}

static int run(const struct invocation *invocation)
{
    static struct asking asking;
    struct output output;
    const char *path = invocation->value[FLAG_OUTPUT];
    int status = prepare_launch(&asking.arena, invocation, &asking.prepared, &asking.call);
    if (status != STATUS_OK)
        return status;
    const struct loaded_policy *loaded = asking.prepared.loaded;
    if (invocation->value[FLAG_POLICY] && !loaded->sources.items[0]->is_json)
        asking.file = loaded->sources.items[0];
    if (path && !asking.file)
        usage_error(invocation->command, "-o amends a .policy file, and none was given");
    if (path && (status = prepare_output(&asking.arena, path, &output)) != STATUS_OK)
        return status;
    if (!is_set(&loaded->policy.receipt.to))
        asking.prepared.order.receipt_to = RECEIPT_NONE; /* it would bury the report */

    asking.inquiry = (struct inquiry){.arena = &asking.arena, .policy = &loaded->policy};
    struct tracing tracing = {start_launcher, &asking, {examine_action, &asking.inquiry}, true};
    if (!trace_run(&tracing, &asking.run))
        return STATUS_TARGET;
    explain_run(&asking);
    return path ? write_amended(&asking, &output) : asking.run.status;
}

const struct command why_command = {
    .name = "why",
    .usage = "--policy POLICY [-o FILE] [-- ARG...]\n"
             "[--policy CORDON.json] -- PROGRAM [ARG...]",
    .summary = "Run under a policy, and list what it denied and the lines that would allow it.",
    .details = "The program really runs, as under `postern run`, with the same exit status.\n"
               "The report goes to standard error. -o writes a copy of the policy with the\n"
               "grants added, to a new file. It leaves every protection in place.",
    .flags = TAKES(POLICY) | TAKES(OUTPUT) | TAKES(RECEIPT) | POLICY_FLAGS,
    .max_operands = ANY_NUMBER,
    .launches = true,
    .run = run,
};

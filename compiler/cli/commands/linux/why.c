#include "compiler/cli/complain.h"
#include "compiler/cli/linux/policy_output.h"
#include "compiler/cli/prepare.h"
#include "compiler/tools/tracer/tracer.h"
#include "compiler/tools/why/report.h"
#include "runtime/order/match.h"

#include <string.h>

enum { TIMED_OUT = 124 };

struct why_run {
    struct arena arena;
    struct prepared prepared;
    struct call call;
    struct plan plan;
    const struct error *refusal; /* of the plan, or null */
    const struct source *file;   /* the policy, if lines can be added to it */
    struct inquiry inquiry;
    struct traced_run run;
    struct remedy remedy;
};

static void start_launcher(void *context)
{
    struct why_run *why = context;
    const struct error *error = begin_launch();
    finish_launch(&why->plan, error ? error : why->refusal, NULL);
}

/* Offers `allow` lines for a refused call. With forms, options and the like no one line is the
 * smallest cure, and the launcher's own message has said what would fit. */
static void admit_refused_arguments(struct why_run *why)
{
    const struct order *order = &why->prepared.order;
    if (order->allow_extra || order->forms.count || order->options.count || order->under.count ||
        order->max.set || order->from_ssh || (order->choices.count && !why->plan.admission.choice))
        return;
    for (size_t i = order->choices.count > 0; i < why->call.argument_count; i++) {
        const char *argument = why->call.arguments[i];
        size_t length = strlen(argument);
        if (!table_holds(&order->allow, argument, length) &&
            !automaton_accepts(&order->match, argument, length) &&
            !automaton_accepts(&order->deny, argument, length) &&
            !automaton_accepts(&order->redact, argument, length))
            add_new_line(&why->arena, &why->remedy,
                         (struct new_line){"args", "allow", argument, NULL});
    }
}

static const char *next_step(const struct why_run *why)
{
    return why->remedy.next_round
               ? why->remedy.next_round
               : "A program may stop at its first denial, so ask again after the change";
}

static void say_success(const struct why_run *why, enum heading first)
{
    if (why->remedy.additions.count)
        complain(0, "the run succeeded, although the policy denied it something. %s",
                 next_step(why));
    else
        complain(0, "the run succeeded%s",
                 first == HEADING_COUNT ? ", and nothing was denied"
                 : first < ORDINARY     ? ", although the policy denied it something"
                                        : "");
}

static void say_failure(const struct why_run *why, enum heading first)
{
    int status = why->run.status;
    if (first <= TOO_WIDE)
        complain(0, "the run failed with status %d. %s", status, next_step(why));
    else if (first < ORDINARY)
        complain(0, "the run failed with status %d, and was denied what no line can allow", status);
    else
        complain(0,
                 "the run failed with status %d, and %s%s. Variables that are not passed and "
                 "[limits] leave no trace; `postern check` shows them",
                 status,
                 first == HEADING_COUNT ? "nothing was denied" : "no denial is clearly to blame",
                 why->prepared.order.net_mode == NET_HOSTS ? ", unless the relay has said so above"
                                                           : "");
}

static void say_outcome(const struct why_run *why, enum heading first)
{
    const struct traced_run *run = &why->run;
    uint64_t timeout_ms = why->prepared.order.timeout_ms;
    bool has_timed_out = run->status == TIMED_OUT && timeout_ms && run->duration_ms >= timeout_ms;
    if (!run->has_started)
        complain(0, "the program never started, so there is nothing to trace");
    else if (has_timed_out && first <= TOO_WIDE)
        complain(0, "the run timed out, perhaps for what it was denied. %s", next_step(why));
    else if (has_timed_out)
        complain(0, "the run timed out; tracing slows it, so try --set exec.timeout_ms=0");
    else
        (run->status ? say_failure : say_success)(why, first);
}

static void explain_run(struct why_run *why)
{
    struct buffer report = {.arena = &why->arena};
    enum heading first = HEADING_COUNT;
    if (why->inquiry.start) {
        struct host_layout layout =
            survey_host(&why->arena, why->inquiry.start, why->call.arguments);
        find_remedy(&why->inquiry, &layout, why->run.status == 0, &why->remedy);
        first = append_denials(&report, &why->inquiry, &layout, why->run.status == 0);
    } else if (why->refusal && why->refusal->code == FAIL_ARGUMENT) {
        admit_refused_arguments(why);
    }
    report_blind_spots(&why->run);
    say_outcome(why, first);
    append_remedy(&report, &why->remedy, why->file ? why->file->name : NULL);
    buffer_flush(&report, stderr);
}

static int write_amended(struct why_run *why, const struct output *output)
{
    int status = deliver_output(output, amend_source(&why->arena, why->file, &why->remedy));
    if (status != STATUS_OK)
        return status;
    for (size_t i = 0; i < why->remedy.removals.count; i++)
        if (why->remedy.removals.items[i]->place.source != why->file)
            complain(0, "remove %s yourself",
                     quote_line(&why->arena, why->remedy.removals.items[i]));
    if (output->path)
        complain(0, "wrote %s; to review it: postern diff %s %s", output->path, why->file->name,
                 output->path);
    return why->run.status;
}

/* A process can have one tracer. */
static void drop_process_limit(struct order *order)
{
    if (!order->processes.set)
        return;
    complain(0, "this run goes without limits.processes, which cannot hold while it is traced");
    order->processes.set = false;
    if (!order->total_memory.set)
        order->needed &= ~(uint32_t)GUARANTEE_LIMITS;
}

static int run(const struct invocation *invocation)
{
    static struct why_run why;
    struct output output;
    const char *path = invocation->value[FLAG_OUTPUT];
    int status = prepare_launch(&why.arena, invocation, &why.prepared, &why.call);
    if (status != STATUS_OK)
        return status;
    const struct loaded_policy *loaded = why.prepared.loaded;
    if (invocation->value[FLAG_POLICY] && !loaded->sources.items[0]->is_json)
        why.file = loaded->sources.items[0];
    if (path && !why.file)
        usage_error(invocation->command, "-o amends a .policy file, and none was given");
    if (path && (status = prepare_output(&why.arena, path, &output)) != STATUS_OK)
        return status;
    if (!is_set(&loaded->policy.receipt.to))
        why.prepared.order.receipt_to = RECEIPT_NONE; /* it would bury the report */
    drop_process_limit(&why.prepared.order);

    why.refusal = make_plan(&why.prepared.order, &why.call, &why.plan);
    why.inquiry = (struct inquiry){.arena = &why.arena,
                                   .policy = &loaded->policy,
                                   .sources = &loaded->sources,
                                   .plan = &why.plan};
    struct observer observer = {.see = examine_action,
                                .context = &why.inquiry,
                                .see_end = examine_end,
                                .sees_every_look = loaded->policy.fs.hide.count > 0};
    struct tracing tracing = {start_launcher, &why, observer, true};
    if (!trace_run(&tracing, &why.run))
        return STATUS_TARGET;
    explain_run(&why);
    return path ? write_amended(&why, &output) : why.run.status;
}

const struct command why_command = {
    .name = "why",
    .usage = "--policy POLICY [-o FILE] [-- ARG...]\n"
             "[--policy CORDON.json] -- PROGRAM [ARG...]",
    .summary = "Run under a policy, and list what it denied and the lines that would allow it.",
    .details = "The program really runs, as under `postern run`, with the same exit status.\n"
               "The report goes to standard error. -o writes a copy of the policy with the\n"
               "grants added, to a new file. It leaves every protection in place, and adds no\n"
               "grant that is wide or covers credentials.",
    .flags = TAKES(POLICY) | TAKES(OUTPUT) | TAKES(RECEIPT) | POLICY_FLAGS,
    .max_operands = ANY_NUMBER,
    .launches = true,
    .run = run,
};

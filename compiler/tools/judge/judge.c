/* The launch that the verdicts are about. */
#include "compiler/tools/judge/judging.h"
#include "compiler/tools/trial/trial.h"
#include "runtime/order/match.h"

#include <string.h>

VPRINTF_LIKE(3)
static struct verdict new_verdict(const struct judge *judge, bool could, const char *format,
                                  va_list arguments)
{
    struct buffer reason = {.arena = judge->arena};
    buffer_vprintf(&reason, format, arguments);
    return (struct verdict){.could = could, .reason = buffer_text(&reason).ptr};
}

struct verdict allowed(const struct judge *judge, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct verdict verdict = new_verdict(judge, true, format, arguments);
    va_end(arguments);
    return verdict;
}

struct verdict denied(const struct judge *judge, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct verdict verdict = new_verdict(judge, false, format, arguments);
    va_end(arguments);
    return verdict;
}

struct verdict denied_with_launch(const struct judge *judge)
{
    return denied(judge, "a launch from here is refused: %s", judge->refusal->reason);
}

struct verdict allowed_without(const struct judge *judge, enum guarantee guarantee)
{
    const struct value *line = judge->policy->sandbox.without.items;
    while (1U << line->number != guarantee)
        line++;
    return allowed(judge, "this host cannot guarantee %s, and %s excuses that", line->text.ptr,
                   quote_line(judge->arena, line));
}

const char *shown(const struct judge *judge, const char *text)
{
    return terminal_safe(judge->arena, str_from(text));
}

/* The other targets refuse policies and add grants in their own step. */
const struct target *judging_target(void)
{
    static struct target target;
    if (!is_host_platform("linux"))
        return host_target();
    target = *host_target();
    target.lower = NULL;
    target.only_judges = true;
    return &target;
}

/* The forms stay, since a {write} in one gives a read_only pattern something to carve. */
static const struct order *admitting_empty_call(struct arena *arena, const struct order *order)
{
    struct order *copy = memcpy(ARENA_NEW(arena, struct order, 1), order, sizeof *order);
    if (order->parts.argument_files)
        copy->inputs = copy->outputs = (struct list){0};
    copy->template = (struct list){0};
    copy->from_ssh = false;
    copy->parts.patterns = NULL;
    copy->parts.wildcards = NULL;
    copy->parts.argument_files = NULL;
    return copy;
}

static const struct error *plan_call(struct judge *judge, const struct order *order,
                                     const struct call *call)
{
    const struct error *error = make_plan(order, call, &judge->plan);
    release_plan(&judge->plan);
    return error;
}

/* With exec.choice, the first program that could be launched stands for them all. */
static const struct error *plan_any_call(struct judge *judge, const struct order *given,
                                         const struct call *call)
{
    const struct order *order = admitting_empty_call(judge->arena, given);
    if (!order->choices.count)
        return plan_call(judge, order, call);
    struct call *choosing = memcpy(ARENA_NEW(judge->arena, struct call, 1), call, sizeof *call);
    const struct error *first = NULL;
    choosing->arguments = ARENA_NEW(judge->arena, char *, 2);
    choosing->argument_count = 1;
    FOR_EACH (choice, order->choices) {
        choosing->arguments[0] = str_copy(judge->arena, str_from(choice));
        const struct error *error = plan_call(judge, order, choosing);
        if (!error)
            return NULL;
        first = first ? first : error;
    }
    return first;
}

static bool is_unenforced(const struct judge *judge, const struct grant *grant)
{
    uint32_t guarantee = grant->kind == PATH_TMPFS ? GUARANTEE_TMPFS
                         : grant->kind == PATH_HIDDEN || grant->kind == PATH_READ_ONLY
                             ? GUARANTEE_CARVE_OUTS
                             : 0;
    return judge->unenforced & guarantee && !grant->own && !holds_all_the_same(&judge->plan, grant);
}

/* A read_only line that takes nothing away still grants. */
static struct grants enforced_grants(const struct judge *judge)
{
    struct grants grants = {0};
    for (const struct grant *grant = judge->plan.grants.first; grant; grant = grant->next) {
        struct grant copy = *grant;
        copy.next = NULL;
        if (!is_unenforced(judge, grant))
            add_grant(&grants, &copy);
        else if (gives_access(grant))
            path_map_add(&grants.map, PATH_READABLE, grant->path, grant);
    }
    return grants;
}

static void take_grants(struct judge *judge)
{
    judge->grants = judge->unenforced ? enforced_grants(judge) : judge->plan.grants;
    begin_asking(&judge->plan, &judge->grants);
}

void begin_judging(struct judge *judge, struct arena *arena, const struct policy *policy,
                   const struct order *order, const struct call *call)
{
    bool names_call =
        call->argument_count || (order->from_ssh && caller_variable(call, SSH_COMMAND_VARIABLE));
    *judge = (struct judge){.arena = arena, .policy = policy};
    judge->refusal = names_call ? plan_call(judge, order, call) : plan_any_call(judge, order, call);
    if (!judge->refusal)
        take_grants(judge);
}

void rehearse_judged_launch(struct judge *judge)
{
    struct plan *plan = &judge->plan;
    if (judge->refusal)
        return;
    struct trial_result result = try_order(plan->order, plan->call, 0);
    if (!result.passed) {
        struct error *error = ARENA_NEW(judge->arena, struct error, 1);
        error->code = FAIL_START;
        error->reason =
            str_copy(judge->arena, str_from(*result.refusal ? result.refusal : result.detail));
        judge->refusal = error;
        return;
    }
    plan->choice = result.choice;
    plan->host.facilities = result.facilities;
    judge->unenforced = result.choice.lacking & plan->order->without;
    take_grants(judge);
}

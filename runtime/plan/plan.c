#include "runtime/plan/argument_files.h"
#include "runtime/plan/resolving.h"

static const struct error *plan_workdir(struct plan *plan)
{
    const char *written = plan->order->workdir;
    return written ? caller_path(&plan->anchors, written, &plan->anchors.workdir) : NULL;
}

/* These come first, so that a refusal is recorded too. */
static const struct error *plan_records(struct plan *plan)
{
    const struct order *order = plan->order;
    struct record_paths records;
    TRY(locate_records(plan, &records));
    if (!order->confined)
        plan->records = records;
    TRY(plan_workdir(plan));
    if (order->confined)
        TRY(order->parts.grants->guard_records(plan, &records));
    plan->records = records;
    return NULL;
}

static const struct error *plan_user(struct plan *plan)
{
    const char *name = plan->order->user;
    const char *obstacle = name ? os_find_user(name, &plan->user) : NULL;
    return obstacle ? refusal(FAIL_START, "exec.user '%s' %s", name, obstacle) : NULL;
}

/* What cannot even be named should stop the launch now, and not after the program has run. */
static const struct error *name_each(struct plan *plan, const struct list *paths)
{
    const struct argument_file_part *part = plan->order->parts.argument_files;
    const char *path;
    FOR_EACH (written, *paths)
        TRY(part ? part->add(plan, written)
                 : locate_record(plan, "the hashed path", written, &path));
    return NULL;
}

static uint32_t order_traits(const struct plan *plan)
{
    static const uint16_t by_mode[] = {[NET_NONE] = TRAIT_NO_NETWORK,
                                       [NET_LOOPBACK] = TRAIT_LOOPBACK,
                                       [NET_HOSTS] = TRAIT_LOOPBACK | TRAIT_HOSTS,
                                       [NET_PORTS] = TRAIT_PORTS,
                                       [NET_ALLOW] = 0};
    static const uint32_t by_limits[2][2] = {{0, TRAIT_MEMORY_LIMIT},
                                             {TRAIT_PROCESS_LIMIT, TRAIT_BOTH_LIMITS}};
    return by_mode[plan->order->net_mode] |
           by_limits[plan->order->processes.set][plan->order->total_memory.set] |
           (plan->order->bind_ports.count ? 0U : TRAIT_NEVER_LISTENS) |
           (plan->order->confined && plan->order->hide_processes == HIDING_ALWAYS ? TRAIT_MUST_HIDE
                                                                                  : 0U) |
           (os_is_privileged(&plan->user) ? 0U : TRAIT_UNPRIVILEGED);
}

static const struct error *plan_means(struct plan *plan)
{
    TRY(choose_means(&plan->host, plan->traits, plan->order->without, &plan->choice));
    if (plan->order->confined)
        plan->order->parts.grants->place_scratch(plan);
    return NULL;
}

const struct error *do_without(struct plan *plan, uint32_t facilities, const char *cause,
                               const char *cure)
{
    note_absence(&plan->host, facilities, cause, cure);
    return plan_means(plan);
}

static void begin_plan(const struct order *order, const struct call *call, struct plan *plan)
{
    *plan = (struct plan){.order = order, .call = call, .anchors = find_anchors(order, call)};
    plan->scratch = plan->anchors.scratch;
    plan->choice.optional = order->hide_processes == HIDING_IF_POSSIBLE ? GUARANTEE_PROCESSES : 0;
    plan->choice.needed = order->needed | plan->choice.optional;
}

static const struct error *resolve(struct plan *plan)
{
    const struct order *order = plan->order;
    TRY(find_program(plan, &plan->program));
    TRY(confirm_claimed_path(order, &plan->admission, plan->program.real));
    TRY(plan_user(plan));
    plan->environment = build_environment(plan);
    TRY(name_each(plan, &order->inputs));
    TRY(name_each(plan, &order->outputs));
    plan->traits = order_traits(plan);
    if (order->confined)
        TRY(order->parts.grants->resolve(plan));
    os_survey_host(order, &plan->host);
    return plan_means(plan);
}

const struct error *make_plan(const struct order *order, const struct call *call, struct plan *plan)
{
    begin_plan(order, call, plan);
    const struct error *error = plan_records(plan);
    if (!error && order->parts.wildcards)
        error = plan->grants.deferred; /* what is hidden is not known */
    if (error) {
        record_unadmitted(order, call, &plan->anchors, &plan->admission);
        return error;
    }
    TRY(admit(order, call, &plan->anchors, &plan->grants.map, &plan->admission));
    return resolve(plan);
}

const struct error *plan_program(const struct order *order, const struct call *call,
                                 const char *choice, struct plan *plan)
{
    begin_plan(order, call, plan);
    plan->admission.choice = choice;
    plan->admission.program = choice ? program_for_choice(order->program, choice) : order->program;
    return find_program(plan, &plan->program);
}

static const struct error *first_of(const struct error *one, const struct error *other)
{
    return one ? one : other;
}

const struct error *preview_plan(const struct order *order, const struct call *call,
                                 const char *program, struct plan *plan)
{
    begin_plan(order, call, plan);
    plan->program.path = program;
    if (program)
        os_real_path(program, &plan->program.real, &plan->program.links);
    const struct error *error = plan_workdir(plan);
    add_write_grants(plan);
    error = first_of(error, plan->grants.deferred);
    error = first_of(error, add_covers(plan));
    error = first_of(error, add_other_lines(plan));
    error = first_of(error, plan_user(plan));
    release_plan(plan);
    plan->traits = order_traits(plan);
    weigh_grants(plan);
    os_survey_host(order, &plan->host);
    return first_of(error, choose_means(&plan->host, plan->traits, order->without, &plan->choice));
}

void make_empty_plan(const struct order *order, const struct call *call, struct plan *plan)
{
    begin_plan(order, call, plan);
    record_unadmitted(order, call, &plan->anchors, &plan->admission);
}

void release_plan(struct plan *plan)
{
    for (struct grant *grant = plan->grants.first; grant; grant = grant->next) {
        if (grant->handle)
            os_close(grant->handle);
        grant->handle = 0;
    }
}

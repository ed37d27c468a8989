/* What the child does to itself before it executes the program. */
#include "runtime/linux/broker/broker.h"
#include "runtime/linux/confine/confine.h"
#include "runtime/linux/confine/simplify.h"

static uint32_t file_traps;

void trap_file_calls(uint32_t traps)
{
    file_traps |= traps;
}

static int64_t install_answers(const struct plan *plan, unsigned flags)
{
    const struct filter *filter = &plan->order->filter;
    struct circumstances circumstances = {plan, flags != 0, flags ? file_traps : 0};
    uint32_t user = (uint32_t)SYS0(getuid), group = (uint32_t)SYS0(getgid);
    struct instruction *program = allocate(filter->count * sizeof *program);
    for (uint32_t i = 0; i < filter->count; i++) {
        program[i] = filter->instructions[i];
        if (program[i].code == (BPF_JMP | BPF_JEQ) && program[i].operand == OWN_USER_MARK)
            program[i].operand = user;
        if (program[i].code == (BPF_JMP | BPF_JEQ) && program[i].operand == OWN_GROUP_MARK)
            program[i].operand = group;
        if (program[i].code == (BPF_JMP | BPF_JSET) && program[i].operand >= TRAP_MARK)
            program[i] = (struct instruction){.code = BPF_JMP | BPF_JA,
                                              .operand = program[i].operand & circumstances.traps
                                                             ? program[i].if_true
                                                             : program[i].if_false};
        if (program[i].code == BPF_RET && program[i].operand & VERDICT_MARK)
            program[i].operand =
                answer_for(&circumstances, (enum verdict)(program[i].operand & ~VERDICT_MARK));
    }
    struct filter simple = simplify_filter((struct filter){program, filter->count});
    return filter_program(plan->order, simple, flags);
}

/* A process can have one listener; under another, the broker's calls are denied outright. */
static bool install_with_broker(const struct plan *plan)
{
    unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
    int64_t listener = install_answers(plan, flags | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV);
    bool is_killable = listener > 0;
    if (listener == -EINVAL) /* before Linux 5.19 */
        listener = install_answers(plan, flags);
    if (is_shortage(listener))
        must(listener, "install the seccomp filter");
    if (listener > 0)
        note_listener((int)listener, is_killable, socket_duties(plan));
    return listener > 0;
}

const struct error *do_without_broker(struct plan *plan)
{
    return do_without(plan, HAS_BROKER | HAS_FILE_BROKER,
                      "the launcher can have no seccomp listener of its own",
                      "run it outside other sandboxes and WSL, on Linux 5.9 or later");
}

static void install_seccomp(struct plan *plan)
{
    bool wants_broker = plan->order->confined || uses(plan, HAS_BROKER);
    if (!plan->order->filter.count ||
        (wants_broker && plan->host.facilities & HAS_BROKER && install_with_broker(plan)))
        return;
    bool was_prepared_for = uses(plan, HAS_FILE_BROKER);
    /* Whether seccomp works at all shows only below, and by then the answers must be chosen. */
    uint32_t in_place = plan->choice.facilities & NAMESPACE_FACILITIES;
    note_absence(&plan->host, NAMESPACE_FACILITIES & ~in_place, "the seccomp listener was refused",
                 "try again");
    const struct error *error = do_without_broker(plan);
    int64_t result = install_answers(plan, 0);
    if (result < 0)
        do_without_seccomp(plan, result);
    fail_on(error);
    if (was_prepared_for)
        fail(FAIL_GUARANTEE, "the file broker can have no seccomp listener");
}

/* With no new privileges, executing as root regains nothing that is dropped here. */
static void drop_capabilities(const struct plan *plan)
{
    uint64_t kept = program_capabilities(plan);
    if (kept)
        kept &= own_capabilities().permitted;
    must(set_capabilities((struct capabilities){kept, kept, 0}), "drop capabilities");
    must(SYS(prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up new privileges");
}

static int64_t start_confined(struct run *run, child_starter *start_child)
{
    const struct plan *plan = run->plan;
    const struct parts *parts = &plan->order->parts;
    if (parts->following && plan->host.facilities & HAS_BROKER)
        trap_file_calls(parts->following->prepare(run));
    return uses(plan, HAS_FILE_BROKER) ? parts->file_broker->start(run, start_child)
                                       : start_child();
}

static void confine_child(struct run *run)
{
    struct plan *plan = run->plan;
    if (uses(plan, HAS_FILE_BROKER)) /* the kernel would write one into any directory */
        must(SYS(setrlimit, RLIMIT_CORE, &(struct rlimit){0}), "forbid core dumps");
    if (plan->order->confined) {
        part_from_caller(plan);
        drop_capabilities(plan);
    }
    enforce_landlock(plan);
    install_seccomp(plan); /* last: it would forbid the steps above */
}

static void serve_child(struct run *run, struct event_loop *loop)
{
    release_plan(run->plan); /* only now, when the program is not waiting for it */
    if (!uses(run->plan, HAS_FILE_BROKER))
        start_broker(run, loop);
    if (run->plan->order->parts.hosts)
        run->plan->order->parts.hosts->watch(loop);
}

const struct start_hooks confining_hooks = {true, start_confined, confine_child, serve_child,
                                            await_relays};

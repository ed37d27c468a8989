/* Starting and ending the relay. It is a child of the front, so that it has the host's network and
 * files, and is no part of the program's tree. Many runs never need it, so the first request starts
 * it. */
#include "runtime/linux/confine/confine.h"
#include "runtime/linux/hosts/hosts.h"

static struct {
    struct relay_setup setup;
    int channel; /* the launcher's end */
    int64_t prepared_at;
    _Atomic bool is_asked_for, is_cut_off;
    _Atomic int process; /* or 0 */
} keeper;

void prepare_relay(const struct run *run)
{
    int ends[2] = {-1, -1};
    if (!is_lacking(run->plan, GUARANTEE_NETWORK))
        fail_on(read_proxy_settings(run->plan->call, &keeper.setup.proxies));
    must(SYS(socketpair, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), "prepare the relay");
    keeper.channel = ends[0];
    keeper.setup.channel = ends[1];
    keeper.setup.plan = run->plan;
    keeper.prepared_at = os_monotonic_us();
}

static void enter_relay(void)
{
    be_relay(&keeper.setup);
}

static void end_relay_process(void)
{
    SYS(kill, keeper.process, SIGKILL);
    reap_child(keeper.process);
}

/* With no signal at its end, nothing else reaps it, so its id stays its own. If it cannot be
 * started, closing its end of the channel says so. */
static void start_relay_process(void)
{
    shared.errand = NULL;
    int64_t ledger = SYS(mmap, 0, sizeof(struct ledger), PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    keeper.setup.ledger = ledger < 0 ? NULL : (void *)ledger;
    int64_t process =
        ledger < 0 ? ledger
                   : clone_on_stack(CALL_clone, CALL_exit, 0, unused_stack(), NULL, enter_relay);
    os_close(keeper.setup.channel);
    if (process > 0) {
        keeper.process = (int)process;
        shared.last_errands[LAST_FOR_RELAY] = end_relay_process;
    }
}

/* A delegate has its own copy of the relay's end, which would hide that the relay has gone. */
static int64_t ask_for_relay(const void *context)
{
    (void)context;
    shared.errand = start_relay_process;
    if (SYS0(getpid) == shared.guardian) {
        ring(shared.front);
    } else {
        os_close(keeper.setup.channel);
        ring_guardian();
    }
    return 0;
}

/* A reply that came later would pass for that to the next request. */
static int64_t await_reply(void)
{
    int64_t reply = 0;
    bool has_come =
        SYS(recvfrom, keeper.channel, &reply, sizeof reply, 0, NULL, NULL) == (int64_t)sizeof reply;
    if (!has_come)
        SYS(shutdown, keeper.channel, SHUT_RDWR);
    return has_come && reply <= 0 && reply > -ERESTARTSYS ? reply : -ENETUNREACH;
}

/* The broker waits for the start, since its next errand would take this one's place. */
int64_t tell_relay(const struct relay_request *request, int64_t socket)
{
    if (!keeper.is_asked_for) {
        keeper.is_asked_for = true;
        run_beyond_grants(ask_for_relay, NULL);
        if (request->kind == CONNECT_SOCKET || request->kind == SERVE_STAND_IN)
            await_reply();
    }
    if (send_request(keeper.channel, request, socket) < 0)
        return -ENETUNREACH;
    return request->kind == CONNECT_SOCKET ? await_reply() : 0;
}

void cut_off_relay(void)
{
    keeper.is_cut_off = true;
    SYS(shutdown, keeper.channel, SHUT_WR);
}

static uint64_t progress_of_relay(void)
{
    const struct ledger *ledger = keeper.setup.ledger;
    return ledger ? __atomic_load_n(&ledger->progress, __ATOMIC_SEQ_CST) : 0;
}

/* What the program has written and left may still be in the relay. That has as long as it moves,
 * within the timeout. Returns whether the relay has ended. */
static bool await_relay(const struct order *order)
{
    enum { LOOK_US = 20000, PATIENCE_US = 5000000 };
    uint64_t progress = progress_of_relay();
    for (int64_t moved_at = os_monotonic_us(); !is_ready_within(keeper.channel, 0, LOOK_US);) {
        int64_t now = os_monotonic_us();
        moved_at = progress == progress_of_relay() ? moved_at : now;
        progress = progress_of_relay();
        if (now - moved_at > PATIENCE_US || os_interruption() ||
            (order->timeout_ms && (uint64_t)(now - keeper.prepared_at) / 1000 >= order->timeout_ms))
            return false;
    }
    return true;
}

static void add_reason(struct result *result, const char *reason)
{
    say("%s", reason);
    result->reason = result->reason ? formatted("%s; %s", result->reason, reason) : reason;
}

void finish_relay(struct run *run)
{
    struct result *result = run->result;
    if (keeper.is_asked_for && program_ran(result) && !shared.front_is_dead && shared.guardian) {
        bool was_cut_short = result->outcome != OUTCOME_EXITED || result->signal;
        bool has_ended = is_ready_within(keeper.channel, 0, 0);
        SYS(shutdown, keeper.channel, SHUT_WR);
        if (shared.errand) /* the delegate has asked in its last moment */
            ring(shared.front);
        has_ended = has_ended || (!was_cut_short && await_relay(run->plan->order));
        bool is_idle = keeper.setup.ledger && keeper.setup.ledger->is_idle;
        if ((has_ended && !is_idle) || keeper.is_cut_off) {
            add_reason(result, "the relay ended early, and so the network was closed");
        } else if (!was_cut_short && !is_idle) {
            result->has_lost_output = true;
            add_reason(result, "a host did not take all that the program had sent");
        }
    }
    if (program_ran(result) && !is_lacking(run->plan, GUARANTEE_NETWORK))
        result->traffic = describe_ledger(keeper.setup.ledger);
}

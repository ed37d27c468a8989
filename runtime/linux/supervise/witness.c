/* The program stays in the caller's process group, so a signal to that group must not be passed on
 * as well. Nothing in a signal says whether it went to a group. So a second member, whose id nobody
 * knows, holds all signals, and the front asks it whether it has the same one. The kernel signals
 * the newest member of a group first, so the witness has it by then. */
#include "runtime/linux/supervise/supervise.h"

enum { WITNESS_GONE, WITNESS_IDLE, WITNESS_ASKED };
enum { WITNESS_PATIENCE_US = 1000000 };

static struct {
    int id;
    uint32_t state;
    int signal; /* that it is asked about */
    struct siginfo answer;
} witness;

static bool change_state(uint32_t from, uint32_t to)
{
    bool has_changed = __atomic_compare_exchange_n(&witness.state, &from, to, false,
                                                   __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    wake_waiters(&witness.state);
    return has_changed;
}

static void be_witness(void)
{
    static const struct timespec no_wait;
    if (SYS(prctl, PR_SET_PDEATHSIG, SIGKILL) < 0 || SYS0(getppid) != shared.front) {
        dismiss_witness();
        return;
    }
    SYS(prctl, PR_SET_NAME, "postern-witness"); /* so that it is not signalled by name */
    while (await_change(&witness.state, WITNESS_IDLE, NO_DEADLINE) &&
           __atomic_load_n(&witness.state, __ATOMIC_SEQ_CST) != WITNESS_GONE) {
        uint64_t wanted = SIGNAL_BIT(witness.signal);
        witness.answer.si_signo = 0;
        SYS(rt_sigtimedwait, &wanted, &witness.answer, &no_wait, sizeof wanted);
        change_state(WITNESS_ASKED, WITNESS_IDLE);
    }
}

void start_witness(void *stack)
{
    witness.state = WITNESS_IDLE;
    witness.id =
        (int)clone_on_stack(CALL_clone, CALL_exit, CLONE_VM | CLONE_FILES, stack, NULL, be_witness);
    if (witness.id < 0)
        dismiss_witness();
}

bool has_reached_group(const struct siginfo *info)
{
    witness.signal = info->si_signo;
    if (change_state(WITNESS_IDLE, WITNESS_ASKED) &&
        await_change(&witness.state, WITNESS_ASKED, os_monotonic_us() + WITNESS_PATIENCE_US))
        return witness.answer.si_signo == info->si_signo && witness.answer.si_pid == info->si_pid;
    dismiss_witness();
    /* A terminal signals a whole group, except that a hang-up may go to the session's leader. */
    return info->si_code == SI_KERNEL && info->si_signo != SIGHUP;
}

void dismiss_witness(void)
{
    if (__atomic_exchange_n(&witness.state, WITNESS_GONE, __ATOMIC_SEQ_CST) != WITNESS_GONE)
        wake_waiters(&witness.state);
}

/* It may have been stopped, and then would not end by itself. */
void reap_witness(void)
{
    dismiss_witness();
    RETRY_WHILE (witness.id > 0) {
        SYS(kill, witness.id, SIGKILL);
        int64_t result = SYS(wait4, witness.id, NULL, WAIT_ANY_KIND, NULL);
        if (result > 0 || result == -ECHILD)
            return;
    }
}

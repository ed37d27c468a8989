/* The alarms of posix/client.h: a kqueue of their own. */
#include "runtime/macos/macos.h"
#include "runtime/posix/client.h"

#include <libproc.h>
#include <sys/event.h>

static int alarms;

void open_alarms(void)
{
    alarms = (int)must(SYS0(kqueue), "watch the SSH client");
}

static bool set_alarm(struct kevent change, enum client_alarm alarm)
{
    change.udata = (void *)(uintptr_t)alarm;
    return kevent(alarms, &change, 1, NULL, 0, NULL) == 0;
}

/* The reading filter reports EV_EOF at either end of a pipe, and the mark keeps traffic quiet. */
bool set_hang_up_alarm(int descriptor, enum client_alarm alarm)
{
    return set_alarm((struct kevent){.ident = (uintptr_t)descriptor,
                                     .filter = EVFILT_READ,
                                     .flags = EV_ADD | EV_CLEAR,
                                     .fflags = NOTE_LOWAT,
                                     .data = INT32_MAX},
                     alarm);
}

bool set_exit_alarm(int process, enum client_alarm alarm)
{
    return set_alarm((struct kevent){.ident = (uintptr_t)process,
                                     .filter = EVFILT_PROC,
                                     .flags = EV_ADD | EV_ONESHOT,
                                     .fflags = NOTE_EXIT},
                     alarm);
}

int take_alarm(bool waits)
{
    static const struct timespec at_once;
    for (struct kevent event; kevent(alarms, NULL, 0, &event, 1, waits ? NULL : &at_once) == 1;) {
        if (event.filter == EVFILT_READ && !(event.flags & EV_EOF))
            continue;
        event.flags = EV_DELETE;
        kevent(alarms, &event, 1, NULL, 0, NULL);
        return (int)(uintptr_t)event.udata;
    }
    return -1;
}

void wake_by_alarms(struct event_loop *loop)
{
    (void)loop;
    watch_for_input(alarms);
}

int look_up_process(int process, const char **name)
{
    struct proc_bsdshortinfo facts = {0};
    if (proc_pidinfo(process, PROC_PIDT_SHORTBSDINFO, 0, &facts, sizeof facts) <= 0)
        return 0;
    *name = substring(facts.pbsi_comm, sizeof facts.pbsi_comm);
    return (int)facts.pbsi_ppid;
}

/* The kernel calls a process running whether or not its threads sleep. */
os_handle open_process_state(int process)
{
    (void)process;
    return -ENOTSUP;
}

bool is_seen_asleep(os_handle state, int64_t deadline)
{
    (void)state;
    (void)deadline;
    return false;
}

int64_t fork_with_lifeline(int *lifeline)
{
    int ends[2];
    open_pipe(ends);
    int64_t result = SYS0(fork);
    if (result != 0)
        close(ends[1]);
    *lifeline = ends[0];
    return result;
}

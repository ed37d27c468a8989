/* The alarms of posix/client.h. They are one epoll instance, which all of the launcher's processes
 * share, and which goes on watching a stream that the delegate has exchanged for another. */
#include "runtime/linux/supervise/supervise.h"
#include "runtime/posix/client.h"

static int alarms;

void open_alarms(void)
{
    alarms = (int)must(SYS(epoll_create1, O_CLOEXEC), "watch the SSH client");
}

static bool set_alarm(int64_t descriptor, uint32_t events, enum client_alarm alarm)
{
    struct epoll_event event = {events | EPOLLONESHOT, (void *)(uintptr_t)alarm};
    return SYS(epoll_ctl, alarms, EPOLL_CTL_ADD, descriptor, &event) == 0;
}

/* Hang-ups and errors are reported unasked, and traffic wakes nobody. */
bool set_hang_up_alarm(int descriptor, enum client_alarm alarm)
{
    return set_alarm(descriptor, alarm == ALARM_INPUT ? EPOLLRDHUP : 0, alarm);
}

bool set_exit_alarm(int process, enum client_alarm alarm)
{
    int64_t handle = SYS(pidfd_open, process, 0);
    return handle >= 0 && set_alarm(handle, EPOLLIN, alarm);
}

int take_alarm(bool waits)
{
    struct epoll_event event = {0};
    int64_t count = SYS(epoll_pwait, alarms, &event, 1, waits ? -1 : 0, NULL, 0);
    if (waits && count != -EINTR)
        must(count, "watch the SSH client");
    return count == 1 ? (int)(uintptr_t)event.data : -1;
}

static bool hear_alarm(int descriptor, int events)
{
    (void)descriptor;
    return events & POLLIN && !client_part.has_gone();
}

void wake_by_alarms(struct event_loop *loop)
{
    watch_descriptor(loop, alarms, hear_alarm);
}

int look_up_process(int process, const char **name)
{
    char line[128];
    struct text path = {0};
    if (!proc_is_usable() ||
        read_small_file(proc_file(&path, process, "stat"), line, sizeof line) < 0)
        return 0;
    const char *start = strchr(line, '(');
    if (!start)
        return 0;
    *name = formatted("%s", start + 1);
    return (int)stat_number(line, STAT_PARENT);
}

os_handle open_process_state(int process)
{
    return os_open(OS_HERE, proc_file(&(struct text){0}, process, "stat"), OPEN_READ);
}

bool is_seen_asleep(os_handle state, int64_t deadline)
{
    enum { INTERVAL_US = 100 };
    for (uint32_t never_changes = 0; os_monotonic_us() < deadline;) {
        char line[128] = "";
        if (os_read_at(state, line, sizeof line - 1, 0) <= 0)
            return false;
        if (stat_state(line) == 'S')
            return true;
        await_change(&never_changes, 0, os_monotonic_us() + INTERVAL_US);
    }
    return false;
}

int64_t fork_with_lifeline(int *lifeline)
{
    int ends[2] = {0};
    int64_t result = SYS(pipe2, ends, O_CLOEXEC);
    if (result < 0)
        return result;
    result = SYS(clone, SIGCHLD, 0, 0, 0, 0);
    if (result == 0)
        SYS(prctl, PR_SET_PDEATHSIG, SIGKILL);
    else
        os_close(ends[1]);
    *lifeline = ends[0];
    return result;
}

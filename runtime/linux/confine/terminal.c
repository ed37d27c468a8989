/* The caller's terminal and process group, through which a program could signal others. */
#include "runtime/linux/confine/confine.h"

static bool has_terminal;

static void look_for_terminal(const struct run *run, int descriptor, int64_t flags)
{
    (void)run, (void)flags;
    char settings[64];
    has_terminal = has_terminal || SYS(ioctl, descriptor, TCGETS, settings) == 0;
}

/* The optional /dev/tty of the presets leads only to a terminal that is a stream anyway. */
static bool may_hold_terminal(const struct grant *grant)
{
    const char *path = grant->path;
    if (!gives_access(grant) || (grant->written && strcmp(grant->written, "-/dev/tty") == 0))
        return false;
    return path_within("/dev/pts", path) || path_within(path, "/dev/pts") ||
           after_prefix(path, "/dev/tty") || strcmp(path, "/dev/console") == 0;
}

void survey_terminals(const struct run *run)
{
    struct grants *grants = &run->plan->grants;
    for_each_stream(run, look_for_terminal);
    for (const struct grant *grant = grants->first; grant; grant = grant->next)
        has_terminal = has_terminal || may_hold_terminal(grant);
    grants->withholds_terminal &= path_map_ask(&grants->map, "/dev/tty").access == MAY_NOTHING;
    if (grants->withholds_terminal)
        add_grant(grants, &(struct grant){.kind = PATH_WRITABLE,
                                          .label = "/dev/tty",
                                          .path = "/dev/tty",
                                          .written = "-/dev/tty"});
}

bool reaches_terminal(void)
{
    return has_terminal;
}

/* A signal to its own group would leave a PID namespace, and without the broker nothing may be able
 * to keep it in. Where there is a terminal, job control needs the caller's group. */
bool has_own_group(const struct plan *plan)
{
    return plan->order->new_session ||
           (uses(plan, HAS_OWN_PIDS) && !has_terminal && !plan->grants.withholds_terminal &&
            !(plan->host.facilities & HAS_BROKER));
}

void part_from_caller(const struct plan *plan)
{
    static const char action[] = "keep the terminal from the program";
    if (has_own_group(plan) && !plan->order->new_session)
        must(SYS0(setsid), "start a session");
    if (has_own_group(plan) || !plan->grants.withholds_terminal)
        return;
    os_handle terminal = os_open(OS_HERE, "/dev/tty", OPEN_READ | OPEN_NO_WAIT);
    if (terminal == -ENXIO || terminal == -ENOENT)
        return;
    must(SYS(ioctl, must(terminal, action), TIOCNOTTY, 0), action);
    os_close(terminal);
}

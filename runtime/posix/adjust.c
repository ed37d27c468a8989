/* exec.user, exec.umask and [limits]: what the child changes about itself. */
#include "runtime/posix/posix.h"
#include "sys.h"

static void become_user(const struct identity *user)
{
    must(SYS(setgroups, (uint16_t)user->group_count, user->groups), "become exec.user");
    must(SYS(setgid, user->gid), "become exec.user");
    must(SYS(setuid, user->uid), "become exec.user");
}

void adopt_identity(const struct plan *plan)
{
    if (plan->order->umask.set)
        SYS(umask, (uint16_t)plan->order->umask.value);
    if (plan->user.differs)
        become_user(&plan->user);
}

/* Lowers both limits, so that the program cannot raise them again. */
static void set_limit(int resource, const struct setting *setting)
{
    struct rlimit limit = {0};
    if (!setting->set)
        return;
    must(SYS(getrlimit, resource, &limit), "set [limits]");
    if (setting->value < limit.rlim_max)
        limit.rlim_max = setting->value;
    limit.rlim_cur = limit.rlim_max;
    must(SYS(setrlimit, resource, &limit), "set [limits]");
}

void set_limits(const struct order *order)
{
    set_limit(RLIMIT_DATA, &order->memory); /* RLIMIT_AS would count PROT_NONE too */
    set_limit(RLIMIT_FSIZE, &order->file_size);
    set_limit(RLIMIT_CPU, &order->cpu_seconds);
    set_limit(RLIMIT_NOFILE, &order->open_files);
}

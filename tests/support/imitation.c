#include "tests/support/imitation.h"

#include "tests/support/version_tracer.h"

#include <errno.h>
#include <limits.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The number of each kernel's newest system call, which is the same on every architecture. */
enum {
    LAST_IN_4_18 = 423,
    LAST_IN_5_14 = 447,
    LAST_IN_6_1 = 450,
    LAST_IN_6_6 = 453,
    LAST_IN_6_8 = 461
};

/* The flags of seccomp() that each kernel knows. */
enum { SECCOMP_FLAGS_IN_4_18 = 0x7, SECCOMP_FLAGS_IN_5_14 = 0x1f };

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define ANSWER(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (error))
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define DENY(call, error) BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##call, 0, 1), ANSWER(error)
#define DENY_IF(call, index, test, operand, error)                    \
    BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##call, 0, 4), LOAD(args[index]), \
        BPF_JUMP(BPF_JMP | (test), operand, 0, 1), ANSWER(error), ALLOW
#define DENY_MOUNTING(error)                                                                   \
    DENY(mount, error), DENY(umount2, error), DENY(pivot_root, error), DENY(open_tree, error), \
        DENY(move_mount, error), DENY(fsopen, error), DENY(fsmount, error),                    \
        DENY(mount_setattr, error)
#define NAMESPACE_FLAGS \
    (CLONE_NEWNS | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS)
#define DENY_AFTER(last) BPF_JUMP(BPF_JMP | BPF_JGT, last, 0, 1), ANSWER(ENOSYS)

static struct sock_filter debian[] = {LOAD(nr), DENY_AFTER(LAST_IN_6_1), ALLOW};

static struct sock_filter ubuntu[] = {LOAD(nr), DENY_AFTER(LAST_IN_6_8), DENY_MOUNTING(EACCES),
                                      DENY_IF(ioctl, 1, BPF_JEQ, SIOCSIFFLAGS, EPERM), ALLOW};

static struct sock_filter docker[] = {LOAD(nr),
                                      DENY_AFTER(LAST_IN_6_1),
                                      DENY(clone3, ENOSYS),
                                      DENY(unshare, EPERM),
                                      DENY(setns, EPERM),
                                      DENY(pidfd_getfd, EPERM),
                                      DENY(kcmp, EPERM),
                                      DENY_MOUNTING(EPERM),
                                      DENY_IF(clone, 0, BPF_JSET, NAMESPACE_FLAGS, EPERM),
                                      ALLOW};

static struct sock_filter rhel_9[] = {
    LOAD(nr),
    DENY_AFTER(LAST_IN_5_14),
    DENY(landlock_create_ruleset, ENOSYS),
    DENY(landlock_add_rule, ENOSYS),
    DENY(landlock_restrict_self, ENOSYS),
    DENY_IF(seccomp, 1, BPF_JSET, ~(uint32_t)SECCOMP_FLAGS_IN_5_14, EINVAL),
    ALLOW};

static struct sock_filter rhel_8[] = {
    LOAD(nr), DENY_AFTER(LAST_IN_4_18),
    DENY_IF(seccomp, 1, BPF_JSET, ~(uint32_t)SECCOMP_FLAGS_IN_4_18, EINVAL),
    DENY_IF(clone, 0, BPF_JSET, CLONE_PIDFD, EINVAL), ALLOW};

static struct sock_filter wsl[] = {
    LOAD(nr), DENY_AFTER(LAST_IN_6_6),
    DENY_IF(seccomp, 1, BPF_JSET, SECCOMP_FILTER_FLAG_NEW_LISTENER, EBUSY), ALLOW};

static struct sock_filter version_query[] = {
    LOAD(nr),
    BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_landlock_create_ruleset, 0, 3),
    LOAD(args[2]),
    BPF_JUMP(BPF_JMP | BPF_JEQ, LANDLOCK_CREATE_RULESET_VERSION, 0, 1),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE),
    ALLOW};

#define FILTER(instructions)                                            \
    {                                                                   \
        sizeof(instructions) / sizeof(struct sock_filter), instructions \
    }

static const struct {
    const char *name;
    int landlock;
    bool has_listener;
    struct sock_fprog filter;
} hosts[HOST_COUNT] = {
    [HOST_THIS] = {"this", INT_MAX, true, {0}},
    [HOST_DEBIAN] = {"debian", 2, true, FILTER(debian)},
    [HOST_UBUNTU] = {"ubuntu", 4, true, FILTER(ubuntu)},
    [HOST_DOCKER] = {"docker", 2, true, FILTER(docker)},
    [HOST_RHEL_9] = {"rhel9", 0, true, FILTER(rhel_9)},
    [HOST_RHEL_8] = {"rhel8", 0, false, FILTER(rhel_8)},
    [HOST_WSL] = {"wsl", 3, false, FILTER(wsl)},
};

const char *name_of_host(enum host host)
{
    return hosts[host].name;
}

int landlock_version(void)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    return version < 0 ? 0 : (int)version;
}

int landlock_version_on(enum host host)
{
    int real = landlock_version();
    return hosts[host].landlock < real ? hosts[host].landlock : real;
}

bool has_listener_on(enum host host)
{
    return hosts[host].has_listener;
}

static void keep_docker_capabilities(void)
{
    const uint64_t kept = 1U << CAP_CHOWN | 1U << CAP_DAC_OVERRIDE | 1U << CAP_FOWNER |
                          1U << CAP_FSETID | 1U << CAP_KILL | 1U << CAP_SETGID | 1U << CAP_SETUID |
                          1U << CAP_SETPCAP | 1U << CAP_NET_BIND_SERVICE | 1U << CAP_NET_RAW |
                          1U << CAP_SYS_CHROOT | 1U << CAP_MKNOD | 1U << CAP_AUDIT_WRITE |
                          1U << CAP_SETFCAP;
    for (int capability = 0; capability < 64; capability++)
        if (!(kept >> capability & 1))
            prctl(PR_CAPBSET_DROP, capability);
}

/* Root needs no no-new-privileges for a filter, and so leaves set-uid programs working. */
static bool install_filter(const struct sock_fprog *filter)
{
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter) == 0 ||
           (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter) == 0);
}

void deny_foreign_memory(void)
{
    static struct sock_filter calls[] = {LOAD(nr), DENY(process_vm_readv, EPERM),
                                         DENY(process_vm_writev, EPERM), ALLOW};
    if (!install_filter(&(struct sock_fprog)FILTER(calls)))
        _exit(125);
}

bool imitate_calls_of(enum host host)
{
    if (host == HOST_DOCKER)
        keep_docker_capabilities();
    return host == HOST_THIS || install_filter(&hosts[host].filter);
}

bool lower_landlock_to(int version)
{
    static const struct sock_fprog filter = FILTER(version_query);
    return version >= landlock_version() ||
           (start_version_tracer(version) && install_filter(&filter));
}

/* Where there is no Landlock at all, the host's filter says so. */
bool imitate_landlock_of(enum host host)
{
    return hosts[host].landlock == 0 || lower_landlock_to(hosts[host].landlock);
}

#include "tests/support/support.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NOBODY = 65534 };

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

static struct sock_filter docker[] = {LOAD(nr),
                                      DENY(clone3, ENOSYS),
                                      DENY(unshare, EPERM),
                                      DENY(setns, EPERM),
                                      DENY(pidfd_getfd, EPERM),
                                      DENY_MOUNTING(EPERM),
                                      DENY_IF(clone, 0, BPF_JSET, NAMESPACE_FLAGS, EPERM),
                                      ALLOW};

static struct sock_filter ubuntu[] = {LOAD(nr), DENY_MOUNTING(EACCES),
                                      DENY_IF(ioctl, 1, BPF_JEQ, SIOCSIFFLAGS, EPERM), ALLOW};

static struct sock_filter no_landlock[] = {LOAD(nr), DENY(landlock_create_ruleset, ENOSYS),
                                           DENY(landlock_add_rule, ENOSYS),
                                           DENY(landlock_restrict_self, ENOSYS), ALLOW};

/* Every call from pidfd_send_signal on is newer, and so is every seccomp flag above the third. */
static struct sock_filter linux_4_18[] = {LOAD(nr),
                                          BPF_JUMP(BPF_JMP | BPF_JGE, SYS_pidfd_send_signal, 0, 1),
                                          ANSWER(ENOSYS),
                                          DENY_IF(seccomp, 1, BPF_JSET, ~7U, EINVAL),
                                          DENY_IF(clone, 0, BPF_JSET, CLONE_PIDFD, EINVAL),
                                          ALLOW};

#define LENGTH(instructions) (sizeof(instructions) / sizeof(struct sock_filter))
static const struct sock_fprog filters[] = {[HOST_DOCKER] = {LENGTH(docker), docker},
                                            [HOST_UBUNTU] = {LENGTH(ubuntu), ubuntu},
                                            [HOST_NO_LANDLOCK] = {LENGTH(no_landlock), no_landlock},
                                            [HOST_LINUX_4_18] = {LENGTH(linux_4_18), linux_4_18}};

static enum host imitated;
static bool as_nobody;

void imitate_host(enum host host)
{
    imitated = host;
}

void reset_host(void)
{
    imitated = HOST_THIS;
    as_nobody = false;
}

void become_unprivileged(void)
{
    if (geteuid() != 0 || as_nobody)
        return;
    if (sh("chown -hR %d:%d %s", NOBODY, NOBODY, fixture_root()).status != 0)
        skip_because("root cannot give files to another user here");
    as_nobody = true;
    use_cache_of(NOBODY);
    if (sh("test -x %s", in_build("postern")).status != 0)
        skip_because("the build directory is closed to other users");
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

bool is_plain_host(void)
{
    return imitated == HOST_THIS && !as_nobody;
}

bool enter_host(void)
{
    if (imitated != HOST_THIS && !install_filter(&filters[imitated]))
        return false;
    if (imitated == HOST_DOCKER)
        keep_docker_capabilities();
    return !as_nobody || (setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
}

int landlock_version(void)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, 1);
    return version < 0 ? 0 : (int)version;
}

void need_landlock(int version)
{
    if (landlock_version() < version)
        skip_because(textf("this kernel has no Landlock %d", version));
}

static void try_namespaces(void)
{
    int flags = CLONE_NEWNS | (geteuid() == 0 ? 0 : CLONE_NEWUSER);
    _exit((unshare(flags) != 0 && unshare(flags | CLONE_NEWUSER) != 0) ||
          mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0);
}

bool has_namespaces(void)
{
    struct job *trial = start_job(WORDS("true"), (struct job_options){.prepare = try_namespaces});
    return finish_job(trial).status == 0;
}

void need_namespaces(void)
{
    if (!has_namespaces())
        skip_because("this host has no usable namespaces");
}

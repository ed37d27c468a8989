#include "compiler/lower/call_rules.h"

#include "runtime/linux/sys/calls.h"

#define BOTH_NUMBERS(name, x86_64, aarch64) X86_64_##name = (x86_64), AARCH64_##name = (aarch64),
enum { SYSTEM_CALLS(BOTH_NUMBERS) };

#define ROW(name, rule, scope)                               \
    {                                                        \
#name, {X86_64_##name, AARCH64_##name }, rule, scope \
    }

const struct call_rule call_rules[] = {
    ROW(socket, RULE_SOCKET, WHEN_FILTERED),
    ROW(socketpair, RULE_SOCKET_PAIR, WHEN_FILTERED),
    ROW(io_uring_setup, RULE_ABSENT, WHEN_FILTERED),
    ROW(io_uring_enter, RULE_ABSENT, WHEN_FILTERED),
    ROW(io_uring_register, RULE_ABSENT, WHEN_FILTERED),
    ROW(sendmsg, RULE_FAST_OPEN_2, WHEN_PORTS),
    ROW(sendto, RULE_FAST_OPEN_3, WHEN_PORTS),
    ROW(sendmmsg, RULE_FAST_OPEN_3, WHEN_PORTS),
    ROW(listen, RULE_LISTEN, WHEN_PORTS),
    /* Their arguments lie in memory, where a filter cannot see them. */
    ROW(clone3, RULE_ABSENT, WHEN_CONFINED),
    ROW(openat2, RULE_ABSENT, WHEN_CONFINED),
    /* System V and POSIX objects have no path for Landlock to judge. */
    ROW(shmget, RULE_ABSENT, WHEN_CONFINED),
    ROW(shmat, RULE_ABSENT, WHEN_CONFINED),
    ROW(shmctl, RULE_ABSENT, WHEN_CONFINED),
    ROW(shmdt, RULE_ABSENT, WHEN_CONFINED),
    ROW(semget, RULE_ABSENT, WHEN_CONFINED),
    ROW(semop, RULE_ABSENT, WHEN_CONFINED),
    ROW(semctl, RULE_ABSENT, WHEN_CONFINED),
    ROW(semtimedop, RULE_ABSENT, WHEN_CONFINED),
    ROW(msgget, RULE_ABSENT, WHEN_CONFINED),
    ROW(msgsnd, RULE_ABSENT, WHEN_CONFINED),
    ROW(msgrcv, RULE_ABSENT, WHEN_CONFINED),
    ROW(msgctl, RULE_ABSENT, WHEN_CONFINED),
    ROW(mq_open, RULE_ABSENT, WHEN_CONFINED),
    ROW(mq_unlink, RULE_ABSENT, WHEN_CONFINED),
    ROW(mount, RULE_DENIED, WHEN_CONFINED),
    ROW(umount2, RULE_DENIED, WHEN_CONFINED),
    ROW(pivot_root, RULE_DENIED, WHEN_CONFINED),
    ROW(chroot, RULE_DENIED, WHEN_CONFINED),
    ROW(open_tree, RULE_DENIED, WHEN_CONFINED),
    ROW(move_mount, RULE_DENIED, WHEN_CONFINED),
    ROW(fsopen, RULE_DENIED, WHEN_CONFINED),
    ROW(fsconfig, RULE_DENIED, WHEN_CONFINED),
    ROW(fsmount, RULE_DENIED, WHEN_CONFINED),
    ROW(fspick, RULE_DENIED, WHEN_CONFINED),
    ROW(mount_setattr, RULE_DENIED, WHEN_CONFINED),
    ROW(setns, RULE_DENIED, WHEN_CONFINED),
    ROW(init_module, RULE_DENIED, WHEN_CONFINED),
    ROW(finit_module, RULE_DENIED, WHEN_CONFINED),
    ROW(delete_module, RULE_DENIED, WHEN_CONFINED),
    ROW(kexec_load, RULE_DENIED, WHEN_CONFINED),
    ROW(kexec_file_load, RULE_DENIED, WHEN_CONFINED),
    ROW(bpf, RULE_DENIED, WHEN_CONFINED),
    ROW(perf_event_open, RULE_DENIED, WHEN_CONFINED),
    ROW(userfaultfd, RULE_DENIED, WHEN_CONFINED),
    ROW(syslog, RULE_DENIED, WHEN_CONFINED),
    ROW(add_key, RULE_DENIED, WHEN_CONFINED),
    ROW(request_key, RULE_DENIED, WHEN_CONFINED),
    ROW(keyctl, RULE_DENIED, WHEN_CONFINED),
    ROW(clone, RULE_NAMESPACES, WHEN_CONFINED),
    ROW(unshare, RULE_NAMESPACES, WHEN_CONFINED),
    ROW(seccomp, RULE_SECCOMP, WHEN_CONFINED),
    ROW(chmod, RULE_METADATA, WHEN_CONFINED),
    ROW(fchmod, RULE_METADATA, WHEN_CONFINED),
    ROW(fchmodat, RULE_METADATA, WHEN_CONFINED),
    ROW(fchmodat2, RULE_METADATA, WHEN_CONFINED),
    ROW(chown, RULE_METADATA, WHEN_CONFINED),
    ROW(fchown, RULE_METADATA, WHEN_CONFINED),
    ROW(lchown, RULE_METADATA, WHEN_CONFINED),
    ROW(fchownat, RULE_METADATA, WHEN_CONFINED),
    ROW(utime, RULE_METADATA, WHEN_CONFINED),
    ROW(utimes, RULE_METADATA, WHEN_CONFINED),
    ROW(futimesat, RULE_METADATA, WHEN_CONFINED),
    ROW(utimensat, RULE_METADATA, WHEN_CONFINED),
    ROW(setxattr, RULE_METADATA, WHEN_CONFINED),
    ROW(lsetxattr, RULE_METADATA, WHEN_CONFINED),
    ROW(fsetxattr, RULE_METADATA, WHEN_CONFINED),
    ROW(removexattr, RULE_METADATA, WHEN_CONFINED),
    ROW(lremovexattr, RULE_METADATA, WHEN_CONFINED),
    ROW(fremovexattr, RULE_METADATA, WHEN_CONFINED),
    ROW(truncate, RULE_TRUNCATE, WHEN_CONFINED),
    ROW(open, RULE_OPEN_1, WHEN_CONFINED),
    ROW(openat, RULE_OPEN_2, WHEN_CONFINED),
    ROW(creat, RULE_MODE_1, WHEN_CONFINED),
    ROW(mknod, RULE_MODE_1, WHEN_CONFINED),
    ROW(mknodat, RULE_MODE_2, WHEN_CONFINED),
    ROW(ioctl, RULE_IOCTL, WHEN_CONFINED),
    ROW(fcntl, RULE_FCNTL, WHEN_CONFINED),
    ROW(kill, RULE_SIGNAL, WHEN_CONFINED),
    ROW(tkill, RULE_SIGNAL, WHEN_CONFINED),
    ROW(tgkill, RULE_SIGNAL, WHEN_CONFINED),
    ROW(rt_sigqueueinfo, RULE_SIGNAL, WHEN_CONFINED),
    ROW(rt_tgsigqueueinfo, RULE_SIGNAL, WHEN_CONFINED),
    ROW(pidfd_send_signal, RULE_PIDFD_SIGNAL, WHEN_CONFINED),
    ROW(prlimit64, RULE_PROCESS, WHEN_CONFINED),
    ROW(sched_setaffinity, RULE_PROCESS, WHEN_CONFINED),
    ROW(sched_setattr, RULE_PROCESS, WHEN_CONFINED),
    ROW(sched_setparam, RULE_PROCESS, WHEN_CONFINED),
    ROW(sched_setscheduler, RULE_PROCESS, WHEN_CONFINED),
    ROW(setpriority, RULE_PRIORITY, WHEN_CONFINED),
    ROW(ioprio_set, RULE_IO_PRIORITY, WHEN_CONFINED),
};
const size_t call_rule_count = sizeof call_rules / sizeof *call_rules;

const uint32_t first_unknown_call = X86_64_setxattrat;

bool rule_applies(const struct call_rule *rule, const struct order *order)
{
    if (rule->scope == WHEN_PORTS)
        return order->net_mode == NET_PORTS;
    return order->confined || (rule->scope == WHEN_FILTERED && order->net_mode != NET_ALLOW);
}

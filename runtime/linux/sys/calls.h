/* The table of system calls, from which the runtime's numbers, the seccomp filter, the broker and
 * the tracer are all derived. Each call has one row, in one of three parts:
 *
 *     X(name, number on x86-64, number on aarch64, rule, use, arguments)
 *
 * The rule is what the filter does with the call; compiler/lower/call_rules.h lists the rules. The
 * use is what the call does, which is all that the broker and the tracer need to know of it. The
 * arguments are one letter each, as far as any of these three looks for them:
 *
 *     p  a path                             m  permission bits
 *     l  a path whose last link is kept     o  the flags of open
 *     d  a descriptor, or before a path     f  AT_ flags
 *        the directory where that starts    s  the flags of send
 *     i  a process id                       n  the size of the buffer before it
 *     -  anything else
 */
#ifndef POSTERN_CALLS_H
#define POSTERN_CALLS_H

#include <stdbool.h>

/* A call that an architecture lacks gets a negative number of its own. */
#define NO_CALL(distinct) (-(distinct))

enum call_use {
    USE_OTHER,
    USE_LOOK, /* at a file's status, which takes no grant */
    USE_OPEN,
    USE_RUN,
    USE_CREATE,
    USE_REMOVE,
    USE_MOVE,
    USE_LINK,
    /* In these, the new values follow the arguments that name the file. */
    USE_SET_LENGTH,
    USE_SET_MODE,
    USE_SET_OWNER,
    USE_SET_SECONDS,      /* times as struct utimbuf */
    USE_SET_MICROSECONDS, /* as struct timeval */
    USE_SET_NANOSECONDS,  /* as struct timespec */
    USE_SET_ATTRIBUTE,
    USE_DROP_ATTRIBUTE,
    USE_CONTROL, /* whatever the ioctl's command says */
    USE_GET_ATTRIBUTE,
    USE_LIST_ATTRIBUTES,
    USE_LIST, /* a directory that is open */
    USE_MAKE_SOCKET,
    USE_CONNECT,
    USE_BIND,
    USE_LISTEN,
    USE_MAKE_PAIR,
    USE_NAME_SOCKET, /* asks for its own address */
    USE_SET_OPTION,
    USE_SEND_TO,
    USE_SEND_MESSAGE,
    USE_SYSTEM_V,
    USE_SET_FLAGS, /* whatever the command of fcntl says */
    USE_CLONE,
    USE_CONFINE,
    USE_HANDLE, /* sets the handler of a signal */
    USE_JOIN_GROUP,
    USE_PROCESS, /* signals, limits or schedules one process */
    USE_KILL     /* signals a process, or a group */
};

/* The calls that the filter may send to the broker. A launcher carries only these rows. */
#define BROKERED_CALLS(X)                                                      \
    X(chmod, 90, NO_CALL(90), RULE_METADATA, USE_SET_MODE, "pm")               \
    X(fchmod, 91, 52, RULE_METADATA, USE_SET_MODE, "dm")                       \
    X(fchmodat, 268, 53, RULE_METADATA, USE_SET_MODE, "dpm")                   \
    X(fchmodat2, 452, 452, RULE_METADATA, USE_SET_MODE, "dpmf")                \
    X(chown, 92, NO_CALL(92), RULE_OWNER, USE_SET_OWNER, "p")                  \
    X(lchown, 94, NO_CALL(94), RULE_OWNER, USE_SET_OWNER, "l")                 \
    X(fchown, 93, 55, RULE_OWNER, USE_SET_OWNER, "d")                          \
    X(fchownat, 260, 54, RULE_OWNER, USE_SET_OWNER, "dp--f")                   \
    X(utime, 132, NO_CALL(132), RULE_METADATA, USE_SET_SECONDS, "p")           \
    X(utimes, 235, NO_CALL(235), RULE_METADATA, USE_SET_MICROSECONDS, "p")     \
    X(futimesat, 261, NO_CALL(261), RULE_METADATA, USE_SET_MICROSECONDS, "dp") \
    X(utimensat, 280, 88, RULE_METADATA, USE_SET_NANOSECONDS, "dp-f")          \
    X(setxattr, 188, 5, RULE_METADATA, USE_SET_ATTRIBUTE, "p")                 \
    X(lsetxattr, 189, 6, RULE_METADATA, USE_SET_ATTRIBUTE, "l")                \
    X(fsetxattr, 190, 7, RULE_METADATA, USE_SET_ATTRIBUTE, "d")                \
    X(removexattr, 197, 14, RULE_METADATA, USE_DROP_ATTRIBUTE, "p")            \
    X(lremovexattr, 198, 15, RULE_METADATA, USE_DROP_ATTRIBUTE, "l")           \
    X(fremovexattr, 199, 16, RULE_METADATA, USE_DROP_ATTRIBUTE, "d")           \
    X(getxattr, 191, 8, RULE_GET_ATTRIBUTE, USE_GET_ATTRIBUTE, "p--n")         \
    X(lgetxattr, 192, 9, RULE_GET_ATTRIBUTE, USE_GET_ATTRIBUTE, "l--n")        \
    X(listxattr, 194, 11, RULE_LIST_ATTRIBUTES, USE_LIST_ATTRIBUTES, "p-n")    \
    X(llistxattr, 195, 12, RULE_LIST_ATTRIBUTES, USE_LIST_ATTRIBUTES, "l-n")   \
    X(truncate, 76, 45, RULE_TRUNCATE, USE_SET_LENGTH, "p")                    \
    X(ioctl, 16, 29, RULE_IOCTL, USE_CONTROL, "d")                             \
    X(socket, 41, 198, RULE_SOCKET, USE_MAKE_SOCKET, "")                       \
    X(socketpair, 53, 199, RULE_SOCKET_PAIR, USE_MAKE_PAIR, "")                \
    X(connect, 42, 203, RULE_CONNECT, USE_CONNECT, "")                         \
    X(bind, 49, 200, RULE_BIND, USE_BIND, "")                                  \
    X(open, 2, NO_CALL(2), RULE_OPEN, USE_OPEN, "pom")                         \
    X(openat, 257, 56, RULE_OPEN, USE_OPEN, "dpom")                            \
    X(unlink, 87, NO_CALL(87), RULE_PRIVATE_NAME, USE_REMOVE, "p")             \
    X(unlinkat, 263, 35, RULE_PRIVATE_NAME, USE_REMOVE, "dp")                  \
    X(link, 86, NO_CALL(86), RULE_LINK, USE_LINK, "pp")                        \
    X(linkat, 265, 37, RULE_LINK, USE_LINK, "dpdp")                            \
    X(landlock_restrict_self, 446, 446, RULE_PRIVATE_NAME, USE_CONFINE, "")    \
    X(rename, 82, NO_CALL(82), RULE_MOVE, USE_MOVE, "pp")                      \
    X(renameat, 264, 38, RULE_MOVE, USE_MOVE, "dpdp")                          \
    X(renameat2, 316, 276, RULE_MOVE, USE_MOVE, "dpdp")                        \
    X(creat, 85, NO_CALL(85), RULE_MODE, USE_OPEN, "pm")                       \
    X(mknod, 133, NO_CALL(133), RULE_MODE, USE_CREATE, "pm")                   \
    X(mknodat, 259, 33, RULE_MODE, USE_CREATE, "dpm")                          \
    X(mkdir, 83, NO_CALL(83), RULE_PATH, USE_CREATE, "pm")                     \
    X(mkdirat, 258, 34, RULE_PATH, USE_CREATE, "dpm")                          \
    X(symlink, 88, NO_CALL(88), RULE_PATH, USE_CREATE, "-p")                   \
    X(symlinkat, 266, 36, RULE_PATH, USE_CREATE, "-dp")                        \
    X(rmdir, 84, NO_CALL(84), RULE_PATH, USE_REMOVE, "p")                      \
    X(execve, 59, 221, RULE_PATH, USE_RUN, "p")                                \
    X(execveat, 322, 281, RULE_PATH, USE_RUN, "dp--f")                         \
    X(stat, 4, NO_CALL(4), RULE_PATH, USE_LOOK, "p")                           \
    X(access, 21, NO_CALL(21), RULE_PATH, USE_LOOK, "p")                       \
    X(lstat, 6, NO_CALL(6), RULE_PATH, USE_LOOK, "l")                          \
    X(newfstatat, 262, 79, RULE_PATH, USE_LOOK, "dp-f")                        \
    X(statx, 332, 291, RULE_PATH, USE_LOOK, "dpf")                             \
    X(faccessat, 269, 48, RULE_PATH, USE_LOOK, "dp")                           \
    X(faccessat2, 439, 439, RULE_PATH, USE_LOOK, "dp-f")                       \
    X(getdents, 78, NO_CALL(78), RULE_PATH, USE_LIST, "d")                     \
    X(getdents64, 217, 61, RULE_PATH, USE_LIST, "d")                           \
    X(fcntl, 72, 25, RULE_FCNTL, USE_SET_FLAGS, "")                            \
    X(clone, 56, 220, RULE_NAMESPACES, USE_CLONE, "")                          \
    X(shmget, 29, 194, RULE_SYSTEM_V, USE_SYSTEM_V, "")                        \
    X(shmat, 30, 196, RULE_SYSTEM_V, USE_SYSTEM_V, "")                         \
    X(shmctl, 31, 195, RULE_SYSTEM_V, USE_SYSTEM_V, "")                        \
    X(semget, 64, 190, RULE_SYSTEM_V, USE_SYSTEM_V, "")                        \
    X(semop, 65, 193, RULE_SYSTEM_V, USE_SYSTEM_V, "")                         \
    X(semctl, 66, 191, RULE_SYSTEM_V, USE_SYSTEM_V, "")                        \
    X(semtimedop, 220, 192, RULE_SYSTEM_V, USE_SYSTEM_V, "")                   \
    X(msgget, 68, 186, RULE_SYSTEM_V, USE_SYSTEM_V, "")                        \
    X(msgsnd, 69, 189, RULE_SYSTEM_V, USE_SYSTEM_V, "")                        \
    X(msgrcv, 70, 188, RULE_SYSTEM_V, USE_SYSTEM_V, "")                        \
    X(msgctl, 71, 187, RULE_SYSTEM_V, USE_SYSTEM_V, "")                        \
    X(getsockname, 51, 204, RULE_SOCKET_NAME, USE_NAME_SOCKET, "")             \
    X(setsockopt, 54, 208, RULE_SOCKET_OPTION, USE_SET_OPTION, "")             \
    X(listen, 50, 201, RULE_LISTEN, USE_LISTEN, "")                            \
    X(rt_sigaction, 13, 134, RULE_HANDLER, USE_HANDLE, "")                     \
    X(setpgid, 109, 154, RULE_JOIN_GROUP, USE_JOIN_GROUP, "")                  \
    X(kill, 62, 129, RULE_KILL, USE_KILL, "i")                                 \
    X(tkill, 200, 130, RULE_SIGNAL, USE_PROCESS, "i")                          \
    X(tgkill, 234, 131, RULE_SIGNAL, USE_PROCESS, "i")                         \
    X(rt_sigqueueinfo, 129, 138, RULE_SIGNAL, USE_PROCESS, "i")                \
    X(rt_tgsigqueueinfo, 297, 240, RULE_SIGNAL, USE_PROCESS, "i")              \
    X(prlimit64, 302, 261, RULE_LIMITS, USE_PROCESS, "i")                      \
    X(sched_setaffinity, 203, 122, RULE_PROCESS, USE_PROCESS, "i")             \
    X(sched_setattr, 314, 274, RULE_PROCESS, USE_PROCESS, "i")                 \
    X(sched_setparam, 142, 118, RULE_PROCESS, USE_PROCESS, "i")                \
    X(sched_setscheduler, 144, 119, RULE_PROCESS, USE_PROCESS, "i")            \
    X(setpriority, 141, 140, RULE_PRIORITY, USE_PROCESS, "-i")                 \
    X(ioprio_set, 251, 30, RULE_IO_PRIORITY, USE_PROCESS, "-i")

/* Those, and the calls that only the filter or the tracer examines. */
#define JUDGED_CALLS(X)                                                             \
    BROKERED_CALLS(X)                                                               \
    X(openat2, 437, 437, RULE_OPAQUE, USE_OPEN, "dp")                               \
    X(chdir, 80, 49, RULE_NONE, USE_LOOK, "p")                                      \
    X(sendto, 44, 206, RULE_FAST_OPEN, USE_SEND_TO, "---s")                         \
    X(sendmsg, 46, 211, RULE_FAST_OPEN, USE_SEND_MESSAGE, "--s")                    \
    X(sendmmsg, 307, 269, RULE_FAST_OPEN, USE_SEND_MESSAGE, "---s")                 \
    /* These, and sendto with an address, go to the hosts part of the broker. */    \
    X(recvfrom, 45, 207, RULE_SENDER, USE_OTHER, "")                                \
    X(recvmsg, 47, 212, RULE_SENDER_OF_MESSAGE, USE_OTHER, "")                      \
    X(getpeername, 52, 205, RULE_PEER_NAME, USE_OTHER, "")                          \
    X(io_uring_setup, 425, 425, RULE_RING, USE_OTHER, "")                           \
    X(io_uring_enter, 426, 426, RULE_RING, USE_OTHER, "")                           \
    X(io_uring_register, 427, 427, RULE_RING, USE_OTHER, "")                        \
    X(pidfd_send_signal, 424, 424, RULE_PIDFD_SIGNAL, USE_OTHER, "")                \
    X(unshare, 272, 97, RULE_NAMESPACES, USE_OTHER, "")                             \
    X(clone3, 435, 435, RULE_OPAQUE, USE_OTHER, "")                                 \
    X(prctl, 157, 167, RULE_DUMPABLE, USE_OTHER, "")                                \
    X(landlock_create_ruleset, 444, 444, RULE_LANDLOCK, USE_OTHER, "")              \
    X(seccomp, 317, 277, RULE_SECCOMP, USE_OTHER, "")                               \
    /* POSIX queues have no path for Landlock to judge. */                          \
    X(mq_open, 240, 180, RULE_ABSENT, USE_OTHER, "")                                \
    X(mq_unlink, 241, 181, RULE_ABSENT, USE_OTHER, "")                              \
    /* Every kernel has these, and refuses them to a process without privileges. */ \
    X(mount, 165, 40, RULE_DENIED, USE_OTHER, "")                                   \
    X(umount2, 166, 39, RULE_DENIED, USE_OTHER, "")                                 \
    X(pivot_root, 155, 41, RULE_DENIED, USE_OTHER, "")                              \
    X(chroot, 161, 51, RULE_DENIED, USE_OTHER, "")                                  \
    X(setns, 308, 268, RULE_DENIED, USE_OTHER, "")                                  \
    X(syslog, 103, 116, RULE_DENIED, USE_OTHER, "")                                 \
    /* A kernel may be too old for these, or built without them. */                 \
    X(open_tree, 428, 428, RULE_ABSENT, USE_OTHER, "")                              \
    X(move_mount, 429, 429, RULE_ABSENT, USE_OTHER, "")                             \
    X(fsopen, 430, 430, RULE_ABSENT, USE_OTHER, "")                                 \
    X(fsconfig, 431, 431, RULE_ABSENT, USE_OTHER, "")                               \
    X(fsmount, 432, 432, RULE_ABSENT, USE_OTHER, "")                                \
    X(fspick, 433, 433, RULE_ABSENT, USE_OTHER, "")                                 \
    X(mount_setattr, 442, 442, RULE_ABSENT, USE_OTHER, "")                          \
    X(init_module, 175, 105, RULE_ABSENT, USE_OTHER, "")                            \
    X(finit_module, 313, 273, RULE_ABSENT, USE_OTHER, "")                           \
    X(delete_module, 176, 106, RULE_ABSENT, USE_OTHER, "")                          \
    X(kexec_load, 246, 104, RULE_ABSENT, USE_OTHER, "")                             \
    X(kexec_file_load, 320, 294, RULE_ABSENT, USE_OTHER, "")                        \
    X(bpf, 321, 280, RULE_ABSENT, USE_OTHER, "")                                    \
    X(perf_event_open, 298, 241, RULE_ABSENT, USE_OTHER, "")                        \
    X(userfaultfd, 323, 282, RULE_ABSENT, USE_OTHER, "")                            \
    X(add_key, 248, 217, RULE_ABSENT, USE_OTHER, "")                                \
    X(request_key, 249, 218, RULE_ABSENT, USE_OTHER, "")                            \
    X(keyctl, 250, 219, RULE_ABSENT, USE_OTHER, "")

/* The calls that the runtime makes and nothing examines. Their rows end after the numbers. */
#define UNJUDGED_CALLS(X)          \
    X(read, 0, 63)                 \
    X(write, 1, 64)                \
    X(close, 3, 57)                \
    X(fstat, 5, 80)                \
    X(lseek, 8, 62)                \
    X(mmap, 9, 222)                \
    X(mprotect, 10, 226)           \
    X(rt_sigprocmask, 14, 135)     \
    X(rt_sigreturn, 15, 139)       \
    X(pread64, 17, 67)             \
    X(writev, 20, 66)              \
    X(setitimer, 38, 103)          \
    X(getpid, 39, 172)             \
    X(sendfile, 40, 71)            \
    X(pwrite64, 18, 68)            \
    X(shutdown, 48, 210)           \
    X(getsockopt, 55, 209)         \
    X(accept4, 288, 242)           \
    X(epoll_create1, 291, 20)      \
    X(epoll_ctl, 233, 21)          \
    X(epoll_pwait, 281, 22)        \
    X(memfd_create, 319, 279)      \
    X(sysinfo, 99, 179)            \
    X(sched_getaffinity, 204, 123) \
    X(kcmp, 312, 272)              \
    X(getgroups, 115, 158)         \
    X(setresuid, 117, 147)         \
    X(setresgid, 119, 149)         \
    X(wait4, 61, 260)              \
    X(uname, 63, 160)              \
    X(flock, 73, 32)               \
    X(fsync, 74, 82)               \
    X(ftruncate, 77, 46)           \
    X(getcwd, 79, 17)              \
    X(fchdir, 81, 50)              \
    X(tee, 276, 77)                \
    X(umask, 95, 166)              \
    X(getrlimit, 97, 163)          \
    X(getrusage, 98, 165)          \
    X(ptrace, 101, 117)            \
    X(getuid, 102, 174)            \
    X(getgid, 104, 176)            \
    X(setuid, 105, 146)            \
    X(setgid, 106, 144)            \
    X(geteuid, 107, 175)           \
    X(getegid, 108, 177)           \
    X(getppid, 110, 173)           \
    X(setsid, 112, 157)            \
    X(setgroups, 116, 159)         \
    X(getpgid, 121, 155)           \
    X(getsid, 124, 156)            \
    X(capget, 125, 90)             \
    X(capset, 126, 91)             \
    X(rt_sigpending, 127, 136)     \
    X(rt_sigtimedwait, 128, 137)   \
    X(statfs, 137, 43)             \
    X(fstatfs, 138, 44)            \
    X(getpriority, 140, 141)       \
    X(setrlimit, 160, 164)         \
    X(gettid, 186, 178)            \
    X(futex, 202, 98)              \
    X(clock_gettime, 228, 113)     \
    X(exit, 60, 93)                \
    X(exit_group, 231, 94)         \
    X(waitid, 247, 95)             \
    X(readlinkat, 267, 78)         \
    X(ppoll, 271, 73)              \
    X(signalfd4, 289, 74)          \
    X(dup3, 292, 24)               \
    X(pipe2, 293, 59)              \
    X(process_vm_readv, 310, 270)  \
    X(sched_yield, 24, 124)        \
    X(getrandom, 318, 278)         \
    X(pidfd_open, 434, 434)        \
    X(close_range, 436, 436)       \
    X(pidfd_getfd, 438, 438)       \
    X(landlock_add_rule, 445, 445)

/* Returns the index of the first argument with this letter, or -1. */
static inline int argument_index(const char *arguments, char letter)
{
    for (int index = 0; arguments[index]; index++)
        if (arguments[index] == letter)
            return index;
    return -1;
}

/* How a call names a file. Each is the index of an argument, or -1. */
struct file_naming {
    int descriptor, path;
    int flags;
    int next; /* the argument after the descriptor and the path */
    bool keeps_link;
};

/* Finds the first file that is named from the argument `start` on. */
static inline struct file_naming file_naming_from(const char *arguments, int start)
{
    struct file_naming naming = {-1, -1, argument_index(arguments, 'f'), start, false};
    while (arguments[naming.next] == '-')
        naming.next++;
    if (arguments[naming.next] == 'd')
        naming.descriptor = naming.next++;
    naming.keeps_link = arguments[naming.next] == 'l';
    if (naming.keeps_link || arguments[naming.next] == 'p')
        naming.path = naming.next++;
    return naming;
}

#endif

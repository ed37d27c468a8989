/* The kernel's constants and structures that x86-64 and aarch64 share, under the kernel's names.
 * A launcher is built without system headers; a test compares the two. */
#ifndef POSTERN_KERNEL_H
#define POSTERN_KERNEL_H

#include "runtime/linux/sys/ipc.h"
#include "runtime/linux/sys/sockets.h"

#include <stdint.h>

#define EPERM 1
#define ENOENT 2
#define ESRCH 3
#define EINTR 4
#define EIO 5
#define ENXIO 6
#define E2BIG 7
#define ENOEXEC 8
#define EBADF 9
#define ECHILD 10
#define EAGAIN 11
#define ENOMEM 12
#define EACCES 13
#define EFAULT 14
#define EBUSY 16
#define EEXIST 17
#define EXDEV 18
#define ENODEV 19
#define ENOTDIR 20
#define EISDIR 21
#define EINVAL 22
#define ENFILE 23
#define EMFILE 24
#define ENOTTY 25
#define ETXTBSY 26
#define EFBIG 27
#define ENOSPC 28
#define ESPIPE 29
#define EROFS 30
#define EMLINK 31
#define EPIPE 32
#define ERANGE 34
#define ENAMETOOLONG 36
#define ENOLCK 37
#define ENOSYS 38
#define ENOTEMPTY 39
#define ELOOP 40
#define ENODATA 61
#define EBADMSG 74
#define EOVERFLOW 75
#define EBADFD 77
#define ELIBBAD 80
#define EILSEQ 84
#define EPROTONOSUPPORT 93
#define EOPNOTSUPP 95
#define EAFNOSUPPORT 97
#define ECONNABORTED 103
#define ECONNRESET 104
#define ENOTCONN 107
#define ETIMEDOUT 110
#define EHOSTDOWN 112
#define EHOSTUNREACH 113
#define ESTALE 116
#define EUCLEAN 117
#define EREMOTEIO 121
#define EDQUOT 122
#define ENOMEDIUM 123
#define ENOKEY 126
#define EKEYEXPIRED 127

#define NAME_MAX 255
#define PATH_MAX 4096
#define XATTR_NAME_MAX 255
#define XATTR_SIZE_MAX 65536

#define O_RDONLY 0
#define O_WRONLY 1
#define O_RDWR 2
#define O_ACCMODE 3
#define O_CREAT 0100
#define O_EXCL 0200
#define O_NOCTTY 0400
#define O_TRUNC 01000
#define O_APPEND 02000
#define O_NONBLOCK 04000
#define O_ASYNC 020000
#define O_CLOEXEC 02000000
#define O_SYNC 04010000
#define O_PATH 010000000
#define TMPFILE_BIT 020000000 /* O_TMPFILE less O_DIRECTORY */
#define AT_FDCWD (-100)
#define AT_SYMLINK_NOFOLLOW 0x100
#define AT_EACCESS 0x200
#define AT_REMOVEDIR 0x200
#define AT_SYMLINK_FOLLOW 0x400
#define UTIME_OMIT 0x3ffffffe
#define AT_EMPTY_PATH 0x1000
#define AT_STATX_DONT_SYNC 0x4000
#define AT_RECURSIVE 0x8000
#define STATX_TYPE 1
#define STATX_INO 0x100
#define STATX_BTIME 0x800
#define STATX_ATTR_AUTOMOUNT 0x1000
#define STATX_ATTR_MOUNT_ROOT 0x2000
#define SPLICE_F_NONBLOCK 2
#define RENAME_NOREPLACE 1
#define RENAME_EXCHANGE 2
#define RESOLVE_NO_XDEV 1
#define RESOLVE_NO_MAGICLINKS 2
#define RESOLVE_NO_SYMLINKS 4
#define RESOLVE_IN_ROOT 0x10
#define F_GETFD 1
#define F_SETFD 2
#define F_GETFL 3
#define F_SETFL 4
#define F_SETOWN 8
#define F_SETOWN_EX 15
#define F_OWNER_TID 0
#define F_NOTIFY 1026
#define DN_CREATE 4
#define DN_DELETE 8
#define DN_MULTISHOT 0x80000000
#define F_DUPFD_CLOEXEC 1030
#define F_SETPIPE_SZ 1031
#define F_GETPIPE_SZ 1032
#define FD_CLOEXEC 1
#define CLOSE_RANGE_CLOEXEC 4
#define LOCK_EX 2
#define LOCK_NB 4
#define LOCK_UN 8
#define X_OK 1
#define W_OK 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define POLLIN 1
#define POLLOUT 4
#define POLLNVAL 0x20

#define S_IFMT 0170000
#define S_IFIFO 0010000
#define S_IFSOCK 0140000
#define S_IFCHR 0020000
#define S_IFDIR 0040000
#define S_IFBLK 0060000
#define S_IFREG 0100000
#define S_IFLNK 0120000
#define S_IROTH 4
#define S_ISUID 04000
#define S_ISGID 02000

#define PROT_READ 1
#define PROT_WRITE 2
#define MAP_SHARED 1
#define MAP_PRIVATE 2
#define MAP_ANONYMOUS 0x20

#define SIGHUP 1
#define SIGINT 2
#define SIGQUIT 3
#define SIGTRAP 5
#define SIGABRT 6
#define SIGKILL 9
#define SIGSEGV 11
#define SIGPIPE 13
#define SIGALRM 14
#define SIGTERM 15
#define SIGCHLD 17
#define SIGCONT 18
#define SIGSTOP 19
#define SIGTSTP 20
#define SIGTTIN 21
#define SIGTTOU 22
#define SIGURG 23
#define SIGXFSZ 25
#define SIGWINCH 28
#define SIGIO 29
#define SIG_BLOCK 0
#define SIG_UNBLOCK 1
#define SIG_SETMASK 2
#define SA_RESTART 0x10000000
#define SA_RESTORER 0x04000000
#define SI_KERNEL 0x80
#define ITIMER_REAL 0
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define FUTEX_WAIT 0
#define FUTEX_WAKE 1
#define GRND_NONBLOCK 1

#define P_ALL 0
#define P_PID 1
#define WNOHANG 1
#define WUNTRACED 2
#define WEXITED 4
#define WNOWAIT 0x01000000
#define WAIT_ANY_KIND 0x40000000 /* __WALL */

#define CLONE_VM 0x100
#define CLONE_FILES 0x400
#define CLONE_SIGHAND 0x800
#define CLONE_VFORK 0x4000
#define CLONE_THREAD 0x10000
#define CLONE_CHILD_CLEARTID 0x200000
#define CLONE_UNTRACED 0x800000
#define CLONE_NEWTIME 0x80
#define CLONE_NEWNS 0x20000
#define CLONE_NEWCGROUP 0x2000000
#define CLONE_NEWUTS 0x4000000
#define CLONE_NEWIPC 0x8000000
#define CLONE_NEWUSER 0x10000000
#define CLONE_NEWPID 0x20000000
#define CLONE_NEWNET 0x40000000

#define CLD_TRAPPED 4 /* the codes below it are those of an end */
#define PTRACE_TRACEME 0
#define PTRACE_POKEUSER 6
#define PTRACE_CONT 7
#define PTRACE_GETREGS 12
#define PTRACE_SETREGS 13
#define PTRACE_ATTACH 16
#define PTRACE_DETACH 17
#define PTRACE_OLDSETOPTIONS 21
#define PTRACE_SYSCALL 24
#define PTRACE_SETOPTIONS 0x4200
#define PTRACE_GETEVENTMSG 0x4201
#define PTRACE_GETREGSET 0x4204
#define PTRACE_SETREGSET 0x4205
#define PTRACE_SEIZE 0x4206
#define PTRACE_INTERRUPT 0x4207
#define PTRACE_LISTEN 0x4208
#define PTRACE_O_TRACESYSGOOD 1
#define PTRACE_O_TRACEFORK 2
#define PTRACE_O_TRACEVFORK 4
#define PTRACE_O_TRACECLONE 8
#define PTRACE_O_TRACEEXEC 0x10
#define PTRACE_O_TRACESECCOMP 0x80
#define PTRACE_O_EXITKILL 0x100000
#define PTRACE_EVENT_FORK 1
#define PTRACE_EVENT_CLONE 3
#define PTRACE_EVENT_SECCOMP 7
#define PTRACE_EVENT_STOP 128
#define NT_PRSTATUS 1
#define NT_ARM_SYSTEM_CALL 0x404

#define PR_SET_PDEATHSIG 1
#define PR_GET_PDEATHSIG 2
#define PR_SET_DUMPABLE 4
#define PR_SET_NAME 15
#define PR_GET_SECCOMP 21
#define PR_SET_CHILD_SUBREAPER 36
#define PR_SET_NO_NEW_PRIVS 38
#define RUSAGE_CHILDREN (-1)
#define RLIMIT_CPU 0
#define RLIMIT_FSIZE 1
#define RLIMIT_DATA 2
#define RLIMIT_CORE 4
#define RLIMIT_NOFILE 7
#define SCHED_FIFO 1
#define SCHED_FLAG_RESET_ON_FORK 1
#define KCMP_VM 1
#define PF_FORKNOEXEC 0x40
#define PROCESS_CPU_CLOCK(process) (~(process)*8 + 2)
#define PRIO_PROCESS 0
#define PRIO_PGRP 1
#define IOPRIO_WHO_PROCESS 1

#define CAPABILITY_VERSION 0x20080522 /* _LINUX_CAPABILITY_VERSION_3 */
#define CAP_CHOWN 0
#define CAP_DAC_OVERRIDE 1
#define CAP_FOWNER 3
#define CAP_KILL 5
#define CAP_NET_BIND_SERVICE 10
#define CAP_SYS_PTRACE 19
#define CAP_SYS_ADMIN 21

#define AF_UNIX 1
#define AF_INET 2
#define AF_INET6 10
#define AF_NETLINK 16
#define SOCK_STREAM 1
#define SOCK_DGRAM 2
#define SOCK_SEQPACKET 5
#define SOCK_TYPE_MASK 0xf
#define IPPROTO_TCP 6
#define NETLINK_ROUTE 0
#define MSG_FASTOPEN 0x20000000
#define SHUT_RDWR 2
#define IFF_UP 1
#define SIOCSIFFLAGS 0x8914
#define SIOCGIFBRDADDR 0x8919
#define SIOCGIFNETMASK 0x891b
#define SIOCSPGRP 0x8902
#define FIOSETOWN 0x8901
#define FIOASYNC 0x5452
#define TCGETS 0x5401
#define TIOCNOTTY 0x5422
#define TIOCGPGRP 0x540f
#define TIOCSPGRP 0x5410
#define TIOCSTI 0x5412
#define TIOCLINUX 0x541c
#define TIOCSETD 0x5423
#define FS_IOC_SETFLAGS 0x40086602
#define FS_IOC_FSSETXATTR 0x401c5820
#define FS_IOC_GETFLAGS 0x80086601
#define FS_IOC_FSGETXATTR 0x801c581f
#define FS_IOC_GETVERSION 0x80087601
#define FS_IOC_FIEMAP 0xc020660b
#define FIGETBSZ 2
#define FICLONE 0x40049409
#define FICLONERANGE 0x4020940d
#define AUTOFS_SUPER_MAGIC 0x0187
#define BTRFS_SUPER_MAGIC 0x9123683e
#define EXT4_SUPER_MAGIC 0xef53
#define F2FS_SUPER_MAGIC 0xf2f52010
#define OVERLAYFS_SUPER_MAGIC 0x794c7630
#define PIPEFS_MAGIC 0x50495045
#define SYSFS_MAGIC 0x62656572
#define TMPFS_MAGIC 0x01021994
#define XFS_SUPER_MAGIC 0x58465342
#define FS_CASEFOLD_FL 0x40000000
#define PROC_SUPER_MAGIC 0x9fa0
#define ST_RDONLY 1
#define ST_RELATIME 0x1000
#define ST_NOSYMFOLLOW 0x2000

#define MS_REMOUNT 0x20
#define MS_NOSYMFOLLOW 0x100
#define MS_NOATIME 0x400
#define MS_NODIRATIME 0x800
#define MS_BIND 0x1000
#define MS_REC 0x4000
#define MS_PRIVATE 0x40000
#define MS_SLAVE 0x80000
#define MS_STRICTATIME 0x1000000
#define OPEN_TREE_CLONE 1
#define MOVE_MOUNT_F_EMPTY_PATH 4
#define MOVE_MOUNT_T_EMPTY_PATH 0x40
#define MOUNT_ATTR_RDONLY 1
#define MOUNT_ATTR_NOSUID 2
#define MOUNT_ATTR_NODEV 4
#define MOUNT_ATTR_NOEXEC 8
#define FSOPEN_CLOEXEC 1
#define FSMOUNT_CLOEXEC 1
#define FSCONFIG_SET_STRING 1
#define FSCONFIG_CMD_CREATE 6

#define BPF_CLASS_MASK 0x07
#define BPF_LD 0x00
#define BPF_ALU 0x04
#define BPF_JMP 0x05
#define BPF_RET 0x06
#define BPF_MISC 0x07
#define BPF_TAX 0x00
#define BPF_X 0x08
#define BPF_ABS 0x20
#define BPF_OR 0x40
#define BPF_AND 0x50
#define BPF_XOR 0xa0
#define BPF_JA 0x00
#define BPF_JEQ 0x10
#define BPF_JGE 0x30
#define BPF_JSET 0x40
#define AUDIT_ARCH_X86_64 0xc000003e
#define AUDIT_ARCH_AARCH64 0xc00000b7
#define X32_BIT 0x40000000 /* __X32_SYSCALL_BIT */
#define SECCOMP_SET_MODE_FILTER 1
#define SECCOMP_FILTER_FLAG_NEW_LISTENER 8
#define SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV 32
#define SECCOMP_RET_ERRNO 0x00050000U
#define SECCOMP_RET_USER_NOTIF 0x7fc00000U
#define SECCOMP_RET_TRACE 0x7ff00000U
#define SECCOMP_RET_ALLOW 0x7fff0000U
#define SECCOMP_IOCTL_NOTIF_RECV 0xc0502100
#define SECCOMP_IOCTL_NOTIF_SEND 0xc0182101
#define SECCOMP_IOCTL_NOTIF_ID_VALID 0x40082102
#define SECCOMP_IOCTL_NOTIF_ADDFD 0x40182103
#define SECCOMP_ADDFD_FLAG_SETFD 1
#define SECCOMP_ADDFD_FLAG_SEND 2
#define SECCOMP_IOCTL_NOTIF_SET_FLAGS 0x40082104
#define SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP 1
#define SECCOMP_USER_NOTIF_FLAG_CONTINUE 1

#define LANDLOCK_CREATE_RULESET_VERSION 1
#define LANDLOCK_RULE_PATH_BENEATH 1
#define LANDLOCK_RULE_NET_PORT 2
#define LANDLOCK_ACCESS_FS_EXECUTE (1U << 0)
#define LANDLOCK_ACCESS_FS_WRITE_FILE (1U << 1)
#define LANDLOCK_ACCESS_FS_READ_FILE (1U << 2)
#define LANDLOCK_ACCESS_FS_READ_DIR (1U << 3)
#define LANDLOCK_ACCESS_FS_MAKE_CHAR (1U << 6)
#define LANDLOCK_ACCESS_FS_MAKE_BLOCK (1U << 11)
#define LANDLOCK_ACCESS_FS_REFER (1U << 13)
#define LANDLOCK_ACCESS_FS_TRUNCATE (1U << 14)
#define LANDLOCK_ACCESS_FS_IOCTL_DEV (1U << 15)
#define LANDLOCK_ACCESS_FS_RESOLVE_UNIX (1U << 16)
#define LANDLOCK_ACCESS_NET_BIND_TCP (1U << 0)
#define LANDLOCK_ACCESS_NET_CONNECT_TCP (1U << 1)
#define LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET (1U << 0)
#define LANDLOCK_SCOPE_SIGNAL (1U << 1)

#define AT_NULL 0
#define AT_PAGESZ 6
#define AT_SECURE 23
#define AT_RANDOM 25
#define AT_EXECFN 31
#define PT_INTERP 3
#define PT_GNU_RELRO 0x6474e552
#define DT_NULL 0
#define DT_RELA 7
#define DT_RELASZ 8

struct timespec {
    int64_t tv_sec, tv_nsec;
};

struct timeval {
    int64_t tv_sec, tv_usec;
};

struct rusage {
    struct timeval ru_utime, ru_stime;
    int64_t ru_maxrss, unused[13];
};

struct rlimit {
    uint64_t rlim_cur, rlim_max;
};

struct statfs {
    int64_t f_type, f_bsize, f_blocks, f_bfree, f_bavail, f_files, f_ffree;
    int64_t unused[3], f_flags, more_unused[4];
};

struct sysinfo {
    int64_t unused[5], freeram, sharedram, more_unused[7];
};

struct sched_attr {
    uint32_t size, sched_policy;
    uint64_t sched_flags;
    int32_t sched_nice, sched_priority;
    uint64_t sched_runtime, unused[2];
};

struct statx {
    uint64_t first_unused, stx_attributes;
    uint32_t unused[3];
    uint16_t stx_mode, padding;
    uint64_t stx_ino, more_unused[5], stx_btime[2], last_unused[20];
};

struct pollfd {
    int fd;
    short events, revents;
};

struct siginfo {
    int si_signo, si_errno, si_code, padding, si_pid, si_uid, si_status, unused[25];
};

struct kernel_sigaction {
    uintptr_t handler; /* 0 is the default, 1 ignores */
    uint64_t flags;
    uintptr_t restorer;
    uint64_t mask;
};

struct utsname {
    char sysname[65], nodename[65], release[65], unused[3 * 65];
};

struct linux_dirent64 {
    uint64_t d_ino;
    int64_t d_off;
    uint16_t d_reclen;
    uint8_t d_type;
    char d_name[];
};

struct iovec {
    uintptr_t iov_base;
    uint64_t iov_len;
};

struct open_how {
    uint64_t flags, mode, resolve;
};

struct mount_attr {
    uint64_t attr_set, attr_clr, propagation, userns_fd;
};

struct ifreq {
    char ifr_name[16];
    short ifr_flags, unused[11];
};

struct sock_fprog {
    uint16_t len;
    const void *filter;
};

struct seccomp_data {
    int nr;
    uint32_t arch;
    uint64_t instruction_pointer, args[6];
};

struct seccomp_notif {
    uint64_t id;
    uint32_t pid, flags;
    struct seccomp_data data;
};

struct seccomp_notif_resp {
    uint64_t id;
    int64_t val;
    int32_t error;
    uint32_t flags;
};

struct seccomp_notif_addfd {
    uint64_t id;
    uint32_t flags, srcfd, newfd, newfd_flags;
};

struct landlock_ruleset_attr {
    uint64_t handled_access_fs, handled_access_net, scoped;
};

struct __attribute__((packed)) landlock_path_beneath_attr {
    uint64_t allowed_access;
    int32_t parent_fd;
};

struct landlock_net_port_attr {
    uint64_t allowed_access, port;
};

struct elf_header {
    uint8_t e_ident[16];
    uint16_t e_type, e_machine;
    uint32_t e_version;
    uint64_t e_entry, e_phoff, e_shoff;
    uint32_t e_flags;
    uint16_t e_ehsize, e_phentsize, e_phnum, e_shentsize, e_shnum, e_shstrndx;
};

struct elf_segment {
    uint32_t p_type, p_flags;
    uint64_t p_offset, p_vaddr, p_paddr, p_filesz, p_memsz, p_align;
};

struct elf_relocation {
    uint64_t r_offset, r_info, r_addend;
};

#endif

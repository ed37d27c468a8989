/* The filter of limits.processes. It is apart from the program's own, whose refusals come first. */
#include "runtime/linux/limits/processes.h"

enum {
    NATIVE_FORK = NATIVE_NUMBER(57, CALL_clone),
    NATIVE_VFORK = NATIVE_NUMBER(58, CALL_clone),
    X32_PTRACE = 521,
    /* The same on i386 and 32-bit Arm. */
    NARROW_FORK = 2,
    NARROW_PTRACE = 26,
    NARROW_CLONE = 120,
    NARROW_VFORK = 190
};

bool starts_process(int64_t number)
{
    number &= ~(int64_t)X32_BIT;
    return number == CALL_clone || number == NATIVE_FORK || number == NATIVE_VFORK ||
           number == NARROW_CLONE || number == NARROW_FORK || number == NARROW_VFORK;
}

/* The places of the instructions that are jumped to. */
enum {
    AT_32_BITS = 10,
    AT_NARROW_CLONE = 17,
    AT_CLONE = 19,
    AT_PTRACE = 21,
    AT_OPTIONS = 28,
    AT_ALLOW = 30,
    AT_STOP,
    AT_ABSENT,
    AT_FORBIDDEN
};

// clang-format off
#define GO_IF(at, value, place) BRANCH(at, value, place, (at) + 1)
#define IF_ANY(at, bits, if_set, if_not) \
    [at] = {BPF_JMP | BPF_JSET, (if_set) - (at) - 1, (if_not) - (at) - 1, bits}

int64_t install_fork_filter(void)
{
    static const struct instruction program[] = {
        LOAD(arch),
        BRANCH(1, NATIVE_NUMBER(AUDIT_ARCH_X86_64, AUDIT_ARCH_AARCH64), 2, AT_32_BITS),
        LOAD(nr),
        {BPF_ALU | BPF_AND, 0, 0, ~(uint32_t)X32_BIT},
        GO_IF(4, CALL_clone, AT_CLONE),
        GO_IF(5, NATIVE_FORK, AT_STOP),
        GO_IF(6, NATIVE_VFORK, AT_STOP),
        GO_IF(7, CALL_clone3, AT_ABSENT), /* its flags are out of sight; libc falls back on clone */
        GO_IF(8, CALL_ptrace, AT_PTRACE),
        BRANCH(9, X32_PTRACE, AT_FORBIDDEN, AT_ALLOW),

        /* Loading an argument first spares the kernel from working out a cache for these calls. */
        [AT_32_BITS] = LOAD(args[0]),
        LOAD(nr),
        GO_IF(12, NARROW_CLONE, AT_NARROW_CLONE),
        GO_IF(13, NARROW_FORK, AT_STOP),
        GO_IF(14, NARROW_VFORK, AT_STOP),
        GO_IF(15, CALL_clone3, AT_ABSENT),
        BRANCH(16, NARROW_PTRACE, AT_FORBIDDEN, AT_ALLOW),

        /* Only in a native call does the tracer take this flag off. */
        [AT_NARROW_CLONE] = LOAD(args[0]),
        IF_ANY(18, CLONE_UNTRACED, AT_FORBIDDEN, AT_CLONE),
        [AT_CLONE] = LOAD(args[0]),
        IF_ANY(20, CLONE_THREAD, AT_ALLOW, AT_STOP),

        [AT_PTRACE] = LOAD(args[0]),
        GO_IF(22, PTRACE_TRACEME, AT_STOP),
        GO_IF(23, PTRACE_ATTACH, AT_STOP),
        GO_IF(24, PTRACE_DETACH, AT_STOP),
        GO_IF(25, PTRACE_SEIZE, AT_OPTIONS),
        GO_IF(26, PTRACE_SETOPTIONS, AT_OPTIONS),
        BRANCH(27, PTRACE_OLDSETOPTIONS, AT_OPTIONS, AT_ALLOW),

        /* With this option another tracer could let the stopped calls go on. */
        [AT_OPTIONS] = LOAD(args[3]),
        IF_ANY(29, PTRACE_O_TRACESECCOMP, AT_FORBIDDEN, AT_STOP),

        [AT_ALLOW] = {BPF_RET, 0, 0, SECCOMP_RET_ALLOW},
        [AT_STOP] = {BPF_RET, 0, 0, SECCOMP_RET_TRACE},
        [AT_ABSENT] = {BPF_RET, 0, 0, SECCOMP_RET_ERRNO | ENOSYS},
        [AT_FORBIDDEN] = {BPF_RET, 0, 0, SECCOMP_RET_ERRNO | EPERM}};
    return install_filter(program, sizeof program / sizeof *program, 0);
}
// clang-format on

/* SYS(name, arguments...) makes a system call and returns its result, or its error negated. The
 * files in posix/ are written against this header, which each such platform provides. */
#ifndef POSTERN_SYS_H
#define POSTERN_SYS_H

#include "runtime/linux/sys/calls.h"
#include "runtime/linux/sys/kernel.h"

#ifdef __aarch64__
#include "runtime/linux/sys/aarch64.h"
#else
#include "runtime/linux/sys/x86_64.h"
#endif

#define NATIVE_CALL(name, x86_64, aarch64) CALL_##name = NATIVE_NUMBER(x86_64, aarch64),
#define NATIVE_JUDGED_CALL(name, x86_64, aarch64, ...) NATIVE_CALL(name, x86_64, aarch64)
enum native_call { JUDGED_CALLS(NATIVE_JUDGED_CALL) UNJUDGED_CALLS(NATIVE_CALL) };

/* POSIX's names, where the kernel has others. */
#define CALL_fstatat CALL_newfstatat
#define CALL_pread CALL_pread64

/* `count` is a constant wherever this is used, so only that many registers are loaded. */
__attribute__((always_inline)) static inline int64_t system_call(int count, int64_t number,
                                                                 int64_t a, int64_t b, int64_t c,
                                                                 int64_t d, int64_t e, int64_t f)
{
    register int64_t call __asm__(NUMBER_REGISTER) = number;
    register int64_t first __asm__(REGISTER_1) = a;
    register int64_t second __asm__(REGISTER_2) = b;
    register int64_t third __asm__(REGISTER_3) = c;
    register int64_t fourth __asm__(REGISTER_4) = d;
    register int64_t fifth __asm__(REGISTER_5) = e;
    register int64_t sixth __asm__(REGISTER_6) = f;
    register int64_t result __asm__(RESULT_REGISTER);
#define TRAP_WITH(...) \
    __asm__ volatile(CALL_INSTRUCTION : "=r"(result) : __VA_ARGS__ : CALL_CLOBBERS)
    if (count == 0)
        TRAP_WITH("r"(call));
    else if (count == 1)
        TRAP_WITH("r"(call), "r"(first));
    else if (count == 2)
        TRAP_WITH("r"(call), "r"(first), "r"(second));
    else if (count == 3)
        TRAP_WITH("r"(call), "r"(first), "r"(second), "r"(third));
    else if (count == 4)
        TRAP_WITH("r"(call), "r"(first), "r"(second), "r"(third), "r"(fourth));
    else
        TRAP_WITH("r"(call), "r"(first), "r"(second), "r"(third), "r"(fourth), "r"(fifth),
                  "r"(sixth));
    return result;
}

#define SEVENTH(a, b, c, d, e, f, seventh, ...) seventh
#define PADDED_CALL(count, number, a, b, c, d, e, f, ...)                              \
    system_call(count, number, (int64_t)(a), (int64_t)(b), (int64_t)(c), (int64_t)(d), \
                (int64_t)(e), (int64_t)(f))
#define SYS(name, ...)                                                                           \
    PADDED_CALL(SEVENTH(__VA_ARGS__, 6, 5, 4, 3, 2, 1, 0), CALL_##name, __VA_ARGS__, 0, 0, 0, 0, \
                0, 0)
#define SYS0(name) system_call(0, CALL_##name, 0, 0, 0, 0, 0, 0)

/* Opens a directory only to start from it. */
#define O_SEARCH (O_PATH | O_DIRECTORY)

/* What wait4 is to wait for. A subreaper that began with no children has only the run's. */
#define CHILDREN_OF_RUN(program) (-1)

/* Gives a file's path the spelling that the kernel has for it. Here it has that already. */
#define RESPELL(path) ((void)0)

/* ru_maxrss counts units of this many bytes. */
#define MAXRSS_UNIT 1024

#define WIFSTOPPED(status) (((status)&0xff) == 0x7f)
#define WIFEXITED(status) (((status)&0x7f) == 0)
#define WTERMSIG(status) ((status)&0x7f)
#define WEXITSTATUS(status) ((status) >> 8 & 0xff)
#define WSTOPSIG(status) WEXITSTATUS(status)

#endif

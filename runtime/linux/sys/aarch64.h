/* What is particular to aarch64. */
#ifndef POSTERN_AARCH64_H
#define POSTERN_AARCH64_H

#include "runtime/linux/sys/kernel.h"

#define NATIVE_NUMBER(x86_64, aarch64) (aarch64)
#define O_DIRECTORY 040000
#define O_NOFOLLOW 0100000
#define LARGE_FILE_BIT 0400000 /* O_LARGEFILE, which glibc defines as 0 */

struct stat {
    uint64_t st_dev, st_ino;
    uint32_t st_mode, st_nlink, st_uid, st_gid;
    uint64_t st_rdev, padding;
    int64_t st_size;
    int32_t st_blksize, more_padding;
    int64_t st_blocks;
    struct timespec st_atim, st_mtim, st_ctim;
    uint32_t unused[2];
};

struct epoll_event {
    uint32_t events;
    void *data;
};

#define CALL_CLOBBERS "memory"
#define CALL_INSTRUCTION "svc 0"
#define NUMBER_REGISTER "x8"
#define RESULT_REGISTER "x0"
#define REGISTER_1 "x0"
#define REGISTER_2 "x1"
#define REGISTER_3 "x2"
#define REGISTER_4 "x3"
#define REGISTER_5 "x4"
#define REGISTER_6 "x5"

/* Makes the clone call, whose number is `clone`. The child runs `entry` on `stack`, and then makes
 * the call `exit`. */
static inline int64_t clone_on_stack(int64_t clone, int64_t exit, int64_t flags, void *stack,
                                     uint32_t *child_id, void (*entry)(void))
{
    register int64_t x8 __asm__("x8") = clone;
    register int64_t x0 __asm__("x0") = flags;
    register void *x1 __asm__("x1") = stack;
    register uint32_t *x4 __asm__("x4") = child_id;
    register int64_t x19 __asm__("x19") = exit;
    __asm__ volatile("svc 0\n"
                     "cbnz x0, 1f\n"
                     "blr %5\n"
                     "2: mov x8, x19\n"
                     "mov x0, 0\n"
                     "svc 0\n"
                     "b 2b\n"
                     "1:"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x4), "r"(x19), "r"(entry)
                     : "memory");
    return x0;
}

/* Calls start_launcher with the stack that the kernel made. */
#define ENTRY_POINT "mov x29, 0\n mov x30, 0\n mov x0, sp\n bl start_launcher\n"

/* Calls rt_sigreturn. */
#define SIGNAL_RETURN "mov x8, 139\n svc 0\n"

#endif

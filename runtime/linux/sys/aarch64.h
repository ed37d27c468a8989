/* What is particular to aarch64. */
#ifndef POSTERN_AARCH64_H
#define POSTERN_AARCH64_H

#include "runtime/linux/sys/kernel.h"

#define NATIVE_NUMBER(x86_64, aarch64) (aarch64)
#define O_DIRECTORY 040000
#define O_NOFOLLOW 0100000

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

/* Makes the clone call `number`; the child runs `entry`, which must not return, on the unused part
 * of this stack. */
static inline int64_t clone_on_this_stack(int64_t number, int64_t flags, void (*entry)(void))
{
    register int64_t x8 __asm__("x8") = number;
    register int64_t x0 __asm__("x0") = flags;
    register int64_t x1 __asm__("x1") = 0;
    __asm__ volatile("svc 0\n"
                     "cbnz x0, 1f\n"
                     "blr %3\n"
                     "1:"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(entry)
                     : "memory");
    return x0;
}

/* Calls start_launcher with the stack that the kernel made. */
#define ENTRY_POINT "mov x29, 0\n mov x30, 0\n mov x0, sp\n bl start_launcher\n"

/* Calls rt_sigreturn. */
#define SIGNAL_RETURN "mov x8, 139\n svc 0\n"

#endif

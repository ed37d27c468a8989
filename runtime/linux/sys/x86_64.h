/* What is particular to x86-64. */
#ifndef POSTERN_X86_64_H
#define POSTERN_X86_64_H

#include "runtime/linux/sys/kernel.h"

#define NATIVE_NUMBER(x86_64, aarch64) (x86_64)
#define O_DIRECTORY 0200000
#define O_NOFOLLOW 0400000
#define LARGE_FILE_BIT 0100000 /* O_LARGEFILE, which glibc defines as 0 */

struct stat {
    uint64_t st_dev, st_ino, st_nlink;
    uint32_t st_mode, st_uid, st_gid, padding;
    uint64_t st_rdev;
    int64_t st_size, st_blksize, st_blocks;
    struct timespec st_atim, st_mtim, st_ctim;
    int64_t unused[3];
};

struct __attribute__((packed)) epoll_event {
    uint32_t events;
    void *data;
};

#define CALL_CLOBBERS "rcx", "r11", "memory"
#define CALL_INSTRUCTION "syscall"
#define NUMBER_REGISTER "rax"
#define RESULT_REGISTER "rax"
#define REGISTER_1 "rdi"
#define REGISTER_2 "rsi"
#define REGISTER_3 "rdx"
#define REGISTER_4 "r10"
#define REGISTER_5 "r8"
#define REGISTER_6 "r9"

/* Makes the clone call, whose number is `clone`. The child runs `entry` on `stack`, and then makes
 * the call `exit`. */
static inline int64_t clone_on_stack(int64_t clone, int64_t exit, int64_t flags, void *stack,
                                     uint32_t *child_id, void (*entry)(void))
{
    register uint32_t *r10 __asm__("r10") = child_id;
    __asm__ volatile("syscall\n"
                     "test %%rax, %%rax\n"
                     "jnz 1f\n"
                     "call *%%rdx\n"
                     "2: mov %%rbx, %%rax\n"
                     "xor %%edi, %%edi\n"
                     "syscall\n"
                     "jmp 2b\n"
                     "1:"
                     : "+a"(clone)
                     : "D"(flags), "S"(stack), "d"(entry), "r"(r10), "b"(exit)
                     : CALL_CLOBBERS, "cc");
    return clone;
}

/* Calls start_launcher with the stack that the kernel made. */
#define ENTRY_POINT "xor %ebp, %ebp\n mov %rsp, %rdi\n and $-16, %rsp\n call start_launcher\n"

/* Calls rt_sigreturn. */
#define SIGNAL_RETURN "mov $15, %eax\n syscall\n"

#endif

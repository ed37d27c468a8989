/* A launcher's first instructions. There is no libc and no loader: it relocates itself. */
#include "runtime/launch.h"
#include "runtime/linux/host/host.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the toolchain's names */
extern const struct elf_header __ehdr_start __attribute__((visibility("hidden")));
extern const uint64_t _DYNAMIC[] __attribute__((visibility("hidden")));
uintptr_t __stack_chk_guard;

__attribute__((used)) _Noreturn void __stack_chk_fail(void);
_Noreturn void __stack_chk_fail(void)
{
    __builtin_trap();
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

__asm__(".pushsection .text._start,\"ax\"\n.globl _start\n_start:\n" ENTRY_POINT ".popsection\n");

/* Returns a value from a list of tags and values that ends with tag 0, or 0. */
static uint64_t tagged(const uint64_t *list, uint64_t tag)
{
    while (list[0] != AT_NULL && list[0] != tag)
        list += 2;
    return list[0] == tag ? list[1] : 0;
}

/* A static executable has only relative relocations. */
static void relocate(uintptr_t base)
{
    const struct elf_relocation *entry = (const void *)(base + tagged(_DYNAMIC, DT_RELA));
    for (uint64_t left = tagged(_DYNAMIC, DT_RELASZ) / sizeof *entry; left > 0; left--, entry++)
        *(uintptr_t *)(base + entry->r_offset) = base + entry->r_addend;
}

static int64_t protect_relocated(uintptr_t base, uintptr_t page_size)
{
    const struct elf_segment *segment = (const void *)(base + __ehdr_start.e_phoff);
    for (int left = __ehdr_start.e_phnum; left > 0; left--, segment++) {
        uintptr_t start = base + segment->p_vaddr, slack = start & (page_size - 1);
        if (segment->p_type == PT_GNU_RELRO)
            return SYS(mprotect, start - slack, segment->p_filesz + slack, PROT_READ);
    }
    return -ENOEXEC;
}

/* This never returns, so no frame outlives the change of the stack guard. */
__attribute__((used)) _Noreturn void start_launcher(uint64_t *stack);
_Noreturn void start_launcher(uint64_t *stack)
{
    size_t count = stack[0];
    char **arguments = (char **)(stack + 1);
    const uint64_t *auxiliary = stack + count + 2;
    while (*auxiliary++) {
    }
    /* The low byte stays zero, which stops an overflow by a string. */
    memcpy((char *)&__stack_chk_guard + 1, (const void *)tagged(auxiliary, AT_RANDOM), 7);
    relocate((uintptr_t)&__ehdr_start);
    if (protect_relocated((uintptr_t)&__ehdr_start, tagged(auxiliary, AT_PAGESZ)) < 0) {
        say("cannot protect the launcher's own memory");
        os_exit(FAIL_START, 0);
    }
    struct call call = {.arguments = arguments + (count > 0),
                        .argument_count = count - (count > 0),
                        .environment = arguments + count + 1,
                        .self = (const char *)tagged(auxiliary, AT_EXECFN)};
    launcher_main(&postern_order, &call);
}

/* exec.noexec. The filter is installed before the program is executed, so it must let that one call
 * through. It knows it by a random key in an argument that execve does not use. The kernel clears
 * the registers, and shows no filter to a process that has one. */
#include "runtime/base/header.h"
#include "runtime/linux/supervise/supervise.h"

enum {
    X32_EXECVE = 520,
    X32_EXECVEAT = 545,
    NARROW_EXECVE = 11,
    NARROW_EXECVEAT = NATIVE_NUMBER(358, 387)
};

static uint64_t execution_key;

/* The places of the instructions that are jumped to. */
enum { AT_NARROW = 15, AT_DENIAL = 19, AT_REST };

// clang-format off
#define DENY_IF(at, value) BRANCH(at, value, AT_DENIAL, (at) + 1)

/* The halves of the key are tested at once, or timing would give them away one by one. */
static struct filter forbid_executing(struct filter rest)
{
    must(SYS(getrandom, &execution_key, sizeof execution_key, 0), "make a key");
    const struct instruction start[AT_REST] = {
        LOAD(arch),
        BRANCH(1, NATIVE_NUMBER(AUDIT_ARCH_X86_64, AUDIT_ARCH_AARCH64), 2, AT_NARROW),
        LOAD(nr),
        {BPF_ALU | BPF_AND, 0, 0, ~(uint32_t)X32_BIT},
        DENY_IF(4, X32_EXECVE),
        DENY_IF(5, X32_EXECVEAT),
        DENY_IF(6, CALL_execveat),
        BRANCH(7, CALL_execve, 8, AT_REST),
        LOAD(args[3]),
        {BPF_ALU | BPF_XOR, 0, 0, (uint32_t)execution_key},
        {BPF_MISC | BPF_TAX, 0, 0, 0},
        LOAD_HIGH_HALF(args[3]),
        {BPF_ALU | BPF_XOR, 0, 0, (uint32_t)(execution_key >> 32)},
        {BPF_ALU | BPF_OR | BPF_X, 0, 0, 0},
        BRANCH(14, 0, AT_REST, AT_DENIAL),

        /* Loading an argument first spares the kernel from working out a cache for these calls. */
        [AT_NARROW] = LOAD(args[0]),
        LOAD(nr),
        DENY_IF(17, NARROW_EXECVE),
        BRANCH(18, NARROW_EXECVEAT, AT_DENIAL, AT_REST),

        [AT_DENIAL] = {BPF_RET, 0, 0, SECCOMP_RET_ERRNO | EACCES}};
    struct instruction *program = allocate((AT_REST + rest.count) * sizeof *program);
    memcpy(program, start, sizeof start);
    memcpy(program + AT_REST, rest.instructions, rest.count * sizeof *program);
    return (struct filter){program, AT_REST + rest.count};
}
// clang-format on

static int64_t execute_with_key(const char *const *words, const char *const *environment)
{
    return SYS(execve, words[0], words, environment, execution_key);
}

/* The env of `#!/usr/bin/env python3` could not start Python, so its job is done here. */
static void pass_over_env(const struct plan *plan, struct strings *words)
{
    struct program_header header = read_program_header(plan->program.path);
    if (!header.env_program)
        return;
    if (!header.env_only_finds)
        fail(FAIL_START, "with exec.noexec, the #! line of '%s' can give env only a program's name",
             plan->program.path);
    struct strings direct = {0};
    const char *interpreter = program_of_env(plan, header.env_program);
    if (!interpreter)
        fail(FAIL_START, "cannot run '%s': its interpreter '%s' is not in the program's PATH",
             plan->program.path, header.env_program);
    strings_add(&direct, interpreter);
    strings_add_all(&direct, words);
    *words = direct;
}

const struct noexec_part noexec_part = {pass_over_env, forbid_executing, execute_with_key};

/* exec.noexec. The filter is installed before the program is executed, so it must let that one call
 * through. It knows it by a random key in an argument that execve does not use. The kernel clears
 * the registers, and shows no filter to a process that has one. */
#include "runtime/base/header.h"
#include "runtime/linux/supervise/supervise.h"

static uint64_t execution_key;

/* The compiler has left room for the two halves, in the filter's only exclusive ors. */
static struct filter put_key_in(struct filter filter)
{
    must(SYS(getrandom, &execution_key, sizeof execution_key, 0), "make a key");
    struct instruction *program = allocate(filter.count * sizeof *program);
    for (uint32_t i = 0; i < filter.count; i++) {
        program[i] = filter.instructions[i];
        if (program[i].code == (BPF_ALU | BPF_XOR))
            program[i].operand = (uint32_t)(execution_key >> program[i].operand);
    }
    return (struct filter){program, filter.count};
}

static int64_t execute_with_key(const char *const *words, const char *const *environment)
{
    return SYS(execve, words[0], words, environment, execution_key);
}

/* The env of `#!/usr/bin/env python3` could not start Python, so its job is done here. */
static void pass_over_env(const struct plan *plan, struct strings *words)
{
    struct program_header header = read_script_header(plan->program.path);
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

const struct noexec_part noexec_part = {pass_over_env, put_key_in, execute_with_key};

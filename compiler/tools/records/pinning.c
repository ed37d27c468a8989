#include "compiler/tools/records/pinning.h"

#include "runtime/launch.h"

#include <setjmp.h>

static jmp_buf refused;
static const char *refusal;

/* The stages end a launch by failing; here the next policy is still to come. */
static void catch_refusal(enum failure_code code, const char *reason)
{
    (void)code;
    refusal = reason;
    longjmp(refused, 1);
}

static bool starts_as_script(const char *path)
{
    char start[2] = {0};
    os_handle file = os_open(OS_HERE, path, OPEN_READ);
    if (file >= 0) {
        os_read_at(file, start, sizeof start, 0);
        os_close(file);
    }
    return start[0] == '#' && start[1] == '!';
}

static struct pinned_program run_stages(const struct order *order, const struct call *call)
{
    struct launch launch = {.order = order, .call = call, .cwd = os_current_directory()};
    strings_add(&launch.arguments, NULL);
    find_program(&launch);
    check_roots(&launch);
    check_pin(&launch);
    return (struct pinned_program){launch.real_program, launch.program_sha256,
                                   starts_as_script(launch.real_program)};
}

const char *pin_program(const struct order *order, char **environment,
                        struct pinned_program *program)
{
    failure_handler *previous = on_failure(catch_refusal);
    refusal = NULL;
    if (setjmp(refused) == 0)
        *program = run_stages(order, &(struct call){.environment = environment});
    on_failure(previous);
    return refusal;
}

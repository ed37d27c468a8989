/* Applying the order's profile, through the system's sandbox-exec. */
#include "runtime/base/header.h"
#include "runtime/macos/macos.h"

#define SANDBOX_EXEC "/usr/bin/sandbox-exec"

static struct strings sandbox_command(const struct plan *plan, bool with_enotsup)
{
    struct strings words = {0};
    strings_add(&words, SANDBOX_EXEC);
    strings_add(&words, "-p");
    strings_add(&words, plan->order->profile);
    if (plan->order->confined)
        add_parameters(&words, plan);
    if (with_enotsup) {
        strings_add(&words, "-D");
        strings_add(&words, "WITH_ENOTSUP=yes");
    }
    strings_add(&words, "--");
    return words;
}

static _Noreturn void become_trial(const struct strings *words, int messages)
{
    char *nothing[] = {NULL};
    dup2(messages, STDERR_FILENO);
    execve(SANDBOX_EXEC, (char *const *)words->items, nothing);
    const char *cause = formatted(SANDBOX_EXEC ": %s", os_error_text(-errno));
    os_write(messages, cause, strlen(cause));
    _exit(FAIL_START);
}

/* A failure of sandbox-exec looks like an exit of the program, and the receipt would claim what was
 * never enforced. So the same command runs `true` first. Returns null, or why that failed. */
static const char *try_profile(struct strings *words)
{
    int messages[2], status = -1;
    open_pipe(messages);
    strings_add(words, "/usr/bin/true");
    int child = (int)must(SYS0(fork), "start a process");
    if (child == 0)
        become_trial(words, messages[1]);
    words->count--;
    struct text cause = drain_pipe(messages);
    waitpid(child, &status, 0);
    char *end_of_line = strchr(cause.bytes, '\n');
    if (end_of_line)
        *end_of_line = '\0';
    return status == 0 ? NULL : *cause.bytes ? cause.bytes : "nothing runs under its profile";
}

/* macOS 27 is reported to reject a profile that denies with ENOTSUP, and only a policy that hides
 * something or has a pattern has such a rule. Returns as try_profile does. */
static const char *find_working_command(const struct plan *plan, struct strings *words)
{
    if (plan->order->hide.count > 0 || plan->order->path_patterns.count > 0) {
        *words = sandbox_command(plan, true);
        if (!try_profile(words))
            return NULL;
    }
    *words = sandbox_command(plan, false);
    return try_profile(words);
}

/* The commonest reason why sandbox-exec could not execute the program, found while it can still
 * be told from an exit. */
static void require_interpreter(const struct plan *plan)
{
    const char *name = read_program_header(plan->program.path).interpreter;
    if (name) /* here a # starts a comment, even in that line */
        name = substring(name, strcspn(name, "#"));
    if (name && *name == '/' && !os_can_execute(name, NULL))
        fail(FAIL_START, "cannot run '%s': its interpreter '%s' is missing", plan->program.path,
             name);
}

/* The system withholds the loader's variables from sandbox-exec, so env sets them after it. */
static void carry_loader_variables(struct strings *words, const struct plan *plan)
{
    size_t start = words->count;
    for (size_t i = 0; i < plan->environment.count; i++) {
        const char *variable = plan->environment.items[i];
        if (!after_prefix(variable, "DYLD_") && !after_prefix(variable, "LD_LIBRARY_PATH="))
            continue;
        if (strchr(plan->program.path, '='))
            fail(FAIL_START, "cannot pass %s to '%s', whose path has a '='",
                 substring(variable, name_length(variable)), plan->program.path);
        if (words->count == start)
            strings_add(words, "/usr/bin/env");
        strings_add(words, variable);
    }
}

struct strings wrap_in_seatbelt(struct plan *plan)
{
    struct strings words, program = program_words(plan);
    const char *cause = find_working_command(plan, &words);
    if (cause) {
        fail_on(do_without(plan, HAS_SEATBELT, cause, "run the launcher outside other sandboxes"));
        return program;
    }
    require_interpreter(plan);
    warn_of_lost_privilege(plan);
    point_tools_at_scratch(plan);
    carry_loader_variables(&words, plan);
    strings_add_all(&words, &program);
    return words;
}

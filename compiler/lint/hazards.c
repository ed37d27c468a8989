#include "compiler/lint/rules.h"
#include "compiler/policy/losses.h"
#include "compiler/policy/programs.h"

#include <string.h>

static void check_timeout(struct reading *reading)
{
    const struct value *timeout = &reading->policy->exec.timeout_ms;
    if (is_set(timeout) && str_equal(timeout->text, STR("0")))
        advise(reading, CODE_ZERO_TIMEOUT, timeout->place,
               "give the longest time that a run may take", "a timeout of 0 means none");
    else if (!is_set(timeout) && is_complete(reading) && !names_no_program(reading))
        advise(reading, CODE_NO_TIMEOUT, whole_policy(reading),
               "add `timeout_ms = MILLISECONDS` under [exec]",
               "there is no timeout, so the program may run for ever");
}

struct str plain_program_name(struct str program)
{
    for (size_t i = program.len; i > 0; i--)
        if (program.ptr[i - 1] == '/' || program.ptr[i - 1] == '\\') {
            program = str_skip(program, i);
            break;
        }
    static const char *const endings[] = {".exe", ".basic", ".tiny"}; /* Debian's vim has these */
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (str_ends_with(program, endings[i]))
            program.len -= strlen(endings[i]);
    while (program.len && strchr("0123456789.", program.ptr[program.len - 1]))
        program.len--;
    return program;
}

static bool is_interpreter(struct str program)
{
    static const char *const names[] = {
        "sh",    "bash",    "dash", "ash",        "zsh",  "ksh",       "fish",   "csh",
        "tcsh",  "python",  "pypy", "perl",       "ruby", "node",      "nodejs", "deno",
        "bun",   "php",     "lua",  "tclsh",      "awk",  "gawk",      "mawk",   "env",
        "xargs", "busybox", "pwsh", "powershell", "cmd",  "osascript", NULL};
    return str_is_listed(plain_program_name(program), names);
}

bool fixes_an_operand(const struct values *fixed)
{
    for (size_t i = 0; i < fixed->count; i++)
        if (!str_starts_with(fixed->items[i].text, "-"))
            return true;
    return false;
}

static void check_free_arguments(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    if (!policy->args.allow_extra.number || reading->took_command || !has_free_arguments(policy))
        return;
    advise(reading, CODE_ANY_ARGUMENT, policy->args.allow_extra.place,
           "say which arguments are meant, with `allow`, `match`, `under` or `form`",
           "the caller may pass any argument");
    /* Once a script is named, later arguments go to it and not to the interpreter. */
    if (policy->confined || !is_complete(reading) || fixes_an_operand(&policy->args.fixed) ||
        policy->args.form.count)
        return;
    struct values programs = policy_programs(reading->arena, policy);
    for (size_t i = 0; i < programs.count; i++)
        if (is_interpreter(programs.items[i].text))
            advise(reading, CODE_OPEN_INTERPRETER, programs.items[i].place,
                   "confine it with an [fs] section, or name its script with `fixed`",
                   "%s runs whatever its arguments say, and is not confined",
                   quoted(reading->arena, programs.items[i].text));
}

static void check_excuses(struct reading *reading)
{
    const struct values *without = &reading->policy->sandbox.without;
    for (size_t i = 0; i < without->count; i++)
        advise(reading, CODE_EXCUSED_GUARANTEE, without->items[i].place,
               "remove it, so that such a host refuses the launch",
               "if a host cannot enforce `%s`, then %s", without->items[i].text.ptr,
               describe_losses(reading->arena, 1U << without->items[i].number));
}

void check_hazards(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    check_timeout(reading);
    check_free_arguments(reading);
    check_escapes(reading);
    check_excuses(reading);
    if (is_set(&policy->receipt.log) && !is_set(&policy->name) && is_complete(reading))
        advise(reading, CODE_UNNAMED_LOG, policy->receipt.log.place,
               "add `name = ...` at the top of the file",
               "the policy has no name, so its records are labelled `unnamed`");
    if (policy->net.mode.number == NET_ALLOW)
        advise(reading, CODE_OPEN_NETWORK, policy->net.mode.place,
               "if TCP to a few hosts is enough, list each as `host` in place of this line",
               "the program may reach any address on the network");
    if (str_find(policy->exec.program.text, "/") && !policy->path.root.count &&
        !reading->took_command && is_complete(reading))
        advise(reading, CODE_UNROOTED_PROGRAM, policy->exec.program.place,
               "add `root = DIR` under [path]",
               "the program is a path, and nothing says where its links may lead");
}

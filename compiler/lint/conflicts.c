#include "compiler/lint/rules.h"

bool is_complete(const struct reading *reading)
{
    return !reading->is_partial && !reading->request->is_fragment;
}

struct place whole_policy(const struct reading *reading)
{
    return (struct place){.source = reading->main};
}

static void check_program(struct reading *reading)
{
    if (is_set(&reading->policy->exec.program) || !is_complete(reading))
        return;
    if (!names_no_program(reading))
        report(reading, CODE_NO_PROGRAM, whole_policy(reading),
               "add `program = NAME` under [exec], or lint a file that is only included with "
               "`--fragment`",
               "the policy names no program");
    else if (reading->request->needs_program)
        report(reading, CODE_NO_PROGRAM, whole_policy(reading),
               "to run one, give it after `--`; to build, add `--set exec.program=NAME`",
               "no program is named");
}

static void check_leftovers(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    const char *other = policy->confined                        ? "confinement"
                        : policy->exec.scratch.number           ? "`exec.scratch`"
                        : is_set(&policy->exec.lock)            ? "`exec.lock`"
                        : is_set(&policy->limits.processes)     ? "`limits.processes`"
                        : is_set(&policy->limits.total_memory)  ? "`limits.total_memory`"
                        : policy->sandbox.hide_processes.number ? "`sandbox.hide_processes`"
                        : policy->net.mode.number == NET_PORTS  ? "`net.mode = ports`"
                        : policy->net.mode.number == NET_HOSTS  ? "the relay of `net.host`"
                                                                : NULL;
    if (policy->exec.leftovers.number == LEFTOVERS_KEEP && other)
        report(reading, CODE_CONFLICT, policy->exec.leftovers.place,
               "remove this line, and have the program stay in the foreground",
               "`leftovers = keep` cannot go with %s, which ends with the launcher", other);
}

void check_conflicts(struct reading *reading)
{
    const struct policy *policy = reading->policy;
    check_program(reading);
    check_leftovers(reading);
    for (size_t i = 0; i < policy->env.set.count; i++)
        if (str_starts_with(policy->env.set.items[i].text, "POSTERN_RECEIPT="))
            report(reading, CODE_BAD_VALUE, policy->env.set.items[i].place,
                   "to say where the receipt goes, set `to` under [receipt]",
                   "`POSTERN_RECEIPT` never reaches the program, so it cannot be set");
    if (policy->args.template.count && !policy->args.form.count && is_complete(reading))
        report(reading, CODE_CONFLICT, policy->args.template.items->place,
               "add a `form` that says which arguments the caller gives, or use `fixed`",
               "`args.template` needs an `args.form`");
}

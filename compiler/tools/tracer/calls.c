/* Sorting calls by kind, and those that name neither a file nor a socket. */
#include "compiler/tools/tracer/calls.h"

#include "compiler/lower/seccomp.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* No filter judges readlink, but realpath looks for files with it. */
static void index_rows(const struct call_rule **by_number)
{
    static const struct call_rule link_at = {.use = USE_LOOK, .arguments = "dl"};
    by_number[SYS_readlinkat] = &link_at;
#ifdef SYS_readlink
    static const struct call_rule link = {.use = USE_LOOK, .arguments = "l"};
    by_number[SYS_readlink] = &link;
#endif
    for (const struct call_rule *row = call_rules; row < call_rules + call_rule_count; row++)
        if (row->numbers[NATIVE_NUMBERS] >= 0)
            by_number[row->numbers[NATIVE_NUMBERS]] = row;
}

const struct call_rule *row_of_call(uint64_t number)
{
    static const struct call_rule unjudged = {.rule = RULE_NONE, .use = USE_OTHER};
    static const struct call_rule *by_number[CALL_NUMBERS];
    if (!by_number[SYS_socket])
        index_rows(by_number);
    return number < CALL_NUMBERS && by_number[number] ? by_number[number] : &unjudged;
}

/* Not RULE_RING and RULE_OPAQUE: programs expect those to be missing, and use older calls. */
static bool is_always_refused(const struct call_rule *rule)
{
    return rule->rule == RULE_DENIED || rule->rule == RULE_ABSENT;
}

bool needs_permission(unsigned number)
{
    const struct call_rule *rule = row_of_call(number);
    return is_file_call(number, false) || is_socket_call(number) || is_always_refused(rule) ||
           rule->rule == RULE_NAMESPACES || is_accepting(number) || takes_power_of_root(number);
}

/* A process that the tracer may not signal either is out of reach whatever the policy. */
static bool could_be_signalled(pid_t process)
{
    return process <= 0 || kill(process, 0) == 0;
}

/* Returns words for a call on a process that confinement has put out of reach, or null. */
static const char *forbidden_reach(const struct tracee *tracee, const struct call_rule *rule,
                                   const struct traced_call *call, int error)
{
    if (rule->use != USE_KILL && rule->use != USE_PROCESS)
        return NULL;
    pid_t process = (pid_t)call->arguments[argument_index(rule->arguments, 'i')];
    if (error != EPERM && !(error == ESRCH && is_hidden_from_run(tracee, process)))
        return NULL;
    if (rule->rule == RULE_KILL || rule->rule == RULE_SIGNAL)
        return could_be_signalled(process) ? "a signal to a process outside the run" : NULL;
    return process ? "a change to another process" : NULL;
}

/* Returns words for a call that confinement forbids whatever the policy says, or null. */
static const char *forbidden_call(const struct tracee *tracee, const struct traced_call *call,
                                  int error)
{
    const struct call_rule *rule = row_of_call(call->number);
    if (is_always_refused(rule))
        return !error || error == (rule->rule == RULE_DENIED ? EPERM : ENOSYS) ? rule->call : NULL;
    if (rule->rule == RULE_NAMESPACES && call->arguments[0] & NAMESPACE_FLAGS)
        return !error || error == EPERM ? "a new namespace" : NULL;
    if (rule->rule == RULE_JOIN_GROUP && error == EPERM && getpgid((pid_t)call->arguments[1]) > 0)
        return "joining a process group outside the run";
    return forbidden_reach(tracee, rule, call, error);
}

bool begin_call(const struct tracee *tracee, struct traced_call *call)
{
    if (call->number >= CALL_NUMBERS)
        return false;
    unsigned number = (unsigned)call->number;
    enum rule rule = row_of_call(number)->rule;
    if (!is_file_call(number, true))
        return is_socket_call(number) || takes_power_of_root(number) ||
               (is_accepting(number) && tracee->observer->is_learning) ||
               (rule != RULE_NONE && rule != RULE_PATH && rule != RULE_HANDLER);
    begin_file_call(tracee, call);
    return true;
}

void report_call(const struct tracee *tracee, const struct traced_call *call, int error)
{
    unsigned number = (unsigned)call->number;
    const char *forbidden = error ? withheld_call(tracee, call, error) : used_power(tracee, call);
    if (is_accepting(number) && !error)
        report_acceptance(tracee, call);
    else if (!forbidden && is_file_call(number, true))
        report_file_call(tracee, call, error);
    else if (is_socket_call(number))
        report_socket_call(tracee, call, error);
    else if (forbidden || (forbidden = forbidden_call(tracee, call, error)))
        tell(tracee, (struct action){.kind = ACTION_CALL, .error = error, .call = forbidden});
}

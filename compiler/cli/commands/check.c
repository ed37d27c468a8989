#include "compiler/cli/host_report.h"
#include "compiler/cli/prepare.h"

#include <string.h>

#define QUESTION_FLAGS (TAKES(READ) | TAKES(WRITE) | TAKES(CONNECT))

static struct verdict answer(const struct invocation *invocation, const struct judge *judge,
                             struct given_flag question)
{
    struct verdict verdict;
    if (question.flag == FLAG_READ)
        return judge_read(judge, question.value);
    if (question.flag == FLAG_WRITE)
        return judge_write(judge, question.value);
    if (!judge_endpoint(judge, question.value, &verdict))
        usage_error(invocation->command,
                    "--connect takes one host and one port, as in example.org:443 or [::1]:8080, "
                    "not '%s'",
                    terminal_safe(judge->arena, str_from(question.value)));
    return verdict;
}

static void append_verdict(struct buffer *out, struct given_flag question,
                           const struct verdict *verdict)
{
    const char *asked = terminal_safe(out->arena, str_from(question.value));
    buffer_printf(out, "%s: %s ", verdict->could ? "yes" : "no", flag_rows[question.flag].name);
    if (strcmp(asked, verdict->subject) != 0)
        buffer_printf(out, "%s -> ", asked);
    buffer_printf(out, "%s: %s\n", verdict->subject, verdict->reason);
    if (verdict->remedy)
        buffer_printf(out, "  to allow it: %s\n", verdict->remedy);
}

static int answer_questions(const struct invocation *invocation)
{
    static struct arena arena;
    struct buffer out = {.arena = &arena};
    struct prepared prepared;
    struct judge judge;
    int status = prepare_judge(&arena, invocation, chosen_target(invocation), &prepared, &judge);
    if (status != STATUS_OK)
        return status;
    judge.is_about_run = true;
    rehearse_judged_launch(&judge);
    for (size_t i = 0; i < invocation->flag_count; i++) {
        if (!(FLAG_BIT(invocation->flags[i].flag) & QUESTION_FLAGS))
            continue;
        struct verdict verdict = answer(invocation, &judge, invocation->flags[i]);
        append_verdict(&out, invocation->flags[i], &verdict);
        status = verdict.could ? status : FAIL_ARGUMENT;
    }
    buffer_flush(&out, stdout);
    return status;
}

static int run(const struct invocation *invocation)
{
    if (invocation->value[FLAG_READ] || invocation->value[FLAG_WRITE] ||
        invocation->value[FLAG_CONNECT])
        return answer_questions(invocation);
    if (invocation->flag_count || invocation->operand_count)
        return launch_invocation(invocation, true);
    return report_host();
}

const struct command check_command = {
    .name = "check",
    .usage = "--policy POLICY [-- ARG...]\n"
             "--policy POLICY --read PATH --write PATH --connect HOST:PORT\n",
    .summary = "Print what a run would or could do, or what this host can enforce.",
    .details = "With a policy, does all that `run` does short of starting the program or writing\n"
               "anything, and exits as `run` would. With --read, --write or --connect, prints\n"
               "for each whether a run from here could, and the line that decides; it exits 0\n"
               "if all could be done, and 4 if not. With no policy, lists the guarantees that\n"
               "this host can give, by what means, and how to get the missing ones.",
    .flags = TAKES(POLICY) | TAKES(RECEIPT) | QUESTION_FLAGS | POLICY_FLAGS,
    .max_operands = ANY_NUMBER,
    .launches = true,
    .run = run,
};

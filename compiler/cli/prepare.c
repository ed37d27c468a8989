#include "compiler/cli/prepare.h"

#include "compiler/base/platform.h"
#include "compiler/cli/complain.h"
#include "compiler/lower/lower.h"
#include "compiler/lower/shell_call.h"
#include "compiler/tools/records/lock.h"
#include "compiler/tools/records/lock_file.h"
#include "compiler/tools/trial/trial.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef environ
extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it */
#endif

char **own_variables(void)
{
    return environ;
}

static const struct {
    enum flag flag;
    enum overlay_kind kind;
} overlay_flags[] = {
    {FLAG_SET, OVERLAY_SET},
    {FLAG_ADD, OVERLAY_ADD},
    {FLAG_PYTHON, OVERLAY_PYTHON},
    {FLAG_PYTHON_VENV, OVERLAY_PYTHON_VENV},
    {FLAG_RUBY, OVERLAY_RUBY},
    {FLAG_ALLOW_HOST, OVERLAY_ALLOW_HOST},
    {FLAG_ALLOW_NETWORK, OVERLAY_ALLOW_NETWORK},
    {FLAG_NO_NETWORK, OVERLAY_NO_NETWORK},
    {FLAG_WITHOUT, OVERLAY_WITHOUT},
};

struct policy_request request_from(struct arena *arena, const struct invocation *invocation,
                                   const char *path)
{
    struct policy_request request = {.path = path};
    for (size_t index = 0; index < invocation->flag_count; index++) {
        struct given_flag given = invocation->flags[index];
        const char *value = flag_rows[given.flag].value ? given.value : NULL;
        for (size_t row = 0; row < COUNT_OF(overlay_flags); row++)
            if (overlay_flags[row].flag == given.flag)
                ARRAY_PUSH(arena, &request.overlays,
                           (struct overlay){overlay_flags[row].kind, value});
        if (given.flag == FLAG_PROTECT)
            ARRAY_PUSH(arena, &request.overlays,
                       (struct overlay){OVERLAY_PROTECT, arena_printf(arena, "-%s", value)});
    }
    return request;
}

const struct target *chosen_target(const struct invocation *invocation)
{
    const char *name = invocation->value[FLAG_TARGET];
    const struct target *target = name ? find_target(name) : host_target();
    if (!target)
        usage_error(invocation->command, "no launcher runs on this machine; give --target");
    return target;
}

static int judge(const struct invocation *invocation, const struct loaded_policy *loaded)
{
    if (loaded->status == LOAD_UNREADABLE)
        return STATUS_UNREADABLE;
    if (loaded->status == LOAD_INVALID)
        return STATUS_INVALID;
    if (invocation->value[FLAG_STRICT] && loaded->diagnostics.totals[SEVERITY_WARNING])
        return complain(STATUS_INVALID, "%s has warnings, and --strict was given", loaded->name);
    return STATUS_OK;
}

int prepare_order(struct arena *arena, const struct invocation *invocation,
                  const struct policy_request *request, const struct target *target,
                  struct prepared *prepared)
{
    struct loaded_policy *loaded = load_policy(arena, request);
    *prepared = (struct prepared){.loaded = loaded};
    print_problems(arena, loaded, stderr);
    int status = judge(invocation, loaded);
    if (status != STATUS_OK)
        return status;

    const char *pin = NULL;
    const char *stale = check_lock(arena, request, loaded, invocation->value[FLAG_LOCKED] != NULL,
                                   target->name, &prepared->lock_path, &pin);
    if (stale)
        return complain(STATUS_INVALID, "%s", stale);
    const char *refusal = lower_policy(arena, &loaded->policy, target, &prepared->order);
    if (refusal)
        return complain(STATUS_TARGET, "%s: %s", loaded->name, refusal);
    if (pin)
        pin_order(&prepared->order, pin);
    return STATUS_OK;
}

static void name_own_files(struct arena *arena, const char *policy, const struct sources *sources,
                           struct call *call)
{
    const char *executable = own_executable(arena);
    bool has_file = policy && strcmp(policy, "-") != 0;
    if (executable)
        strings_add(&call->sources, executable);
    for (size_t index = policy && !has_file; index < sources->count; index++)
        if (sources->items[index]->kind == SOURCE_FILE)
            strings_add(&call->sources, sources->items[index]->name);
    if (has_file)
        strings_add(&call->policy_locks, lock_beside(arena, policy));
}

static int prepare_call(struct arena *arena, const struct invocation *invocation,
                        const struct target *target, struct omission *omission,
                        struct prepared *prepared, struct call *call)
{
    struct policy_request request = request_from(arena, invocation, invocation->value[FLAG_POLICY]);
    if (!request.path && !invocation->operand_count && !invocation->value[FLAG_SET])
        usage_error(invocation->command, "give --policy FILE, or a command after --");
    request.command = invocation->operands[0];
    request.arguments = request.command ? invocation->operands + 1 : NULL;
    request.omission = omission;
    request.needs_program = request.errors_only = true;
    int status = prepare_order(arena, invocation, &request, target, prepared);
    if (status == STATUS_TARGET && prepared->order.refusal_code)
        return (int)prepared->order.refusal_code;
    if (status != STATUS_OK)
        return status == STATUS_UNREADABLE ? STATUS_INVALID : status;

    size_t taken = prepared->loaded->took_command;
    *call = (struct call){
        .arguments = invocation->operands + taken,
        .argument_count = invocation->operand_count - taken,
        .environment = environ,
        .receipt = invocation->value[FLAG_RECEIPT],
    };
    if (invocation->value[FLAG_SHELL] &&
        (call->argument_count != 1 || !call_shell(&prepared->order, call->arguments[0], call)))
        usage_error(invocation->command,
                    "--shell needs one command, and a policy whose program is a shell");
    if (prepared->order.confined)
        name_own_files(arena, request.path, &prepared->loaded->sources, call);
    return STATUS_OK;
}

int prepare_launch(struct arena *arena, const struct invocation *invocation,
                   struct prepared *prepared, struct call *call)
{
    return prepare_call(arena, invocation, chosen_target(invocation), NULL, prepared, call);
}

int prepare_question(struct arena *arena, const struct invocation *invocation,
                     const struct target *target, struct omission *omission,
                     struct prepared *prepared, struct call *call)
{
    struct invocation asked = *invocation;
    if (!invocation->operand_count && invocation->value[FLAG_POLICY]) {
        asked.operands = ARENA_NEW(arena, char *, 2);
        asked.operands[asked.operand_count++] = str_copy(arena, str_from(trial_program));
    }
    int status = prepare_call(arena, &asked, target, omission, prepared, call);
    if (!invocation->operand_count) {
        call->arguments = invocation->operands;
        call->argument_count = 0;
    }
    return status;
}

int prepare_judge(struct arena *arena, const struct invocation *invocation,
                  const struct target *target, struct prepared *prepared, struct judge *judge)
{
    struct call *call = ARENA_NEW(arena, struct call, 1);
    int status = prepare_question(arena, invocation, target, NULL, prepared, call);
    if (status == STATUS_OK)
        begin_judging(judge, arena, &prepared->loaded->policy, &prepared->order, call);
    return status;
}

/* Returns the directory that was left, unless that is the root itself. */
static const char *leave_for_root(const struct invocation *invocation)
{
    const char *root = invocation->value[FLAG_ROOT], *start = os_current_directory();
    if (os_is_windows)
        usage_error(invocation->command, "there is no --root on Windows");
    if (!start)
        exit(complain(FAIL_START, "the current directory is gone"));
    if (chdir(root) != 0)
        exit(complain(FAIL_START, "cannot enter '%s': %s", root, strerror(errno)));
    return same_file(start, ".") ? NULL : start;
}

static bool is_path_word(const struct word *word)
{
    return word->kind != WORD_PATTERN && word->kind != WORD_REST;
}

static bool admits_paths(const struct order *order)
{
    return order->under.count || has_word(&order->forms, is_path_word) ||
           has_word(&order->options, is_path_word);
}

/* A missing path can be kept read-only only by the file broker. On a host with no means for that,
 * it counts as one of the policy's own files instead, so that whatever the run puts there is moved.
 */
static int prepare_protected(struct arena *arena, const struct invocation *invocation,
                             struct prepared *prepared, struct call *call)
{
    struct invocation lesser = *invocation;
    struct strings missing = {0};
    lesser.flags = ARENA_NEW(arena, struct given_flag, invocation->flag_count);
    lesser.flag_count = 0;
    for (size_t i = 0; i < invocation->flag_count; i++) {
        struct given_flag given = invocation->flags[i];
        if (given.flag == FLAG_PROTECT && is_missing_file(given.value))
            strings_add(&missing, given.value);
        else
            lesser.flags[lesser.flag_count++] = given;
    }
    int status = prepare_launch(arena, invocation, prepared, call);
    if (status != STATUS_OK || !missing.count ||
        !(try_order(&prepared->order, call, 0).choice.lacking & GUARANTEE_CARVE_OUTS))
        return status;
    status = prepare_launch(arena, &lesser, prepared, call);
    strings_add_all(&call->policy_locks, &missing);
    return status;
}

int launch_invocation(const struct invocation *invocation, bool check)
{
    static struct arena arena;
    struct prepared prepared;
    struct call call;
    const char *start = invocation->value[FLAG_ROOT] ? leave_for_root(invocation) : NULL;
    int status = prepare_protected(&arena, invocation, &prepared, &call);
    if (status != STATUS_OK)
        return status;
    if (start && admits_paths(&prepared.order))
        return complain(
            FAIL_ARGUMENT,
            "the policy judges arguments as paths from --root, so the program must start there too");
    call.start = start;
    call.is_from_run = !invocation->value[FLAG_ROOT]; /* `why` has no such flag */
    hand_over_streams();
    launch_program(&prepared.order, &call, check ? print_plan : NULL);
}

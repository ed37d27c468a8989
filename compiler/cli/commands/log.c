#include "compiler/base/platform.h"
#include "compiler/cli/command.h"
#include "compiler/cli/complain.h"
#include "compiler/lint/load.h"
#include "compiler/tools/records/hash_text.h"
#include "compiler/tools/records/log_show.h"
#include "compiler/tools/records/log_verify.h"
#include "compiler/tools/records/moment.h"
#include "runtime/record/rotation.h"

#include <errno.h>
#include <string.h>
#include <time.h>

#define VERIFY_FLAGS TAKES(HEAD)
#define SHOW_FLAGS \
    (TAKES(JSON) | TAKES(OUTCOME) | TAKES(NAME) | TAKES(POLICY) | TAKES(SINCE) | TAKES(UNTIL))

static int status_of(struct log_history history)
{
    return history.unreadable ? STATUS_UNREADABLE : history.broken ? STATUS_INVALID : STATUS_OK;
}

static void admit_flags(const struct invocation *invocation, uint64_t flags)
{
    uint64_t seen = 0;
    for (size_t i = 0; i < invocation->flag_count; i++) {
        enum flag flag = invocation->flags[i].flag;
        if (!(flags & FLAG_BIT(flag)))
            usage_error(invocation->command, "log %s has no flag --%s", invocation->operands[0],
                        flag_rows[flag].name);
        if (seen & FLAG_BIT(flag))
            usage_error(invocation->command, "give --%s only once", flag_rows[flag].name);
        seen |= FLAG_BIT(flag);
    }
}

static int verify(struct arena *arena, const struct invocation *invocation)
{
    admit_flags(invocation, VERIFY_FLAGS);
    const char *given = invocation->value[FLAG_HEAD];
    const char *head = given ? hash_from(arena, str_trim(str_from(given))) : NULL;
    if (given && !head)
        usage_error(invocation->command, "--head takes 64 hex digits, not '%s'", given);
    return status_of(
        verify_log(arena, invocation->operands + 1, invocation->operand_count - 1, head));
}

static int64_t moment_of(const struct invocation *invocation, enum flag flag, int64_t moment)
{
    struct str text = str_from(invocation->value[flag]);
    if (text.ptr && !read_moment(text, &moment) &&
        !read_age(text, (int64_t)time(NULL) * 1000, &moment))
        usage_error(invocation->command,
                    "--%s takes a time such as 2030-01-31 or 2030-01-31T08:00Z, or an age such as "
                    "30m, 12h or 7d, not '%s'",
                    flag_rows[flag].name, text.ptr);
    return moment;
}

/* --policy means the name that its file gives; if there is no such file, it is the name. */
static const char *name_to_show(struct arena *arena, const struct invocation *invocation)
{
    const char *policy = invocation->value[FLAG_POLICY];
    if (policy && invocation->value[FLAG_NAME])
        usage_error(invocation->command, "give --name or --policy, not both");
    if (!policy || is_missing_file(policy) || is_marked_executable(policy))
        return policy ? policy : invocation->value[FLAG_NAME];
    struct policy_request request = {.path = policy, .is_fragment = true, .errors_only = true};
    const struct loaded_policy *loaded = load_policy(arena, &request);
    if (loaded->status == LOAD_UNREADABLE)
        usage_error(invocation->command, "cannot read '%s': %s; --name takes a name", policy,
                    strerror(loaded->read_error));
    if (loaded->status != LOAD_OK)
        usage_error(invocation->command, "'%s' is not a valid policy; --name takes a name", policy);
    return loaded->policy.name.text.ptr;
}

static int show(struct arena *arena, const struct invocation *invocation)
{
    admit_flags(invocation, SHOW_FLAGS);
    struct log_query query = {.outcome = invocation->value[FLAG_OUTCOME],
                              .name = name_to_show(arena, invocation),
                              .since = moment_of(invocation, FLAG_SINCE, INT64_MIN),
                              .until = moment_of(invocation, FLAG_UNTIL, INT64_MAX),
                              .as_json = invocation->value[FLAG_JSON] != NULL};
    return status_of(
        show_log(arena, invocation->operands + 1, invocation->operand_count - 1, &query));
}

static int rotate(struct arena *arena, const struct invocation *invocation)
{
    admit_flags(invocation, 0);
    if (invocation->operand_count > 2)
        usage_error(invocation->command, "log rotate takes one file");
    const char *path = resolve_path(arena, invocation->operands[1]);
    struct rotation rotation;
    const char *cause = path ? rotate_log(path, &rotation, NULL) : strerror(errno);
    if (!path || cause)
        return complain(path ? STATUS_OUTPUT : STATUS_UNREADABLE, "cannot rotate '%s': %s",
                        invocation->operands[1], cause);
    printf("%s", describe_rotation(invocation->operands[1], &rotation));
    return STATUS_OK;
}

static int run(const struct invocation *invocation)
{
    struct arena arena = {0};
    const char *action = invocation->operands[0];
    int status = strcmp(action, "verify") == 0 ? verify(&arena, invocation)
                 : strcmp(action, "show") == 0 ? show(&arena, invocation)
                                               : rotate(&arena, invocation);
    arena_free(&arena);
    return status;
}

const struct command log_command = {
    .name = "log",
    .usage = "verify [--head HASH] FILE...\n"
             "show [--json] [FILTER...] FILE...\n"
             "rotate FILE",
    .summary = "Check, list or rotate an audit log.",
    .details = "verify checks the hash chain and prints its head. Keep a head elsewhere: only\n"
               "--head shows an edited last line, a cut tail or a rewritten log.\n"
               "show lists the runs, as a table or as JSON Lines. A TIME is a date or time in\n"
               "UTC (2030-01-31, 2030-01-31T08:00) or an age (30m, 12h, 7d).\n"
               "rotate moves the log aside and starts a file that is chained to it; launchers\n"
               "may go on running. Give verify and show all of the files, in any order.",
    .flags = VERIFY_FLAGS | SHOW_FLAGS,
    .min_operands = 2,
    .max_operands = ANY_NUMBER,
    .subcommands = "verify show rotate",
    .run = run,
};

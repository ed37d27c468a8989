#include "compiler/base/platform.h"
#include "compiler/cli/complain.h"
#include "compiler/cli/prepare.h"
#include "compiler/tools/hook/hearing.h"
#include "runtime/record/json.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The one status that every harness takes for a refusal. */
enum { STATUS_BLOCK = 2 };

/* No harness waits less than a minute by default. */
enum { LONGEST_SECONDS = 20 };

/* The flags that the hook hands on, to itself in the settings and to `run` in a command. */
#define RUN_FLAGS (TAKES(POLICY) | TAKES(ROOT) | POLICY_FLAGS)
#define HOOK_FLAGS (RUN_FLAGS | TAKES(HARNESS) | TAKES(PASS_TOOL))

static void add_flag(struct arena *arena, struct invocation *invocation, enum flag flag,
                     const char *value)
{
    struct given_flag *flags = ARENA_NEW(arena, struct given_flag, invocation->flag_count + 1);
    memcpy(flags, invocation->flags, invocation->flag_count * sizeof *flags);
    flags[invocation->flag_count++] = (struct given_flag){flag, value};
    invocation->flags = flags;
    invocation->value[flag] = value;
}

/* Gives a flag a value, in place of any that it has. */
static void give_flag(struct arena *arena, struct invocation *invocation, enum flag flag,
                      const char *value)
{
    if (!invocation->value[flag])
        add_flag(arena, invocation, flag, value);
    for (size_t i = 0; i < invocation->flag_count; i++)
        if (invocation->flags[i].flag == flag)
            invocation->flags[i].value = invocation->value[flag] = value;
}

/* Links stay in it, so that a run keeps them from being replaced too. */
static const char *absolute(const char *directory, const char *path)
{
    if (!path_is_absolute(path) && !directory && !(directory = os_current_directory()))
        exit(complain(STATUS_BLOCK, "'%s' is relative, and the current directory is gone", path));
    return path_normal(path_is_absolute(path) ? path : path_join(directory, path), STEPS_KEPT);
}

static struct strs command_words(struct arena *arena, const char *executable, const char *name,
                                 const struct invocation *invocation, uint64_t flags)
{
    struct strs words = {0};
    ARRAY_PUSH(arena, &words, str_from(executable));
    ARRAY_PUSH(arena, &words, str_from(name));
    for (size_t i = 0; i < invocation->flag_count; i++) {
        struct given_flag given = invocation->flags[i];
        if (!(flags & FLAG_BIT(given.flag)))
            continue;
        ARRAY_PUSH(arena, &words, str_from(formatted("--%s", flag_rows[given.flag].name)));
        if (flag_rows[given.flag].value)
            ARRAY_PUSH(arena, &words, str_from(given.value));
    }
    for (size_t i = 0; i < words.count; i++)
        if (!is_utf8(words.items[i].ptr))
            exit(complain(STATUS_BLOCK, "JSON cannot hold '%s', which is not UTF-8",
                          words.items[i].ptr));
    return words;
}

static const struct harness *harness_named(const struct invocation *invocation, enum flag flag)
{
    const char *name = invocation->value[flag];
    return name ? find_harness(name) : NULL;
}

static int print_settings(struct arena *arena, struct invocation *invocation)
{
    const struct harness *harness = harness_named(invocation, FLAG_PRINT);
    const char *policy = invocation->value[FLAG_POLICY], *root = invocation->value[FLAG_ROOT];
    struct prepared prepared;
    struct call call;
    if (policy && prepare_launch(arena, invocation, &prepared, &call) != STATUS_OK)
        return STATUS_BLOCK;
    /* A receipt on standard error would go to the model, with the output of every command. */
    bool is_noisy =
        policy && prepared.order.receipt_to <= RECEIPT_FAILURE && !invocation->value[FLAG_LOCKED];
    const char *directory = user_settings_directory(arena, harness);
    if (!policy) {
        policy = formatted("%s/postern.policy", directory ? directory : "/etc");
        complain(STATUS_OK, "with no --policy, these settings name %s", policy);
    }
    give_flag(arena, invocation, FLAG_POLICY, absolute(NULL, policy));
    if (root)
        give_flag(arena, invocation, FLAG_ROOT, absolute(NULL, root));
    if (is_noisy)
        add_flag(arena, invocation, FLAG_SET, "receipt.to=none");
    give_flag(arena, invocation, FLAG_HARNESS, harness->name);
    struct strs words =
        command_words(arena, absolute(NULL, own_executable(arena)), "hook", invocation, HOOK_FLAGS);
    struct buffer out = {.arena = arena};
    append_settings(&out, harness, &words);
    buffer_flush(&out, stdout);
    return STATUS_OK;
}

/* Returns where the session began, if the event's `cwd` may be the agent's choice. In Claude Code
 * that follows `cd`, as the hook's own directory does. In Codex it is the command's `workdir`. */
static const char *project_directory(const struct event *event)
{
    if (event->harness->kind == CODEX)
        return absolute(NULL, ".");
    const char *named = event->harness->kind == CLAUDE ? getenv("CLAUDE_PROJECT_DIR") : NULL;
    return named && path_is_absolute(named) ? named : NULL;
}

static bool enter_root(struct hearing *hearing, struct invocation *invocation)
{
    const char *project = project_directory(hearing->event), *given = invocation->value[FLAG_ROOT];
    const char *start = project ? project : hearing->event->cwd;
    const char *root = given ? absolute(project, given) : start;
    give_flag(hearing->arena, invocation, FLAG_POLICY,
              absolute(project, invocation->value[FLAG_POLICY]));
    if (chdir(root) != 0 || !(hearing->root = os_current_directory()))
        return complain(false, "cannot enter '%s': %s", root, strerror(errno));
    hearing->project = given ? real_path(start) : hearing->root;
    if (!hearing->project)
        return complain(false, "cannot find the project '%s'", start);
    hearing->root_is_fixed = project != NULL;
    give_flag(hearing->arena, invocation, FLAG_ROOT, hearing->root);
    return true;
}

/* Falls back on the whole policy where the omission may matter, as it does to a log's digest. */
static bool hear_policy(struct hearing *hearing, const struct invocation *invocation,
                        struct omission *omission)
{
    struct prepared *prepared = ARENA_NEW(hearing->arena, struct prepared, 1);
    struct call *call = ARENA_NEW(hearing->arena, struct call, 1);
    if (prepare_question(hearing->arena, invocation, judging_target(), omission, prepared, call) !=
        STATUS_OK)
        return false;
    if (omission && prepared->order.log)
        return hear_policy(hearing, invocation, NULL);
    hearing->program = prepared->loaded->took_command ? prepared->order.program : NULL;
    const struct error *error = hear(hearing, &prepared->loaded->policy, &prepared->order, call);
    if (omission && (error || may_differ_in_full(hearing, omission)))
        return hear_policy(hearing, invocation, NULL);
    return !error || complain(false, "%s", error->reason);
}

static bool decide(struct hearing *hearing, struct invocation *invocation)
{
    struct arena *arena = hearing->arena;
    struct omission omission = omission_for(hearing->event);
    const char *executable = absolute(NULL, own_executable(arena));
    if (!enter_root(hearing, invocation))
        return false;
    hearing->run_words = command_words(arena, executable, "run", invocation, RUN_FLAGS);
    for (size_t i = 0; i < invocation->flag_count; i++)
        if (invocation->flags[i].flag == FLAG_PASS_TOOL)
            ARRAY_PUSH(arena, &hearing->passed_tools, str_from(invocation->flags[i].value));
    if (!hear_policy(hearing, invocation, &omission))
        return false;
    if (hearing->exposed.count && invocation->value[FLAG_LOCKED])
        return complain(false,
                        "the agent could change '%s', and so turn the hook off; with --locked, "
                        "the policy needs `preset = workspace` or a read_only line for that",
                        hearing->exposed.items[0].ptr);
    return true;
}

static int answer(struct arena *arena, struct invocation *invocation)
{
    struct str text;
    struct event event;
    int error = read_file(arena, NULL, EVENT_SIZE_LIMIT, &text);
    if (error)
        return complain(STATUS_BLOCK, "cannot read the event: %s", strerror(error));
    const char *fault = read_event(arena, text, harness_named(invocation, FLAG_HARNESS), &event);
    if (fault)
        return complain(STATUS_BLOCK, "the event %s", fault);
    struct hearing hearing = {.arena = arena, .event = &event};
    if (!decide(&hearing, invocation))
        return STATUS_BLOCK;
    const struct plan *plan = &hearing.judge->plan;
    if ((fault = log_ruling(&hearing)))
        complain(STATUS_BLOCK, "cannot write the log '%s': %s", plan->records.log, fault);
    if (fault && !plan->order->records_optional)
        return STATUS_BLOCK;
    struct buffer out = {.arena = arena};
    append_answer(&out, &hearing);
    buffer_flush(&out, stdout);
    return STATUS_OK;
}

static void give_up(int number)
{
    static const char message[] = "postern: the hook crashed, or ran out of time\n";
    (void)number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(STATUS_BLOCK);
}

/* A harness goes on after a hook that dies, or that is late. */
static void catch_endings(void)
{
    static const int endings[] = {SIGALRM, SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        (void)signal(endings[i], give_up);
    alarm(LONGEST_SECONDS);
    /* The write fails instead, and that is reported. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}

static int run(const struct invocation *given)
{
    static struct arena arena;
    struct invocation invocation = *given;
    catch_endings();
    if (fcntl(STDOUT_FILENO, F_GETFD) < 0)
        return complain(STATUS_BLOCK, "standard output is closed");
    if (invocation.value[FLAG_PRINT])
        return print_settings(&arena, &invocation);
    if (!invocation.value[FLAG_POLICY])
        usage_error(invocation.command, "give --policy FILE, or --print HARNESS");
    return answer(&arena, &invocation);
}

const struct command hook_command = {
    .name = "hook",
    .usage = "--policy POLICY [--pass-tool NAME]...\n"
             "--print HARNESS --policy POLICY [--pass-tool NAME]...",
    .summary = "Judge a coding agent's tool call by a policy.",
    .details = "Reads the event that Claude Code, Codex or Gemini CLI sends before it uses a\n"
               "tool. A shell command is rewritten to run under the policy, whose program must\n"
               "be a shell. A file, search or fetch tool is denied unless a run could do the\n"
               "same, and so is a tool that it does not know. It approves nothing. Any error\n"
               "exits 2, which blocks the tool. --print prints the settings that install it.",
    .flags = HOOK_FLAGS | TAKES(PRINT),
    .only_failure = STATUS_BLOCK,
    .run = run,
};

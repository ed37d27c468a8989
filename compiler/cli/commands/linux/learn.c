#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/cli/command.h"
#include "compiler/cli/complain.h"
#include "compiler/cli/linux/policy_output.h"
#include "compiler/tools/learn/draft.h"
#include "compiler/tools/tracer/tracer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void start_command(void *context)
{
    const struct draft *draft = context;
    setenv("TMPDIR", draft->notes->scratch, 1);
    lend_empty_caches(draft->arena, draft->notes->scratch);
    execv(draft->program, draft->command);
    _exit(complain(STATUS_OUTPUT, "cannot run '%s': %s", draft->command[0],
                   errno == ENOENT    ? "its interpreter is missing"
                   : errno == ENOEXEC ? "it is no executable, and has no #! line"
                                      : strerror(errno)));
}

/* With a TMPDIR of its own, as under a launcher, whatever the command still puts in /tmp is known
 * to need /tmp. */
static const char *make_scratch(struct arena *arena)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || parent[0] != '/')
        parent = "/tmp";
    char *path = arena_printf(arena, "%s/postern-XXXXXX", parent);
    if (mkdtemp(path))
        return resolve_path(arena, path);
    complain(0, "cannot make a directory in '%s': %s", parent, strerror(errno));
    return NULL;
}

static int watch_command(struct draft *draft, struct traced_run *run)
{
    struct notes *notes = ARENA_NEW(draft->arena, struct notes, 1);
    struct tracing tracing = {
        start_command, draft, {.see = take_note, .context = notes, .is_learning = true}, false};
    notes->arena = notes->destinations.lookups.arena = draft->arena;
    draft->notes = notes;
    if (!(notes->scratch = make_scratch(draft->arena)))
        return STATUS_OUTPUT;
    complain(0, "running %s UNCONFINED, with all your rights, to see what it needs",
             draft->command[0]);
    bool was_traced = trace_run(&tracing, run);
    finish_notes(notes);
    remove_lent_caches(draft->arena, notes->scratch);
    if (rmdir(notes->scratch) != 0 && errno != ENOENT)
        complain(0, "the command left temporary files in %s", notes->scratch);
    draft->duration_ms = run->duration_ms;
    return !was_traced ? STATUS_TARGET : run->has_started ? STATUS_OK : STATUS_OUTPUT;
}

static void report_run(const struct draft *draft, const struct traced_run *run)
{
    report_blind_spots(run);
    if (run->left_processes)
        complain(0, "killed the processes that outlived the command, as its launcher will");
    if (run->status)
        complain(
            0, "the command ended with status %d, so the policy covers only what it did until then",
            run->status);
    for (size_t i = 0; i < draft->cautions.count; i++)
        complain(0, "note: %s", draft->cautions.items[i].ptr);
}

static const char *find_command_file(struct arena *arena, const char *start, const char *name)
{
    if (!strchr(name, '/'))
        return find_on_path(arena, name);
    return access(name, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR)
               ? file_join(arena, start, name + (strncmp(name, "./", 2) ? 0 : 2))
               : NULL;
}

static int run(const struct invocation *invocation)
{
    static struct arena arena;
    char *const *command = invocation->operands;
    const char *start = resolve_path(&arena, "."), *path = invocation->value[FLAG_OUTPUT];
    if (!start)
        return complain(STATUS_UNREADABLE, "cannot name the current directory: %s",
                        strerror(errno));
    struct draft draft = {.arena = &arena,
                          .command = command,
                          .program = find_command_file(&arena, start, command[0])};
    if (!draft.program)
        return complain(STATUS_UNREADABLE, "program '%s' not found%s", command[0],
                        strchr(command[0], '/') ? "" : " on PATH");
    draft.layout = survey_host(&arena, start, command + 1);
    draft.secrets = gather_secrets(&arena, command + 1);
    draft.name = name_command(&arena, command, &draft.secrets);

    struct output output;
    struct traced_run traced;
    int status = prepare_output(&arena, path ? path : arena_printf(&arena, "%s.policy", draft.name),
                                &output);
    if (status != STATUS_OK || (status = watch_command(&draft, &traced)) != STATUS_OK)
        return status;
    struct str policy = compose_policy(&draft);
    report_run(&draft, &traced);
    if ((status = deliver_output(&output, policy)) != STATUS_OK)
        return status;
    if (output.path)
        complain(0, "wrote %s (%zu settings); read it, then: postern build %s", output.path,
                 draft.settings, output.path);
    return traced.status;
}

const struct command learn_command = {
    .name = "learn",
    .usage = "[-o FILE] -- COMMAND [ARG...]",
    .summary = "Run a command, and write the smallest sensible policy that lets it run.",
    .details = "The command runs unconfined, so learn only from one that you trust. The policy\n"
               "is named after it, such as git-status.policy; `-o -` prints it. No file is\n"
               "overwritten. The exit status is the command's.",
    .flags = TAKES(OUTPUT),
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .launches = true,
    .run = run,
};

#include "compiler/base/color.h"
#include "compiler/cli/command.h"
#include "compiler/cli/complain.h"
#include "compiler/cli/policy_files.h"
#include "compiler/lint/formats.h"
#include "runtime/base/memory.h"

#include <string.h>

enum { FLUSH_AT = 8192 };

struct linting {
    const struct format *format;
    struct lint_report report;
    struct arena lasting, per_policy;
    struct policy_files files;
    bool is_strict, is_fragment;
    int status;
};

static const struct loaded_policy *load_file(struct linting *linting, struct policy_file file)
{
    struct policy_request request = {.path = file.path, .is_fragment = linting->is_fragment};
    const struct loaded_policy *loaded = load_policy(&linting->per_policy, &request);
    if (request.is_fragment || is_set(&loaded->policy.exec.program) ||
        !is_fragment(&linting->files, file))
        return loaded;
    request.is_fragment = true;
    return load_policy(&linting->per_policy, &request);
}

/* Returns an exit status. */
static int load_and_report(struct linting *linting, struct policy_file file)
{
    const struct loaded_policy *loaded = load_file(linting, file);
    if (loaded->status == LOAD_UNREADABLE) {
        buffer_flush(&linting->report.out, stdout);
        fflush(stdout);
        return report_read(file.path, loaded->read_error);
    }
    linting->format->add(&linting->report, loaded);
    if (linting->report.out.length >= FLUSH_AT)
        buffer_flush(&linting->report.out, stdout);
    bool has_failed = loaded->status == LOAD_INVALID ||
                      (linting->is_strict && loaded->diagnostics.totals[SEVERITY_WARNING]);
    return has_failed ? STATUS_INVALID : STATUS_OK;
}

/* No memory outlasts the policy. */
static void lint_file(struct linting *linting, struct policy_file file)
{
    struct memory_mark mark = mark_memory();
    linting->status = worse_status(linting->status, load_and_report(linting, file));
    release_memory(mark);
    arena_reset(&linting->per_policy);
}

static const struct format *chosen_format(const struct invocation *invocation)
{
    static const struct format *const formats[] = {&text_lint_format, &json_lint_format,
                                                   &sarif_lint_format, &github_lint_format};
    const char *name = invocation->value[FLAG_FORMAT];
    if (invocation->value[FLAG_JSON] && name && strcmp(name, "json") != 0)
        usage_error(invocation->command, "--json and --format %s disagree", name);
    for (size_t i = 0; name && i < COUNT_OF(formats); i++)
        if (str_is_any_case(str_from(name), formats[i]->name))
            return formats[i];
    return invocation->value[FLAG_JSON] ? &json_lint_format : &text_lint_format;
}

static int run(const struct invocation *invocation)
{
    struct linting linting = {.format = chosen_format(invocation),
                              .is_strict = invocation->value[FLAG_STRICT],
                              .is_fragment = invocation->value[FLAG_FRAGMENT]};
    linting.report =
        (struct lint_report){.out.arena = &linting.lasting, .color = wants_color(stdout)};
    if (linting.format->start)
        linting.format->start(&linting.report);
    linting.files = find_policy_files(&linting.lasting, invocation->operands);
    linting.status = linting.files.status;
    for (size_t i = 0; i < linting.files.count; i++)
        lint_file(&linting, linting.files.items[i]);
    if (linting.format->finish)
        linting.format->finish(&linting.report);
    buffer_flush(&linting.report.out, stdout);
    arena_free(&linting.per_policy);
    arena_free(&linting.lasting);
    return linting.status;
}

const struct command lint_command = {
    .name = "lint",
    .usage = "[--strict] [--json | --format FORMAT] POLICY...",
    .summary = "Report the problems in policies.",
    .details = "A directory means every *.policy beneath it, and - is standard input. Nothing\n"
               "is run. The comment `# postern: allow P102` silences a warning or a note on\n"
               "its line or, on a line of its own, in the whole file.",
    .flags = TAKES(STRICT) | TAKES(FRAGMENT) | TAKES(JSON) | TAKES(FORMAT),
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = run,
};

#include "compiler/base/color.h"
#include "compiler/base/file_name.h"
#include "compiler/base/platform.h"
#include "compiler/cli/command.h"
#include "compiler/cli/complain.h"
#include "compiler/lint/formats.h"
#include "runtime/base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { FLUSH_AT = 8192 };

struct linting {
    const struct format *format;
    struct lint_report report;
    struct arena lasting, per_policy;
    bool is_strict, is_fragment;
    size_t policy_count;
    int status;
};

static void raise_status(struct linting *linting, int status)
{
    linting->status = status > linting->status ? status : linting->status;
}

static void report_unreadable(struct linting *linting, const char *path, int error)
{
    buffer_flush(&linting->report.out, stdout);
    fflush(stdout);
    raise_status(linting,
                 complain(STATUS_UNREADABLE, "cannot read '%s': %s", path, strerror(error)));
}

static int load_and_report(struct linting *linting, const char *path)
{
    const struct loaded_policy *loaded =
        load_policy(&linting->per_policy,
                    &(struct policy_request){.path = path, .is_fragment = linting->is_fragment});
    if (loaded->status == LOAD_UNREADABLE)
        return loaded->read_error;
    linting->policy_count++;
    linting->format->add(&linting->report, loaded);
    if (linting->report.out.length >= FLUSH_AT)
        buffer_flush(&linting->report.out, stdout);
    if (loaded->status == LOAD_INVALID ||
        (linting->is_strict && loaded->diagnostics.totals[SEVERITY_WARNING]))
        raise_status(linting, STATUS_INVALID);
    return 0;
}

/* Returns 0, or the errno value that kept it from being read. No memory outlasts the policy. */
static int lint_file(struct linting *linting, const char *path)
{
    struct memory_mark mark = mark_memory();
    int error = load_and_report(linting, path);
    release_memory(mark);
    arena_reset(&linting->per_policy);
    return error;
}

static int compare_entries(const void *left, const void *right)
{
    return strcmp(((const struct directory_entry *)left)->name,
                  ((const struct directory_entry *)right)->name);
}

/* A link is followed only to a regular file: one to a directory may loop, and a pipe may block. */
static bool is_policy(const char *path, enum file_kind kind)
{
    struct file_facts facts;
    return str_ends_with(str_from(path), ".policy") &&
           (kind == FILE_REGULAR ||
            (kind == FILE_LINK && (file_facts(path, &facts) != 0 || facts.kind == FILE_REGULAR)));
}

static void lint_directory(struct linting *linting, const char *directory)
{
    struct directory_entries entries = {0};
    int error = list_directory(&linting->lasting, directory, &entries);
    if (error)
        report_unreadable(linting, directory, error);
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, compare_entries);
    for (size_t i = 0; i < entries.count; i++) {
        const char *path = file_join(&linting->lasting, directory, entries.items[i].name);
        if (entries.items[i].kind == FILE_DIRECTORY)
            lint_directory(linting, path);
        else if (is_policy(path, entries.items[i].kind) && (error = lint_file(linting, path)))
            report_unreadable(linting, path, error);
    }
}

static void lint_operand(struct linting *linting, const char *path)
{
    size_t before = linting->policy_count;
    int error = lint_file(linting, path);
    if (error == EISDIR)
        lint_directory(linting, path);
    else if (error)
        report_unreadable(linting, path, error);
    /* A wrong directory must not pass for a clean one. */
    if (error == EISDIR && linting->policy_count == before)
        raise_status(linting,
                     complain(STATUS_UNREADABLE, "no *.policy file is beneath '%s'", path));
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
    for (size_t i = 0; i < invocation->operand_count; i++)
        lint_operand(&linting, invocation->operands[i]);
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

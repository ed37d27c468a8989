#include "compiler/base/platform.h"
#include "compiler/cli/command.h"
#include "compiler/cli/complain.h"
#include "compiler/tools/records/line_reader.h"
#include "compiler/tools/records/statement.h"

#include <string.h>

static bool has_succeeded(const struct json *receipt)
{
    uint64_t code = 1;
    return str_is(json_string(json_member(receipt, "outcome")), "exited") &&
           json_number(json_member(receipt, "exit_code"), &code) && code == 0;
}

static int attest(struct arena *arena, const char *path)
{
    struct str text;
    int error = read_file(arena, strcmp(path, "-") == 0 ? NULL : path, LINE_LIMIT, &text);
    if (error)
        return complain(STATUS_UNREADABLE, "cannot read '%s': %s", path, strerror(error));
    struct syntax_error syntax;
    struct buffer out = {.arena = arena};
    const struct json *receipt = json_parse(arena, text, &syntax);
    const char *fault =
        receipt ? append_statement(&out, receipt)
                : arena_printf(arena, "it is not one JSON receipt (%s)", syntax.message);
    if (fault)
        return complain(STATUS_INVALID, "cannot attest '%s': %s", path, fault);
    if (!has_succeeded(receipt))
        complain(STATUS_OK, "warning: the run in '%s' did not exit 0", path);
    buffer_flush(&out, stdout);
    return STATUS_OK;
}

static int run(const struct invocation *invocation)
{
    struct arena arena = {0};
    int status = attest(&arena, invocation->operands[0]);
    arena_free(&arena);
    return status;
}

const struct command attest_command = {
    .name = "attest",
    .usage = "RECEIPT",
    .summary = "Print a receipt as an in-toto statement, for other tools to sign.",
    .details = "The subjects are the files of receipt.outputs, and the predicate is the whole\n"
               "receipt, so with net.host it has the run's connections and denied hosts.\n"
               "A RECEIPT of - is standard input.",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

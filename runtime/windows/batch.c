/* Batch files. cmd.exe reads their command line as a line of its own language, in which quotes tame
 * & | < > ^ ( ) and the separators. What quotes cannot tame is refused. */
#include "runtime/windows/win32.h"

#define BARE_IN_BATCH "+-./:\\_"

bool is_batch_file(const char *path)
{
    return has_extension(path, ".BAT") || has_extension(path, ".CMD");
}

/* Returns what keeps an argument from reaching a batch file as it is, or null. */
static const char *batch_obstacle(const char *argument)
{
    const char *at = argument;
    for (; *at; at++) {
        if ((uint8_t)*at < ' ')
            return "a control character";
        /* The script may turn delayed expansion on, and then ! names variables as % does. */
        if (*at == '"' || *at == '%' || *at == '!')
            return formatted("the character %s", substring(at, 1));
    }
    /* A program to which the script hands %* would take \" for a literal quote. */
    if (at > argument && at[-1] == '\\' && !is_bare_word(argument, BARE_IN_BATCH))
        return "a final \\ in an argument that needs quotes";
    return NULL;
}

/* Not ComSpec, which the caller controls. */
static const char *command_interpreter(void)
{
    wchar_t directory[MAX_PATH];
    UINT length = GetSystemDirectoryW(directory, MAX_PATH);
    must(checked(length > 0 && length < MAX_PATH), "find cmd.exe");
    return path_join(narrow(directory, length), "cmd.exe");
}

static void check_batch_setting(const struct plan *plan, const char *script)
{
    if (strchr(script, '%'))
        fail(FAIL_START, "cannot run '%s': cmd.exe would expand the %s in its name", script, "%");
    const char *directory = program_directory(&plan->anchors);
    if (directory && path_is_remote(directory))
        fail(FAIL_START,
             "cannot run '%s' in '%s': cmd.exe would leave a network path for C:\\Windows", script,
             directory);
}

struct command_line compose_batch_line(const struct plan *plan, const char *script)
{
    check_batch_setting(plan, script);
    struct command_line command = {command_interpreter(), {0}};
    /* /d skips the registry's AutoRun commands, and /s removes just the outermost quotes. */
    text_format(&command.line, QUOTE_NOTHING, "\"%s\" /d /e:on /v:off /s /c \"\"%s\"",
                command.application, script);
    for (size_t i = 0; i < plan->admission.arguments.count; i++) {
        const char *argument = plan->admission.arguments.items[i],
                   *obstacle = batch_obstacle(argument);
        if (obstacle)
            fail(FAIL_ARGUMENT,
                 "argument '%s' cannot go to the batch file '%s': cmd.exe would act on %s",
                 plan->admission.recorded.items[i], script, obstacle);
        text_format(&command.line, QUOTE_NOTHING,
                    is_bare_word(argument, BARE_IN_BATCH) ? " %s" : " \"%s\"", argument);
    }
    text_append(&command.line, "\"", 1);
    return command;
}

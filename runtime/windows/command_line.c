/* A process gets one string, and splits it itself. These follow Microsoft's C runtime: backslashes
 * are literal unless a run of them ends at a quote; there each pair is one backslash, and an odd
 * one makes the quote literal. */
#include "runtime/windows/win32.h"

static bool is_gap(char byte)
{
    return byte == ' ' || byte == '\t';
}

static size_t count_backslashes(const char *text)
{
    size_t count = 0;
    while (text[count] == '\\')
        count++;
    return count;
}

/* Unquotes the argument at `in` into `out`, which is zeroed; returns where it ended. */
static const char *split_argument(const char *in, char *out)
{
    for (bool quoted = false; *in && (quoted || !is_gap(*in));) {
        size_t backslashes = count_backslashes(in);
        in += backslashes;
        size_t kept = *in == '"' ? backslashes / 2 : backslashes;
        out = (char *)memset(out, '\\', kept) + kept;
        if (*in != '"' && backslashes > 0)
            continue;
        if (*in != '"' || backslashes % 2)
            *out++ = *in;
        else if (quoted && in[1] == '"')
            *out++ = *in++;
        else
            quoted = !quoted;
        in++;
    }
    return in;
}

/* In the program's own name nothing is escaped. */
static const char *split_name(const char *in, char *out)
{
    for (bool quoted = false; *in && (quoted || !is_gap(*in)); in++)
        if (*in == '"')
            quoted = !quoted;
        else
            *out++ = *in;
    return in;
}

struct strings own_arguments(void)
{
    const wchar_t *line = GetCommandLineW();
    const char *in = narrow(line, wide_length(line));
    char *out = allocate(strlen(in) + 1);
    struct strings arguments = {0};
    do {
        in = (arguments.count ? split_argument : split_name)(in, out);
        strings_add(&arguments, out);
        out += strlen(out) + 1;
        while (is_gap(*in))
            in++;
    } while (*in);
    return arguments;
}

bool is_bare_word(const char *text, const char *punctuation)
{
    for (const char *at = text; *at; at++) {
        bool is_letter = (*at | 0x20) >= 'a' && (*at | 0x20) <= 'z';
        if (!is_letter && !(*at >= '0' && *at <= '9') && !strchr(punctuation, *at))
            return false;
    }
    return *text != '\0';
}

/* More is quoted than the C runtime needs, because programs built with MinGW or Cygwin expand
 * wildcards, braces and @file outside quotes. */
static void join_argument(struct text *line, const char *argument)
{
    if (is_bare_word(argument, "+,-./:=\\_")) {
        text_format(line, QUOTE_NOTHING, " %s", argument);
        return;
    }
    text_append(line, " \"", 2);
    for (const char *at = argument;; at++) {
        size_t backslashes = count_backslashes(at);
        text_append(line, at, backslashes);
        if (at[backslashes] == '"' || !at[backslashes])
            text_append(line, at, backslashes);
        at += backslashes;
        if (!*at)
            break;
        text_append(line, "\\", *at == '"');
        text_append(line, at, 1);
    }
    text_append(line, "\"", 1);
}

static struct command_line compose_program_line(const struct plan *plan, const char *program)
{
    struct command_line command = {strlen(program) < MAX_PATH ? program : long_path(program), {0}};
    text_format(&command.line, QUOTE_NOTHING, "\"%s\"", program);
    for (size_t i = 0; i < plan->admission.arguments.count; i++)
        join_argument(&command.line, plan->admission.arguments.items[i]);
    return command;
}

struct command_line compose_command_line(const struct plan *plan)
{
    enum { LONGEST_FOR_CMD = 8191 };
    const char *program = full_path(plan->program.path);
    if (!program)
        fail(FAIL_START, "cannot run '%s': its name is too long", plan->program.path);
    bool is_batch = is_batch_file(program);
    struct command_line command =
        (is_batch ? compose_batch_line : compose_program_line)(plan, program);
    size_t length = wide_length(widen(command.line.bytes));
    size_t limit = is_batch ? LONGEST_FOR_CMD : LONGEST_WIDE - 1;
    if (length > limit)
        fail(FAIL_START, "the command line would have %s characters, and %s takes at most %s",
             decimal(length), is_batch ? "cmd.exe" : "Windows", decimal(limit));
    return command;
}

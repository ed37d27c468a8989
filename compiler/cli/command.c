#include "compiler/cli/command.h"

#include "compiler/cli/complain.h"
#include "compiler/cli/help.h"
#include "compiler/policy/suggest.h"
#include "runtime/base/memory.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* getopt_long returns this plus the flag for a long name, and OPERAND for any other word. */
enum { LONG_FLAG = 256, OPERAND = 1 };

const struct command *const commands[] = {
#define ROW(name) &name##_command,
#include "commands.inc"
#undef ROW
    NULL};

const struct command *find_command(const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    struct suggestion nearest = {.wanted = str_from(name)};
    for (const struct command *const *command = commands; *command; command++)
        consider(&nearest, (*command)->name);
    if (nearest.best)
        usage_error(NULL, "there is no command '%s' (did you mean `%s`?)", name, nearest.best);
    usage_error(NULL, "there is no command '%s'", name);
}

static int status_in(const struct command *command, int status)
{
    return status != STATUS_OK && command && command->only_failure ? command->only_failure : status;
}

void usage_error(const struct command *command, const char *format, ...)
{
    static struct arena arena;
    struct buffer cause = {.arena = &arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&cause, format, arguments);
    va_end(arguments);
    exit(complain(status_in(command, STATUS_USAGE), "%s; see `postern help%s%s`",
                  buffer_text(&cause).ptr, command ? " " : "", command ? command->name : ""));
}

bool takes_flag(const struct command *command, int flag)
{
    return (command->flags | TAKES(HELP)) & FLAG_BIT(flag);
}

static void describe_flags(const struct command *command, struct option *names, char *letters)
{
    *letters++ = command->launches ? '+' : '-';
    *letters++ = ':';
    for (int flag = 0; flag < FLAG_COUNT; flag++) {
        const struct flag_row *row = &flag_rows[flag];
        if (!takes_flag(command, flag))
            continue;
        *names++ = (struct option){row->name, row->value != NULL, NULL, LONG_FLAG + flag};
        if (row->letter)
            *letters++ = row->letter;
        if (row->letter && row->value)
            *letters++ = ':';
    }
}

static enum flag flag_of(int code)
{
    int flag = 0;
    while (LONG_FLAG + flag != code && flag_rows[flag].letter != code)
        flag++;
    return (enum flag)flag;
}

static bool is_choice(const char *choices, const char *value)
{
    for (struct str rest = str_from(choices), word; str_next_word(&rest, &word);)
        if (str_is(word, value))
            return true;
    return false;
}

static int flush_output(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return complain(STATUS_OUTPUT, "cannot write standard output: %s", strerror(errno));
    return status;
}

static void add_flag(struct invocation *invocation, enum flag flag, const char *value)
{
    const struct flag_row *row = &flag_rows[flag];
    if (row->value && !*value)
        usage_error(invocation->command, "--%s needs a value", row->name);
    const char *choices = flag_choices((int)flag);
    if (choices && !is_choice(choices, value))
        usage_error(invocation->command, "--%s cannot be '%s' (it takes: %s)", row->name, value,
                    choices);
    if (flag == FLAG_HELP) {
        print_command_help(invocation->command);
        exit(status_in(invocation->command, flush_output(STATUS_OK)));
    }
    invocation->value[flag] = value;
    invocation->flags[invocation->flag_count++] = (struct given_flag){flag, value};
}

_Noreturn static void refuse_flag(const struct command *command, int code, const char *word)
{
    if (code == ':')
        usage_error(command, "%s needs a value", word);
    if (code == '?' && optopt >= LONG_FLAG)
        usage_error(command, "--%s takes no value", flag_rows[flag_of(optopt)].name);
    usage_error(command, "%s has no flag %s%s", command->name, word,
                command->launches ? " (put -- before the program's arguments)" : "");
}

/* getopt_long would take --allow for --allow-network. */
static bool is_abbreviation(int code, const char *word)
{
    return code >= LONG_FLAG && strcspn(word + 2, "=") != strlen(flag_rows[flag_of(code)].name);
}

static void parse_words(struct invocation *invocation, int argc, char **argv)
{
    struct option names[FLAG_COUNT + 1] = {0};
    char letters[2 * FLAG_COUNT + 3] = {0};
    describe_flags(invocation->command, names, letters);
    for (;;) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, letters, names, NULL);
        if (code == -1)
            break;
        if (code == '?' || code == ':' || is_abbreviation(code, word))
            refuse_flag(invocation->command, code, word);
        if (code == OPERAND)
            invocation->operands[invocation->operand_count++] = optarg;
        else
            add_flag(invocation, flag_of(code), optarg ? optarg : "");
    }
    while (optind < argc)
        invocation->operands[invocation->operand_count++] = argv[optind++];
}

static void check_operands(const struct invocation *invocation)
{
    const struct command *command = invocation->command;
    if (invocation->operand_count < command->min_operands)
        usage_error(command, "usage: postern %s %.*s", command->name,
                    (int)strcspn(command->usage, "\n"), command->usage);
    if (invocation->operand_count > command->max_operands)
        usage_error(command, "unexpected argument '%s'",
                    invocation->operands[command->max_operands]);
    if (command->subcommands && invocation->operand_count > 0 &&
        !is_choice(command->subcommands, invocation->operands[0]))
        usage_error(command, "%s has no command '%s' (it has: %s)", command->name,
                    invocation->operands[0], command->subcommands);
}

int invoke_command(const struct command *command, int argc, char **argv)
{
    static struct arena arena;
    struct invocation invocation = {.command = command};
    out_of_memory_status = status_in(command, out_of_memory_status);
    invocation.flags = ARENA_NEW(&arena, struct given_flag, (size_t)argc);
    invocation.operands = ARENA_NEW(&arena, char *, (size_t)argc);
    parse_words(&invocation, argc, argv);
    check_operands(&invocation);
    return status_in(command, flush_output(command->run(&invocation)));
}

/* Commands. Each file compiler/cli/commands/NAME.c defines `const struct command NAME_command`;
 * the Makefile lists them. */
#ifndef POSTERN_COMMAND_H
#define POSTERN_COMMAND_H

#include "compiler/base/buffer.h"
#include "compiler/cli/flags.h"

#include <stdbool.h>
#include <stddef.h>

/* Where two apply, the higher is returned. */
enum exit_status {
    STATUS_OK,
    STATUS_USAGE,
    STATUS_INVALID,
    STATUS_UNREADABLE,
    STATUS_OUTPUT = 5, /* the C compiler failed, or output cannot be written */
    STATUS_TARGET
};

static inline int worse_status(int one, int other)
{
    return one > other ? one : other;
}

struct given_flag {
    enum flag flag;
    const char *value; /* empty for a switch */
};

/* A parsed command line. */
struct invocation {
    const struct command *command;
    const char *value[FLAG_COUNT]; /* the last given: null if none, empty for a switch */
    struct given_flag *flags;      /* all of them, in order */
    size_t flag_count;
    char **operands; /* ends with a null */
    size_t operand_count;
};

struct command {
    const char *name;
    const char *usage;   /* what follows the name; one line for each form */
    const char *summary; /* one short sentence */
    const char *details; /* lines of at most 80 columns, with no last newline; or null */
    uint64_t flags;      /* those it takes, besides --help */
    size_t min_operands;
    size_t max_operands;
    bool launches;           /* the operands are a command line: flags end at the first of them */
    const char *subcommands; /* words that its first operand may be, with spaces between; or null */
    int only_failure;        /* unless it is 0, the status of every failure */
    int (*run)(const struct invocation *invocation); /* returns the exit status */
};

/* For `max_operands`. */
#define ANY_NUMBER SIZE_MAX

#define ROW(name) extern const struct command name##_command;
#include "commands.inc"
#undef ROW

/* By name; ends with a null. */
extern const struct command *const commands[];

/* Returns the command with this name; any other is a usage error. */
const struct command *find_command(const char *name);

/* Whether the command takes this `enum flag`. */
bool takes_flag(const struct command *command, int flag);

/* Parses the words after the command's name, runs it and returns its exit status. argv[0] is not
 * read. */
int invoke_command(const struct command *command, int argc, char **argv);

/* Prints the cause and how to get help, and exits with STATUS_USAGE. `command` may be null. */
PRINTF_LIKE(2) _Noreturn void usage_error(const struct command *command, const char *format, ...);

#endif

#include "compiler/lower/shell_call.h"

#include "compiler/base/str.h"
#include "runtime/base/path.h"
#include "runtime/order/match.h"

#include <string.h>

static bool names_shell(const char *program)
{
    struct str name = str_from(path_name(program));
    return (str_ends_with(name, "sh") && !str_is(name, "ssh") && !str_is(name, "rsh")) ||
           str_ends_with(name, "shell") || str_starts_with(name, "bash");
}

/* As `-c` and `-lc` do. */
static bool announces_command(const char *argument)
{
    return argument[0] == '-' && argument[1] != '-' && strchr(argument, 'c');
}

/* The shell may be one of the order's own arguments, as with busybox. */
bool call_shell(const struct order *order, const char *command, struct call *call)
{
    bool is_shell = order->program && !order->choices.count && names_shell(order->program);
    bool has_option = false;
    struct list own = order->template.count ? order->template : order->fixed;
    FOR_EACH (argument, own) {
        is_shell |= names_shell(argument);
        has_option |= announces_command(argument);
    }
    struct strings arguments = {0};
    if (!has_option)
        strings_add(&arguments, "-c");
    /* Even after -c, a shell would take these for options. */
    strings_add(&arguments,
                *command == '-' || *command == '+' ? formatted(" %s", command) : command);
    call->arguments = (char **)arguments.items;
    call->argument_count = arguments.count;
    return is_shell;
}

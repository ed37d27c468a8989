/* Literal arguments: admitting the caller's, and putting the program's together. */
#include "runtime/launch.h"

const char *redacted(const struct launch *launch, const char *argument)
{
    const struct automaton *secrets = &launch->order->redact;
    return automaton_accepts(secrets, argument, strlen(argument)) ? "[redacted]" : argument;
}

_Noreturn void refuse_argument(const struct launch *launch, size_t index, const char *cause)
{
    enum { SHOWN = 200 };
    const char *argument = redacted(launch, launch->given.items[index]);
    if (strlen(argument) > SHOWN)
        argument = formatted("%s...", substring(argument, SHOWN));
    fail(FAIL_ARGUMENT, "argument %d, '%s', %s; %s", (int)index + 1, argument, cause,
         launch->order->admitted);
}

bool admitted_literally(const struct order *order, const char *argument)
{
    return order->allow_extra || table_holds(&order->allow, argument, strlen(argument));
}

void admit_arguments(struct launch *launch)
{
    if (launch->order->stages.admit_patterns) {
        launch->order->stages.admit_patterns(launch);
        return;
    }
    for (size_t i = 0; i < launch->given.count; i++)
        if (!admitted_literally(launch->order, launch->given.items[i]))
            refuse_argument(launch, i, "is not allowed");
}

void add_argument(struct launch *launch, const char *argument, const char *as_recorded)
{
    strings_add(&launch->arguments, argument);
    strings_add(&launch->recorded, as_recorded);
}

void compose_arguments(struct launch *launch)
{
    FOR_EACH (fixed, launch->order->fixed) {
        const char *argument = expand_scratch(launch, fixed);
        add_argument(launch, argument, redacted(launch, argument));
    }
    for (size_t i = 0; i < launch->given.count; i++)
        add_argument(launch, launch->given.items[i], redacted(launch, launch->given.items[i]));
}

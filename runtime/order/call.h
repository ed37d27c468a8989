/* The way into the runtime, for a launcher's start-up code and for `postern run` and `check`. */
#ifndef POSTERN_CALL_H
#define POSTERN_CALL_H

#include "runtime/order/order.h"

#include <stddef.h>

/* What the caller supplies. */
struct call {
    char **arguments; /* without argv[0] */
    size_t argument_count;
    char **environment;  /* ends with a null */
    const char *receipt; /* --receipt, or null */
    const char *self;    /* the launcher's own file, or null */
    bool check;          /* print the plan; start nothing and write nothing */
};

/* Runs the program as the order says, writes the records and ends the process. */
_Noreturn void launch_program(const struct order *order, const struct call *call);

/* The same, after acting on the first arguments that a launcher reserves. */
_Noreturn void launcher_main(const struct order *order, struct call *call);

#endif

/* The ways into the runtime. A launch is: admit, resolve, execute, record. */
#ifndef POSTERN_LAUNCH_H
#define POSTERN_LAUNCH_H

#include "runtime/plan/plan.h"

/* Starts the launch's clock, and makes the process fit to launch from. */
const struct error *begin_launch(void);

/* Is told how a rehearsal went, in whichever process found out. */
typedef void rehearsal_report(const struct plan *plan, const struct error *error);

/* Carries the plan out unless `error` refuses it, writes the records and ends the process.
 * With a `report` it is a rehearsal, which stops short of starting the program and writes no file.
 * Only that shows some of what a host lacks, such as usable namespaces. */
_Noreturn void finish_launch(struct plan *plan, const struct error *error,
                             rehearsal_report *report);

/* Appends a line for each guarantee that a plan needs, with its means. */
void append_means(struct text *text, const struct plan *plan);

/* The report of `check`. */
void print_plan(const struct plan *plan, const struct error *error);

/* A whole launch or, with a `report`, a whole rehearsal. */
_Noreturn void launch_program(const struct order *order, const struct call *call,
                              rehearsal_report *report);

#define ROTATE_ARGUMENT "--postern-rotate"

/* What a launcher with a log does for that argument. It ends the process. */
struct rotation_part {
    void (*rotate)(const struct order *order, const struct call *call);
};

/* launch_program, after acting on the first arguments that a launcher reserves. */
_Noreturn void launcher_main(const struct order *order, struct call *call);

/* Returns how the platform confines this launch, or null if it has only one way. */
const char *name_route_of(const struct plan *plan);

#endif

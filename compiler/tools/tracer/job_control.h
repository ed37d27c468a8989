/* To the shell, the tracer stands in for its child. */
#ifndef POSTERN_TRACE_JOB_CONTROL_H
#define POSTERN_TRACE_JOB_CONTROL_H

#include <stdbool.h>
#include <sys/types.h>

/* From now on, signals that are sent to this process alone go to `child`. */
void stand_in_for(pid_t child);

/* The child has stopped: stops this process too, if that was job control. */
void stop_with_child(int signal);

/* The child has been reaped: nothing more is sent to it. */
void forget_child(void);

/* Starts the time that leftovers have to finish. Once it is up, waits are interrupted. */
void start_grace(void);
bool is_grace_over(void);

/* Puts signals back as they were. */
void stop_standing_in(void);

#endif

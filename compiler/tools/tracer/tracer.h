/* The ptrace tracer behind `learn` and `why`. */
#ifndef POSTERN_TRACE_TRACER_H
#define POSTERN_TRACE_TRACER_H

#include "compiler/tools/tracer/action.h"

#include <stdint.h>

struct tracing {
    /* Runs in the traced child, and executes the program or ends. Nothing is reported of the
     * processes that exist before that exec. */
    void (*start)(void *context);
    void *context;
    struct observer observer;
    /* A seccomp filter normally picks the calls to stop at. A launcher's own filter would outrank
     * it, so there every call stops; and the launcher, not the tracer, deals with leftovers. */
    bool is_launcher;
};

struct traced_run {
    bool has_started; /* the program was executed */
    int status;       /* the child's exit code, or 128 and its signal */
    uint64_t duration_ms;
    bool left_processes; /* which outlived the child and were killed */
    bool hid_memory;     /* a process could not be read, so its actions are missing */
    bool ran_foreign;    /* a process made 32-bit calls, which are missing too */
};

/* Traces a child and its descendants until it ends. Signals sent to this process go on to the
 * child, and it stops when the terminal stops the child. Says why and returns false if it cannot
 * trace. */
bool trace_run(const struct tracing *tracing, struct traced_run *run);

/* Says what the trace has missed, if anything. */
void report_blind_spots(const struct traced_run *run);

#endif

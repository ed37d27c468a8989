/* The seccomp filter that stops a tracee only at the calls that a policy judges. */
#ifndef POSTERN_TRACE_TRAP_H
#define POSTERN_TRACE_TRAP_H

#include <stdbool.h>

/* Installs it in this process, which must be traced; false with errno set if that fails. */
bool install_trap(void);

#endif

/* The services that look up names for a program, out of the tracer's hearing: nscd and
 * systemd-resolved's socket. A launcher keeps a program from them, and its C library then asks a
 * DNS server by itself. So a command that is being learned finds them missing too. */
#ifndef POSTERN_TRACE_NAME_SERVICE_H
#define POSTERN_TRACE_NAME_SERVICE_H

#include "compiler/tools/tracer/calls.h"

/* As a call starts: if it connects to one of them, spoils the path. */
void hide_name_service(const struct tracee *tracee, struct traced_call *call);

/* Once it has returned: mends the path. */
void mend_spoiled_path(const struct tracee *tracee, const struct traced_call *call);

#endif

/* Answers Landlock's version query with an older version, which a seccomp filter alone cannot do.
 *
 * The tracer follows the caller and its descendants, but lets a launcher's helpers go, and with
 * them the program, so that their signals and stops are their own. The query fails with ENOSYS in
 * those, so a launcher that another launcher starts finds no Landlock. */
#ifndef POSTERN_TESTS_VERSION_TRACER_H
#define POSTERN_TESTS_VERSION_TRACER_H

#include <stdbool.h>
#include <sys/types.h>

/* Starts an orphan that makes each call marked SECCOMP_RET_TRACE return `version`, and that ends
 * with the last process that it follows. Returns false if this process cannot be traced. */
bool start_version_tracer(int version);

bool is_version_tracer(pid_t pid);

#endif

/* Reading a stopped thread: its memory, its names for files, and its entries in /proc. */
#ifndef POSTERN_TRACE_TRACEE_H
#define POSTERN_TRACE_TRACEE_H

#include "compiler/base/str.h"
#include "compiler/tools/tracer/action.h"

struct tracee {
    struct arena *arena; /* lasts for one stop */
    pid_t thread;
    const struct observer *observer;
    bool *hid_memory; /* set when the thread may not be read */
};

bool read_tracee(const struct tracee *tracee, uint64_t address, void *bytes, size_t length);

/* Returns a string of less than PATH_MAX bytes, or null. */
const char *tracee_string(const struct tracee *tracee, uint64_t address);

/* Returns the absolute path that `name` stands for, starting at a descriptor or AT_FDCWD; or null.
 * An empty name is the descriptor itself. No link is resolved. */
const char *tracee_path(const struct tracee *tracee, int directory, const char *name);

/* Tells the observer of an action by this thread. */
void tell(const struct tracee *tracee, struct action action);

/* Returns the text of /proc/THREAD/NAME, or nothing. */
struct str thread_file(struct arena *arena, pid_t thread, const char *name);

/* Returns what follows a label such as "Uid:" on its line of /proc/THREAD/status. */
struct str status_field(struct str status, const char *label);

#endif

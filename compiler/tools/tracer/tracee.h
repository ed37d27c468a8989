/* Reading a stopped thread: its memory, its names for files, and its entries in /proc. */
#ifndef POSTERN_TRACE_TRACEE_H
#define POSTERN_TRACE_TRACEE_H

#include "compiler/base/set.h"
#include "compiler/tools/tracer/action.h"

struct tracee {
    struct arena *arena; /* lasts for one stop */
    pid_t thread;
    const struct observer *observer;
    bool *hid_memory;      /* set when the thread may not be read */
    const struct set *ids; /* of every thread that the run has had, in decimal */
    pid_t *process;        /* see process_of */
    struct conversations *conversations;
};

bool read_tracee(const struct tracee *tracee, uint64_t address, void *bytes, size_t length);

/* Returns a string of less than PATH_MAX bytes, or null. */
const char *tracee_string(const struct tracee *tracee, uint64_t address);

/* Returns the absolute path that `name` stands for, starting at a descriptor or AT_FDCWD; or null.
 * An empty name is the descriptor itself. No link is resolved. */
const char *tracee_path(const struct tracee *tracee, int directory, const char *name);

/* Returns the thread's process, which is looked up only once. */
pid_t process_of(const struct tracee *tracee);

/* Returns the path by which the tracer reaches one of the thread's descriptors. */
const char *tracee_descriptor(const struct tracee *tracee, int descriptor);

/* Returns the path by which the tracer reaches what the thread finds at an absolute path. */
const char *in_root_of(struct arena *arena, pid_t thread, const char *path);

/* Returns the number of the process that a result of tracee_path names in /proc, or 0. */
pid_t process_named_by(const struct tracee *tracee, const char *path);

/* Whether the host has a process of this number, and it is none of the run's. */
bool is_outside_run(const struct tracee *tracee, pid_t process);

/* The same for a number under which the thread has found no process. */
bool is_hidden_from_run(const struct tracee *tracee, pid_t process);

/* Tells the observer of an action by this thread. */
void tell(const struct tracee *tracee, struct action action);

/* Returns the text of /proc/THREAD/NAME, or nothing. */
struct str thread_file(struct arena *arena, pid_t thread, const char *name);

/* Returns what follows a label such as "Uid:" on its line of /proc/THREAD/status. */
struct str status_field(struct str status, const char *label);

/* Returns the process that such a line names, as "PPid:" does; or -1 if the thread is gone. */
pid_t related_process(struct arena *arena, pid_t thread, const char *label);

/* Returns the name of the thread's process. */
const char *process_name(struct arena *arena, pid_t thread);

#endif

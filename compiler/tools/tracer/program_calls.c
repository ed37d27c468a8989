/* Executing a file. The kernel opens its interpreters itself, and Landlock judges each. */
#include "compiler/tools/tracer/calls.h"
#include "compiler/tools/tracer/lookup.h"
#include "runtime/base/header.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* A run may execute any number of programs, so the reader's memory is taken back. */
static const char *interpreter_of(struct arena *arena, const char *path)
{
    struct memory_mark mark = mark_memory();
    const char *name = read_program_header(path).interpreter;
    const char *copy = name && *name ? str_copy(arena, str_from(name)) : NULL;
    release_memory(mark);
    return copy;
}

void report_program(const struct tracee *tracee, const char *path, int error)
{
    for (int depth = 0; path && depth < INTERPRETER_DEPTH; depth++) {
        bool is_directory = false;
        const char *real = real_file(tracee->arena, path, true, &is_directory);
        if (!real || is_directory)
            return;
        tell(tracee, (struct action){.kind = ACTION_RUN,
                                     .error = error,
                                     .path = real,
                                     .name = path,
                                     .is_interpreter = depth > 0});
        if (access(real, X_OK) != 0)
            return;
        path = tracee_path(tracee, AT_FDCWD, interpreter_of(tracee->arena, real));
    }
}

/* Returns the path by which the thread executed its program, links unresolved; or null. */
static const char *executed_path(const struct tracee *tracee)
{
    struct str vector = thread_file(tracee->arena, tracee->thread, "auxv");
    for (Elf64_auxv_t entry; vector.len >= sizeof entry; vector = str_skip(vector, sizeof entry)) {
        memcpy(&entry, vector.ptr, sizeof entry);
        if (entry.a_type == AT_EXECFN)
            return tracee_path(tracee, AT_FDCWD, tracee_string(tracee, entry.a_un.a_val));
    }
    return NULL;
}

/* A file that was executed through a descriptor has lost that name by now. */
void report_exec(const struct tracee *tracee)
{
    const char *path = executed_path(tracee);
    if (!path || !path_exists(path))
        path = tracee_path(tracee, AT_FDCWD, "/proc/self/exe");
    report_program(tracee, path, 0);
}

/* What an executable file says that it needs in order to start. */
#ifndef POSTERN_HEADER_H
#define POSTERN_HEADER_H

#include "runtime/base/os.h"

/* Linux follows no longer chain of interpreters. */
enum { INTERPRETER_DEPTH = 6 };

struct program_header {
    bool is_script;
    const char *interpreter; /* of a #! line, or the dynamic loader; or null */
    const char *env_program; /* what the interpreter would run, if it is `env`; or null */
    bool env_only_finds;     /* that is the only word that env gets from the line */
};

/* A file that cannot be read names nothing. */
struct program_header read_program_header(const char *path);

/* The same, but it does not look for a loader. */
struct program_header read_script_header(const char *path);

#endif

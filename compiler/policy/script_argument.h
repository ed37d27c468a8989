/* Which word of an interpreter's command line is its script. */
#ifndef POSTERN_POLICY_SCRIPT_ARGUMENT_H
#define POSTERN_POLICY_SCRIPT_ARGUMENT_H

#include "compiler/base/arena.h"

enum interpreter { INTERPRETER_PYTHON, INTERPRETER_RUBY };

/* Returns the path of the script, from the directory in which the interpreter starts. Returns null
 * if the code comes from elsewhere, as with `-c`, `-m`, `-e` and `-`. `words` are the interpreter's
 * arguments, and end with a null. */
const char *script_argument(struct arena *arena, enum interpreter interpreter, char *const *words);

#endif

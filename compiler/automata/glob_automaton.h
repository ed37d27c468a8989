/* From a path with wildcards to the automaton that the path map walks. */
#ifndef POSTERN_AUTOMATA_GLOB_AUTOMATON_H
#define POSTERN_AUTOMATA_GLOB_AUTOMATON_H

#include "compiler/automata/budget.h"
#include "compiler/syntax/glob.h"
#include "runtime/base/automaton.h"

/* Builds the minimal automaton of the paths beneath the glob's directory that it matches, which
 * has no tables if there are none. Returns false if that takes too much work. A name that is valid
 * UTF-8 is read in characters, and any other in bytes. A NUL is a character like any other. */
bool compile_glob(struct arena *arena, struct budget *budget, const struct glob *glob,
                  struct automaton *automaton);

#endif

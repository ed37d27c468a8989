/* The automata of the presets' patterns, ready made: building them would take longer than all the
 * rest of `run` or `hook`. A pattern that is not here is built as any other. */
#ifndef POSTERN_POLICY_PRESET_AUTOMATA_H
#define POSTERN_POLICY_PRESET_AUTOMATA_H

#include "runtime/base/automaton.h"

struct preset_automaton {
    const char *glob; /* from its first name with a wildcard; null ends the list */
    struct automaton automaton;
};

extern const struct preset_automaton preset_automata[];

#endif

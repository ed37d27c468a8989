/* The automata that the compiler builds from patterns. */
#ifndef POSTERN_AUTOMATON_H
#define POSTERN_AUTOMATON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A deterministic automaton on bytes. State 0 is dead and state 1 starts. A byte leads to
 * next[state * class_count + classes[byte]]. With no tables it matches nothing. */
struct automaton {
    const uint8_t *classes;
    const uint16_t *next;
    const uint8_t *accepting;
    uint32_t class_count;
    uint32_t state_count;
};

/* Returns the state that these bytes lead to. */
__attribute__((unused)) static inline size_t
automaton_run(const struct automaton *automaton, size_t state, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length && state != 0; i++)
        state =
            automaton->next[state * automaton->class_count + automaton->classes[(uint8_t)bytes[i]]];
    return state;
}

#endif

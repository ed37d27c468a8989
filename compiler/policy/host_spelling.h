/* The ways in which people write a host, and the one way in which a policy keeps it. */
#ifndef POSTERN_POLICY_HOST_SPELLING_H
#define POSTERN_POLICY_HOST_SPELLING_H

#include "compiler/base/str.h"

/* One of the two is null. */
struct host_spelling {
    const char *line; /* as read_host_rule takes it */
    const char *help; /* what is wrong, and what to write; safe on a terminal */
};

/* Reads a value of net.host. Nothing is taken to admit more than it seems to. */
struct host_spelling spell_host(struct arena *arena, struct str text);

/* Returns the usual port of a scheme in lower case, or 0. */
uint16_t port_of_scheme(struct str scheme);

#endif

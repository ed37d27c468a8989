/* The hosts that a run wanted: each TCP connection, under the name that the program had in mind. */
#ifndef POSTERN_TRACE_DESTINATIONS_H
#define POSTERN_TRACE_DESTINATIONS_H

#include "compiler/tools/tracer/lookups.h"

struct destination {
    const char *process;
    size_t connection;
    struct ip_address address; /* of the proxy, if it went through one */
    int port;
    /* Each as in struct endpoint. There are several if it cannot be told which was meant. */
    struct strs hosts;
    bool is_named_by_dns;
    bool is_through_proxy;
    bool is_proxy;    /* the caller's own, which is no host of the policy */
    bool is_misnamed; /* the client asked the server for another host, which the relay refuses */
};

struct destinations {
    struct lookups lookups; /* the caller sets its first two members */
    ARRAY_OF(struct destination);
    bool used_odd_proxy; /* that of ALL_PROXY, which the relay knows nothing of */
};

/* Takes any network action. */
void note_destination(struct destinations *destinations, const struct action *action);

#endif

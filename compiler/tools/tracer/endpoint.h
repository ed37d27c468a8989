/* A host with a port: as URLs and command lines have it, and as a policy does. */
#ifndef POSTERN_TRACE_ENDPOINT_H
#define POSTERN_TRACE_ENDPOINT_H

#include "compiler/base/str.h"
#include "runtime/order/host_rule.h"

struct endpoint {
    const char *host; /* a name in lower case, or an address without brackets */
    int port;         /* 0 if it is not known */
};

struct endpoints {
    ARRAY_OF(struct endpoint);
};

/* Reads [SCHEME://][USER@]HOST[:PORT][/...]; returns whether the host is a name or an address. The
 * port may come from the scheme. */
bool read_endpoint(struct arena *arena, struct str text, struct endpoint *endpoint);

/* Returns those that a command line has in URLs, and as git@HOST:PATH, which stands for ssh. Its
 * words end with NULs. */
struct endpoints endpoints_in_command(struct arena *arena, struct str command);

/* Whether a command line has this host, and not just as part of a longer name. */
bool mentions_host(struct str command, const char *host);

/* Returns "localhost" for 127.0.0.1, ::1 and the addresses that lead there. */
const char *spell_address(struct arena *arena, const struct ip_address *address);

/* Whether a host is "localhost" or an address, and so needs no lookup. */
bool is_address_text(const char *host);

/* Returns HOST:PORT, with brackets where they are needed. */
const char *spell_endpoint(struct arena *arena, struct endpoint endpoint);

/* Returns the value of the `host` line that admits just this. */
const char *spell_host_line(struct arena *arena, struct endpoint endpoint);

#endif

/* A written host, cut into parts that nothing has checked yet. */
#ifndef POSTERN_POLICY_HOST_PARTS_H
#define POSTERN_POLICY_HOST_PARTS_H

#include "compiler/base/str.h"

/* The parts of scheme://user@host/bits:port/path. `ptr` is null in each that is not there. */
struct host_parts {
    struct str scheme, user, host, bits, port, path;
    bool has_brackets;
    bool is_port_unclear; /* it follows IPv6 with no brackets, so it may be the last group */
    bool is_port_early;   /* it stands before the bits */
};

struct host_parts cut_host(struct str text);

#endif

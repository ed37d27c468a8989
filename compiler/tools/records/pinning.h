#ifndef POSTERN_RECORDS_PINNING_H
#define POSTERN_RECORDS_PINNING_H

#include "runtime/order/order.h"

struct pinned_program {
    const char *path; /* the real one */
    const char *sha256;
    bool is_script;
};

/* Finds, checks and hashes an order's program as a launch from here would. Returns null, or the
 * line with which that launch would be refused. */
const char *pin_program(const struct order *order, char **environment,
                        struct pinned_program *program);

#endif

/* This stands alone because the relay's headers cannot go with those of the C library. */
#ifndef POSTERN_TRACE_LEARN_USABLE_PROXY_H
#define POSTERN_TRACE_LEARN_USABLE_PROXY_H

#include <stdbool.h>

/* Whether a launcher in `hosts` mode would accept the proxy variables of this environment. */
bool relay_takes_proxies(char **environment);

#endif

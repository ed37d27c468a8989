/* What /etc/hosts and /etc/resolv.conf say about the names that programs ask for. */
#ifndef POSTERN_TRACE_RESOLVER_FILES_H
#define POSTERN_TRACE_RESOLVER_FILES_H

#include "compiler/base/str.h"
#include "runtime/base/address.h"

/* Returns the valid names that /etc/hosts gives an address, in its order and in lower case. */
struct strs names_in_hosts_file(struct arena *arena, const struct ip_address *address);

/* Returns the domains that a resolver appends to a short name. */
struct strs search_domains(struct arena *arena);

/* Returns a name less the longest of those domains with which it ends; or the name itself. */
const char *without_domain(struct arena *arena, struct strs domains, const char *name);

#endif

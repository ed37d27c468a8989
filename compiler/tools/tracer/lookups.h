/* The names that a run asked DNS servers about, and the addresses that it was given. */
#ifndef POSTERN_TRACE_LOOKUPS_H
#define POSTERN_TRACE_LOOKUPS_H

#include "compiler/base/set.h"
#include "compiler/tools/tracer/action.h"

/* A name that one process asked about. */
struct lookup {
    const char *process;
    const char *name;  /* of the question; it may hold `?` */
    const char *stem;  /* that, less a search domain */
    const char *meant; /* one of the two: what the program gave its resolver, as far as is known */
    int port;          /* that it seems to be wanted for, or 0 */
    bool has_addresses;
    bool is_fresh; /* the process has connected to none of them since */
};

struct namings {
    ARRAY_OF(struct lookup *);
};

struct lookups {
    struct arena *arena;
    /* A launcher's stub answers: each address stands for one name, and no proxy is in sight. */
    bool is_under_launcher;

    struct namings all;
    struct set questions, stems; /* each after its process; the first numbers `all` */
    struct set addresses;        /* likewise, and numbers `namings` */
    struct {
        ARRAY_OF(struct namings);
    } namings;
    struct strs domains;
    bool got_other_records; /* such as SRV or TXT, which the stub never gives */
};

enum { ANY_PROCESS = 0 };

/* Takes an ACTION_LOOK_UP. */
void note_lookup(struct lookups *lookups, struct arena *scratch, const struct action *action);

/* Returns the names for which a process was given this address. */
struct namings namings_of(const struct lookups *lookups, pid_t process,
                          const struct ip_address *address);

#endif

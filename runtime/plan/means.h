/* How each guarantee is enforced. A platform has one table of means; a launch takes, for each
 * guarantee that it needs, the first row that suits it and that the host has all it takes for. */
#ifndef POSTERN_MEANS_H
#define POSTERN_MEANS_H

#include "runtime/base/error.h"
#include "runtime/order/order.h"

/* What is true of a launch, and decides which means suit it. */
enum trait {
    TRAIT_NO_NETWORK = 1 << 0,
    TRAIT_LOOPBACK = 1 << 1,
    TRAIT_PORTS = 1 << 2,
    TRAIT_NEVER_LISTENS = 1 << 3,    /* no net.bind */
    TRAIT_UNPRIVILEGED = 1 << 4,     /* the program does not run as root */
    TRAIT_KEEPS_NO_FILES = 1 << 5,   /* it can write only devices and its scratch directory */
    TRAIT_NO_SOCKET_GRANT = 1 << 6,  /* no path of fs.socket exists */
    TRAIT_NOTHING_TO_COVER = 1 << 7, /* no carve-out takes anything from a grant */
    TRAIT_NO_TMPFS = 1 << 8,         /* no path of fs.tmpfs exists */
    TRAIT_ONLY_TMP = 1 << 9,         /* fs.tmpfs is /tmp alone */
    TRAIT_COVERS_EXIST = 1 << 10,    /* each carve-out is one path, which exists */
    TRAIT_SUITS_MOUNTS = 1 << 11,    /* and is a directory, and none is hidden in a write grant */
    TRAIT_MUST_HIDE = 1 << 12,       /* it is confined, and hide_processes is true */
    TRAIT_TMP_UNGRANTED = 1 << 13,   /* fs.tmpfs is /tmp alone, and no grant covers that */
    TRAIT_HOSTS = 1 << 14,           /* it has TRAIT_LOOPBACK too */
    TRAIT_PROCESS_LIMIT = 1 << 15,   /* limits.processes alone */
    TRAIT_MEMORY_LIMIT = 1 << 16,    /* limits.total_memory alone */
    TRAIT_BOTH_LIMITS = 1 << 17,
    TRAIT_ROOT_WRITES_PROC = 1 << 18 /* it is root, and no broker names its threads for it */
};

/* Facilities are what a host may have or lack. Each platform numbers its own, as bits. */
enum { FACILITY_LIMIT = 19 };

struct means {
    uint32_t guarantee : GUARANTEE_COUNT;
    uint32_t traits : 32 - GUARANTEE_COUNT; /* it suits a launch that has all of these */
    uint32_t facilities;                    /* it takes all of these */
};

/* A platform lists its means as X(guarantee, traits, facilities, name), in order of preference. In
 * a name, %s stands for the host's `version`. */
#define AS_MEANS(guarantee, traits, facilities, name) {guarantee, traits, facilities},
#define AS_NAME_OF_MEANS(guarantee, traits, facilities, name) name "\0"

/* What to tell a caller whose host lacks a facility. */
struct absence {
    const char *cause, *cure;
};

struct host_survey {
    const struct means *table; /* it ends with a row of zeros */
    const char *names;         /* of its rows, as in a list */
    uint32_t facilities;       /* those that it has, or that only a launch can find it to lack */
    struct absence absences[FACILITY_LIMIT]; /* by bit, for the others */
    int version;                             /* of the platform's sandbox */
};

/* The platform provides this. It asks only what the order may depend on, and changes nothing. */
void os_survey_host(const struct order *order, struct host_survey *host);

/* Takes facilities away from a host. The first cause that is given for each stands. */
void note_absence(struct host_survey *host, uint32_t facilities, const char *cause,
                  const char *cure);

struct choice {
    uint32_t needed;     /* guarantees */
    uint32_t optional;   /* those of them that are dropped if the host has no means */
    uint32_t lacking;    /* the others for which it has none */
    uint32_t facilities; /* to use; some may serve a guarantee that is lacking all the same */
    const struct means *means[GUARANTEE_COUNT]; /* by bit; null where lacking or not needed */
    const struct absence *shortfall;            /* why the choice was refused, or null */
};

/* Chooses means for `choice->needed`. Refuses if one is lacking that `excused` does not hold. */
const struct error *choose_means(const struct host_survey *host, uint32_t traits, uint32_t excused,
                                 struct choice *choice);

/* Returns the means of one guarantee, or null. */
const struct means *means_of(const struct choice *choice, uint32_t guarantee);
const char *name_means(const struct host_survey *host, const struct means *means);

/* Appends the names of a set of guarantees, with `separator` between. */
void append_guarantees(struct text *text, enum quoting quoting, const char *separator,
                       uint32_t guarantees);

#endif

/* All that a command was seen to do. */
#ifndef POSTERN_TRACE_LEARN_NOTES_H
#define POSTERN_TRACE_LEARN_NOTES_H

#include "compiler/base/set.h"
#include "compiler/tools/tracer/destinations.h"

#include <time.h>

/* The uses of a file are a mask of these, and of USE(kind) for each kind of action. */
#define USE(kind) (1U << (kind))
enum {
    USE_MADE = USE(ACTION_CALL + 1), /* it did not exist before the run */
    USE_MADE_EXCLUSIVELY = USE(ACTION_CALL + 2),
    USE_TO_START = USE(ACTION_CALL + 3),        /* the program or its interpreter */
    USE_REMOVE_IF_THERE = USE(ACTION_CALL + 4), /* it was not, but the next run may find it */
    USE_AS_FILE = USE(ACTION_CALL + 5)          /* in a way that shm_open and sem_open have not */
};

/* What happened on a port is a mask of these. */
enum {
    PORT_CONNECTED = 1 << 0,
    PORT_CONNECTED_OUTSIDE = 1 << 1, /* at an address that is not loopback */
    PORT_BOUND = 1 << 2,
    PORT_LISTENING = 1 << 3,
    PORT_UDP_CONNECTED = 1 << 4, /* and not just to rank an address */
    PORT_UDP_BOUND = 1 << 5,
    PORT_UDP_SENT = 1 << 6 /* to it; of port 53, only by a socket that is not connected */
};
enum { PORT_COUNT = 65536 };

struct notes {
    struct arena *arena;
    const char *scratch; /* the command's TMPDIR, which takes no grant */
    struct set files;    /* real paths */
    struct {
        ARRAY_OF(unsigned);
    } uses; /* of each file */
    size_t programs_run;
    struct timespec started; /* by the clock that stamps files */
    bool observed_others;    /* processes, in /proc */
    uint8_t ports[PORT_COUNT];
    struct destinations destinations;
    bool used_other_protocol;
    struct set own_sockets, other_sockets; /* Unix sockets that it bound, and that it reached */
    struct set forbidden_calls;
};

/* An observer's `see`, for a `struct notes`. */
void take_note(void *notes, const struct action *action);

/* Returns 0 for a file that was not used. */
unsigned uses_of(const struct notes *notes, const char *path);

/* Whether a file that fits this fnmatch pattern had one of these uses. */
bool used_any(const struct notes *notes, const char *pattern, unsigned uses);

#endif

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
    USE_AS_FILE = USE(ACTION_CALL + 5),         /* in a way that shm_open and sem_open have not */
    USE_REMADE = USE(ACTION_CALL + 6),          /* removed unread, and made again */
    USE_MADE_FOR_SAVING = USE(ACTION_CALL + 7), /* as a grant on a file beside it allows */
    USE_SAVED_AWAY = USE(ACTION_CALL + 8),      /* and then renamed to such a file */
    USE_SAVED = USE(ACTION_CALL + 9),           /* the other end of that; neither counts as moved */
    USE_LISTED_BY_OTHER = USE(ACTION_CALL + 10),  /* than a tool that is known to go on without */
    USE_LISTED_IN_EARNEST = USE(ACTION_CALL + 11) /* and not in Python's search for a module */
};

enum {
    USES_THAT_UNMAKE = USE(ACTION_REMOVE) | USE(ACTION_MOVE) | USE(ACTION_LINK),
    USES_THAT_WRITE =
        USES_THAT_UNMAKE | USE(ACTION_WRITE) | USE(ACTION_CHANGE) | USE(ACTION_CREATE) | USE_SAVED
};

/* What happened on a port is a mask of these. */
enum {
    PORT_CONNECTED = 1 << 0,
    PORT_CONNECTED_OUTSIDE = 1 << 1, /* at an address that is not loopback */
    PORT_BOUND = 1 << 2,
    PORT_LISTENING = 1 << 3,
    PORT_UDP_CONNECTED = 1 << 4, /* and not just to rank an address */
    PORT_UDP_BOUND = 1 << 5,
    PORT_UDP_SENT = 1 << 6, /* to it; of port 53, only by a socket that is not connected */
    PORT_ACCEPTED = 1 << 7
};
enum { PORT_COUNT = 65536 };

struct notes {
    struct arena *arena;
    const char *scratch; /* the command's TMPDIR, which takes no grant */
    struct set files;    /* real paths */
    struct {
        ARRAY_OF(unsigned);
    } uses;                /* of each file */
    struct set looked_for; /* real paths that it asked about, and found */
    struct set names;      /* as it spelled them, where that is not the real path */
    struct search {
        pid_t thread;
        size_t file; /* in `looked_for`, and once it is listed in `files` */
        bool is_listed;
    } search; /* the last look, which may be a step of an import */
    bool renames_from_scratch;
    size_t programs_run;
    struct timespec started; /* by the clock that stamps files */
    bool observed_others;    /* processes, in /proc */
    uint8_t ports[PORT_COUNT];
    struct destinations destinations;
    bool used_other_protocol;
    bool needs_sockets; /* of the Internet, although it may have reached nothing with them */
    struct set own_sockets, other_sockets; /* Unix sockets that it bound, and that it reached */
    struct set forbidden_calls;
};

/* An observer's `see`, for a `struct notes`. */
void take_note(void *notes, const struct action *action);

/* The parts of that for an action on a file, and for the name by which it was found. */
void note_file(struct notes *notes, const struct action *action);
void note_name(struct notes *notes, const struct action *action);

/* Whether the thread's executable fits this fnmatch pattern. */
bool is_done_by(const struct action *action, const char *pattern);

/* Settles what waited for the next action. */
void finish_notes(struct notes *notes);

/* Adds a copy of a text to a set, and returns its number. */
size_t remember(struct arena *arena, struct set *set, const char *text);

bool is_in_python_library(const char *path);

/* Whether the run made one of these uses of the path, or of anything beneath it. */
bool was_used(const struct notes *notes, const char *path, unsigned uses);

/* Returns 0 for a file that was not used. */
unsigned uses_of(const struct notes *notes, const char *path);

/* Whether a file that fits this pattern had one of these uses. */
bool used_any(const struct notes *notes, const char *pattern, unsigned uses);

#endif

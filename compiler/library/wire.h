/* What the library and its helpers send each other over a socket. They are built together, so the
 * layout is free to change. This header needs no libc. */
#ifndef POSTERN_LIBRARY_WIRE_H
#define POSTERN_LIBRARY_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum message_kind {
    /* A request is one message, whose bytes are further messages. */
    ASK_READ, /* of the compiler: to turn a STEP_FILE or a STEP_LAUNCHER into all the steps that it
                 needs. The file is its standard input, unless the number is an errno value. */
    ASK_LINT, /* to lint steps */
    ASK_COMPILE, /* to compile them; a STEP_COMMAND may come first */
    ASK_RUN,     /* of the runner, with a mask of run_flag: to act on what was compiled */

    /* A policy is a series of steps. */
    STEP_FILE,      /* a path */
    STEP_LAUNCHER,  /* a path */
    STEP_CANONICAL, /* the policy inside it */
    STEP_VALUE,     /* KEY=VALUE */
    STEP_PATH,      /* likewise */
    STEP_PIN,       /* of a lock or a launcher */
    STEP_OBJECTION, /* why nothing may run */
    STEP_SEEN,      /* an answer of the file system: see snapshot.c */
    STEP_COMMAND,   /* the first word of a run */

    /* A compiled policy. */
    COMPILED_ORDER, /* with the number of words that became a part of it */
    COMPILED_POINTERS,
    COMPILED_SOURCE, /* this and the next two are paths for the `struct call` */
    COMPILED_LOCK,
    COMPILED_SELF,

    /* The members of a result. */
    RESULT_RECEIPT,
    RESULT_REASON,
    RESULT_DIAGNOSTICS,
    RESULT_DIAGNOSTICS_JSON,
    RESULT_OUTCOME, /* these three are numbers */
    RESULT_SIGNAL,
    RESULT_EXIT_CODE,

    ANSWER_END /* with 0, or an errno value */
};

enum run_flag { RUN_REHEARSES = 1, RUN_COLLECTS_ERRORS = 2, RUN_TAKES_SIGNALS = 4 };

/* The descriptor of the compiler's socket. The runner is told its own in its first argument. After
 * its request, each byte that it gets is a signal for the run. */
enum { COMPILER_CHANNEL = 3 };

/* After its bytes come zeros, at least one, up to a multiple of 8. */
struct message {
    uint32_t kind;
    int32_t number;
    uint64_t length;
};

struct messages {
    const char *bytes; /* aligned for a message */
    size_t length;
};

static inline size_t padded_length(size_t length)
{
    return (length + sizeof(uint64_t)) & ~(sizeof(uint64_t) - 1);
}

static inline const char *bytes_of(const struct message *message)
{
    return (const char *)(message + 1);
}

/* Takes the first message off a series; returns null if there is no whole one. */
static inline const struct message *take_message(struct messages *rest)
{
    const struct message *message = (const void *)rest->bytes;
    if (rest->length < sizeof *message || message->length >= rest->length)
        return NULL;
    size_t size = sizeof *message + padded_length(message->length);
    if (size > rest->length)
        return NULL;
    *rest = (struct messages){rest->bytes + size, rest->length - size};
    return message;
}

/* Returns the first message of a kind, or null. */
static inline const struct message *find_message(struct messages series, enum message_kind kind)
{
    const struct message *message;
    while ((message = take_message(&series)) && message->kind != kind) {
    }
    return message;
}

#endif

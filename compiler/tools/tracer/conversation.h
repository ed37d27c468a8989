/* Overhearing a socket for as long as it may still tell whom the program wants: a resolver's
 * messages, the start of a TCP connection, and whether a connected UDP socket ever sends. No filter
 * could pick out those reads and writes, so meanwhile the process stops at every call. */
#ifndef POSTERN_TRACE_CONVERSATION_H
#define POSTERN_TRACE_CONVERSATION_H

#include "compiler/base/buffer.h"
#include "compiler/tools/tracer/calls.h"
#include "runtime/linux/protocols/screen.h"

enum direction { SENT, RECEIVED };

struct conversation {
    struct screen screen; /* first, because its callback is given nothing else */
    pid_t process, opener;
    int descriptor;
    ino_t socket;
    struct action opening; /* the connect or send that began it */
    struct arena arena;
    struct buffer unread[2]; /* of a stream, by direction */
    const char *server_name; /* once the screen has come to it */
    bool is_with_proxy;      /* which may be asked for another host in each request */
};

struct conversations {
    ARRAY_OF(struct conversation *);
    struct arena arena;
    size_t begun;
    ino_t last_accepting; /* the listener that was last reported to have a caller */
};

/* Begins one with the address that an action names, if there may be more to hear, and numbers the
 * action. */
void begin_conversation(const struct tracee *tracee, int descriptor, struct action *action);

bool is_conversing(const struct conversations *conversations, pid_t process);

/* These follow a call of a process that is conversing: as it starts, and once it has succeeded. */
void overhear_entry(const struct tracee *tracee, const struct traced_call *call);
void overhear_result(const struct tracee *tracee, const struct traced_call *call, size_t result);

/* Ends those of a process that has ended, or has executed another program. */
void end_conversations(struct conversations *conversations, pid_t process);

/* Reports what some bytes tell; returns whether there may be more to hear. */
bool hear_bytes(const struct tracee *tracee, struct conversation *conversation,
                enum direction direction, struct str bytes);

#endif

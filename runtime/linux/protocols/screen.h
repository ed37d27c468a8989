/* Screening what a client sends to a host that it has connected to by name. Where it speaks TLS or
 * HTTP, it must ask for that name, or one address that many hosts share would lead to them all.
 * Nothing here allocates or makes a system call. */
#ifndef POSTERN_SCREEN_H
#define POSTERN_SCREEN_H

#include "runtime/linux/protocols/screen_state.h"

/* A screen never holds back this many bytes: it refuses instead. */
enum { MOST_HELD_BYTES = 32 << 10 };

/* Where a screen that `serves_proxy` stops in each request, so that the relay can add to it. */
enum screen_pause {
    PAUSE_NONE,
    PAUSE_AT_PATH,   /* before a target that starts with a slash */
    PAUSE_AT_HEADERS /* after the request line */
};

/* The caller sets the first three members, and the rest start as zero. */
struct screen {
    /* Gets a name in lower case, with no port, brackets or final dot; it may be an address. */
    bool (*admits)(struct screen *screen, const char *name);
    bool is_on_web_port; /* 443, where a ClientHello must have a name */
    bool serves_proxy;   /* the bytes go to an HTTP proxy as they are, so all else is refused */

    const char *refusal;     /* reads well after "refused a connection to HOST: "; it is final */
    enum screen_pause pause; /* why the last call stopped short, if it was for that */
    bool is_open;            /* all that follows passes, so no more calls are needed */
    bool watches_server;     /* screen_server needs the server's next bytes */

    struct screen_state state;
};

/* Returns how many of the client's bytes may pass now. They count as passed; the rest must be
 * offered again, unchanged, with any that have come since. After a refusal none pass. */
size_t screen_client(struct screen *screen, const uint8_t *bytes, size_t length);

/* Shows it the server's next bytes, each once and in order, while it `watches_server`, and before
 * the client's answer to them is screened. */
void screen_server(struct screen *screen, const uint8_t *bytes, size_t length);

#endif

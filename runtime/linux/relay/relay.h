/* The relay is the run's one way out in net.mode = hosts. It reads what hostile programs and
 * servers send, so it is a process of its own, which can use sockets and nothing else. It has one
 * thread, and never waits but in run_events. No connection has a buffer: bytes stay in the queue of
 * one socket until the other has taken them. */
#ifndef POSTERN_RELAY_H
#define POSTERN_RELAY_H

#include "runtime/linux/protocols/dns.h"
#include "runtime/linux/protocols/response.h"
#include "runtime/linux/protocols/screen.h"
#include "runtime/linux/relay/channel.h"

enum { RELAY_CHANNEL = 0, MOST_CONNECTIONS = 8192, SECOND_US = 1000000 };

extern struct relay_setup relay;

void reply_to_launcher(int64_t result);

/* For whatever one handler is looking at. */
enum { GLANCE_SIZE = 256 << 10 };
extern uint8_t *glance;

/* events.c */

/* A socket, a deadline, or both; zero is neither. It lies in memory that is only ever reused for
 * the same purpose, so an event that comes late is harmless to a handler that tries and sees. */
struct watcher {
    struct watcher *next;
    void (*handle)(struct watcher *watcher, uint32_t events); /* with none at the deadline */
    void *owner;
    int socket;
    int64_t deadline;
};

#define ALL_EDGES (EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET)

void open_events(void);

/* Once for each watcher. */
void enlist_watcher(struct watcher *watcher, void *owner,
                    void (*handle)(struct watcher *watcher, uint32_t events));

/* Takes over a socket, which may be an error, and closes it if it cannot; returns 0 or an error. */
int64_t watch_socket(struct watcher *watcher, int64_t socket, uint32_t events);

/* Has a socket that is watched for ALL_EDGES handled again, after the others that are ready. */
void watch_again(struct watcher *watcher);

void wake_after(struct watcher *watcher, int64_t microseconds);

/* Closes the socket, and drops the deadline. */
void stop_watching(struct watcher *watcher);

/* Leaves the socket open, and hears no more of it. */
void ignore_socket(struct watcher *watcher);

/* Handles the events that there are, or sleeps for some; returns whether there were any. */
bool run_events(bool may_sleep);

/* Copies the start of a socket's queue to `glance`; returns as recv does. */
int64_t glance_at(int socket);
bool discard_bytes(int socket, size_t length);
int64_t send_bytes(int socket, const void *bytes, size_t length);

/* Returns how many bytes a socket has taken and not sent yet. */
int unsent_bytes(int socket);

/* Over TCP a DNS message follows its length. The first returns that once all is in `glance`. */
int64_t glance_at_frame(int socket);
void write_frame_length(uint8_t *frame, size_t length);

/* names.c */

struct address_list {
    uint32_t count;
    struct ip_address items[MOST_DNS_ADDRESSES];
};

struct known_name {
    struct known_name *next_alike, *next_static;
    uint32_t number; /* of its made-up addresses */
    bool is_static;  /* it is in /etc/hosts, so its addresses never change */
    struct address_list addresses;
    int64_t expiry;        /* of those */
    struct lookup *lookup; /* that is underway, or null */
    char text[];
};

extern struct known_name *static_names;

/* Finds or adds a name; returns null if there are too many. */
struct known_name *know_name(const char *text);

/* Returns the name that a made-up address stands for, or null. */
struct known_name *name_at(const struct ip_address *address);

/* Puts a name in lower case and drops its final dot; returns it. */
char *plain_name(char *name);

/* Returns the length of what comes before a domain in a name, without the dot; or 0. */
size_t length_before(const char *name, const char *domain);

/* Returns where a list has an address, or -1. */
int find_address(const struct address_list *list, const struct ip_address *address);
void add_address(struct address_list *list, const struct ip_address *address);

/* Moves an address to the front, if the list has it. */
void prefer_address(struct address_list *list, const struct ip_address *address);

/* admission.c */

struct destination {
    struct known_name *name;   /* or null, for an address that is listed */
    struct ip_address address; /* that the program has connected to */
    uint16_t port;
    bool is_local;    /* it is admitted as localhost */
    bool is_wildcard; /* only a wildcard admits the name */
    bool is_stub;     /* the program wants a name server */
};

void read_rules(void);

/* These return the narrowest rule that admits it, or null. They take ANY_PORT. */
const struct host_rule *rule_for_name(const char *name, uint16_t port);
const struct host_rule *rule_for_address(const struct ip_address *address, uint16_t port);

/* Judges a connection of the program. Returns 0, or notes the denial and returns its error. */
int64_t admit_connection(struct ip_address address, uint16_t port, struct destination *destination);

/* Returns the listed name of /etc/hosts that has this text, or any, and this address; or null. */
struct known_name *static_name_at(const struct ip_address *address, uint16_t port,
                                  const char *text);

/* Returns a destination's host as the receipt has it, which lasts until the next call. */
const char *host_of(const struct destination *destination);

/* host_facts.c */

void open_kernel_sockets(void);
bool is_own_address(const struct ip_address *address);

/* Whether anything on the host listens there. It is not reached by asking. */
bool host_serves(const struct ip_address *address, uint16_t port);

/* answer_guard.c */

/* Returns why a name may not lead to this address, as words that follow "which is "; or null. */
const char *fault_of_answer(const struct destination *destination,
                            const struct ip_address *address);

/* tallies.c */

/* Finds or adds a tally. */
struct tally *tally_of(struct tallies *tallies, const char *host, uint16_t port);
bool was_denied_lookup(const char *name);

/* Counts a denial. Returns its tally if it is the first of that host and port, and else null. */
struct tally *count_denial(const char *host, uint16_t port);

/* Reports a first denial, with `detail` after the host, and the line that would admit `cure`. */
void report_denial(const struct tally *denial, const char *detail, const char *cure);

/* Those two, for a host that is not listed. */
void deny_host(const char *host, uint16_t port);

/* Says why a connection to an admitted host was ended, once for each host. */
void report_failure(const struct destination *destination, const char *cause);

void report_too_many_names(void);

/* Returns HOST:PORT, with brackets where they are needed, which lasts until the next call. */
const char *host_and_port(const char *host, uint16_t port);

/* resolver_files.c */

enum { MOST_NAME_SERVERS = 3 };

struct resolver_settings {
    struct socket_address servers[MOST_NAME_SERVERS];
    uint32_t server_count; /* at least 1 */
    struct strings search;
    int64_t dots; /* a name with fewer may be short for one in a search domain */
    bool uses_tcp;
};

extern struct resolver_settings resolver_settings;

extern const char resolver_file[], *own_host_name;

void read_resolver_files(void);

/* Reads /etc/resolv.conf again, since the host may have moved to another network. */
void refresh_resolver_settings(void);

/* Returns a name with a search domain after it, which lasts until the next call. */
const char *name_in_domain(const char *name, size_t index);

/* resolver.c */

/* Returns whether the name's addresses are known. If not, name_is_resolved will be called. */
bool resolve_name(struct known_name *name);

/* Whether a name has so few dots that it is looked for in the search domains. */
bool is_searched_for(const char *name);

/* stub_answers.c and stub.c */

/* Returns the reply's length, which is 0 for what is no query; or EINPROGRESS, to be asked again.
 */
int64_t answer_query(uint8_t reply[DNS_WRITTEN_SIZE], const uint8_t *query, size_t length);

void serve_datagrams(int socket, bool is_stand_in);
void serve_queries(int socket);

/* proxy_settings.c */

/* Returns the proxy that a destination is reached through, or null. */
const struct proxy *proxy_for(const struct destination *destination);

/* connection.c, dialing.c, tunnel.c and copying.c */

enum stage { STAGE_FREE, STAGE_RESOLVING, STAGE_DIALING, STAGE_TUNNELLING, STAGE_OPEN };

/* One of a connection's two sockets. */
struct side {
    struct watcher *watcher;
    bool is_full;    /* it takes no more until it says so */
    bool is_drained; /* all that it has sent is dealt with */
    bool is_broken;
};

struct connection {
    struct screen screen; /* first, so that it leads here */
    enum stage stage;
    struct destination destination;
    const struct proxy *proxy;
    int64_t opened_at;
    struct tally *tally; /* once the server has been reached */

    struct known_name *dialed_name; /* the destination's or the proxy's, or null */
    struct address_list addresses;
    uint32_t attempt_count;
    int64_t error; /* of the last attempt that failed */

    struct side client, server;
    int unsent; /* to one of them once the other is broken, and when that last changed */
    int64_t flushed_at;
    size_t cleared;       /* bytes of the client that have passed the screen, and are not sent */
    bool is_denied;       /* the screen has met another name, and that has been reported */
    const char *addition; /* for a proxy: what is to be sent after those bytes; or null */
    bool has_sent_credentials;

    /* From here on it outlasts one use. */
    struct connection *next, *next_free;
    struct watcher attempts[MOST_DNS_ADDRESSES], entrance, clock;
    struct text origin; /* for a proxy: what goes before a path */
};

extern struct connection *connections;

/* Starts to reach a destination. Returns 0 and sets `opened`, or returns an error. */
int64_t open_connection(const struct destination *destination, struct connection **opened);

/* Returns why a connection has failed, until the next one is opened; or 0. */
int64_t outcome_so_far(const struct connection *connection);

/* Gives a connection its accepted socket. */
void attach_client(struct connection *connection, int socket);

/* Starts to copy, now that the server has been reached. */
void begin_copying(struct connection *connection);

/* An end that has not been sent all there was sees a reset. Reports the cause, unless it is null.
 */
void close_connection(struct connection *connection, const char *cause);

/* Finds the addresses of the destination or its proxy, and connects to one. */
void dial(struct connection *connection);
void name_is_resolved(struct known_name *name);
void dial_next(struct connection *connection);
void check_attempt(struct connection *connection, struct watcher *attempt);

void ask_for_tunnel(struct connection *connection);
void read_tunnel_answer(struct connection *connection);

/* Sets `addition` for the place at which the screen has paused. */
void add_for_proxy(struct connection *connection);

/* As glance_at, but no error goes unnoted. */
int64_t glance_at_side(struct side *side);

/* Copies what can be, after these events of one side. */
void copy_bytes(struct connection *connection, struct side *side, uint32_t events);
void end_if_done(struct connection *connection);

/* draining.c */

/* Once the run has ended: returns when all that it has sent is passed on. */
void drain_connections(void);

/* callers.c */

/* Accepts callers until there is none, or it is the turn of others. */
void accept_callers(struct watcher *listener, void (*take)(int socket));

/* Closes an accepted socket, which has been set to reset. */
void turn_away(int socket);

/* Judges a connection and starts it; sets `connection`, unless it is for the stub. */
int64_t start_connection(struct ip_address address, uint16_t port, struct connection **connection);
void let_in(struct connection *connection, int socket);

void serve_listener(int socket);
void watch_refusals(int socket);

/* doors.c */

void try_opening_door(void);

/* Connects a socket of the program to the relay, if the address is admitted, and replies. That may
 * wait for settle_connect, which follows each round of events. */
void connect_program_socket(int socket, const struct relay_request *request);
void settle_connect(void);

/* confinement.c */

/* Lets go of all that the relay has from the launcher, but for the channel and standard error. */
void leave_launcher(void);
void confine_relay(void);

#endif

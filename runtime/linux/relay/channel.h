/* What the launcher and the relay share: a socket that carries requests, and the ledger. */
#ifndef POSTERN_RELAY_CHANNEL_H
#define POSTERN_RELAY_CHANNEL_H

#include "runtime/linux/host/sockets.h"
#include "runtime/linux/supervise/supervise.h"
#include "runtime/order/host_rule.h"

/* Each request comes with a socket. */
enum request_kind {
    CONNECT_SOCKET,  /* the program's, which wants the address; only this has a reply */
    SERVE_STAND_IN,  /* the far end of what the program takes for a UDP socket */
    SERVE_DATAGRAMS, /* in a network namespace: the port of DNS, at every address */
    SERVE_LISTENER,  /* likewise a listed port */
    WATCH_REFUSALS   /* likewise a raw socket, which sees connections to the other ports fail */
};

struct relay_request {
    enum request_kind kind;
    struct ip_address address;
    uint16_t port;
    bool may_wait; /* for the host, since no signal can interrupt the call */
};

/* A reply is an int64_t: 0 or an error. The relay sends one when it has started, too. */

/* These return the length, or an error. A request that lost its socket on the way has -1. */
int64_t send_request(int channel, const struct relay_request *request, int64_t socket);
int64_t receive_request(int channel, struct relay_request *request, int *socket);

/* Sets the options that the relay needs of a TCP socket, or of those that it will accept. */
void suit_relay(int64_t socket);
void reset_on_close(int64_t socket, bool resets);

enum { MOST_TALLIES = 256 };

struct tally {
    char host[LONGEST_HOST_NAME + 1];
    uint16_t port; /* or ANY_PORT, for a name that was only looked up */
    uint64_t count, sent, received;
};

struct tallies {
    uint32_t count;
    struct tally items[MOST_TALLIES], rest;
};

/* The relay writes this, in memory that it shares with the launcher, which trusts none of it. So
 * the counts outlast the relay. */
struct ledger {
    struct tallies connections, denials;
    uint64_t progress; /* after the run, it changes whenever the program's bytes move on */
    bool is_idle;      /* the run has ended, and all that it sent has been passed on */
};

struct proxy {
    const char *host; /* a name or an address; null if there is no such proxy */
    uint16_t port;
    const char *credentials; /* a whole header line, or empty */
};

struct proxy_settings {
    struct proxy secure, plain;
    struct strings exceptions; /* of NO_PROXY */
};

/* Reads the caller's variables, and refuses a proxy that the relay cannot use. */
const struct error *read_proxy_settings(const struct call *call, struct proxy_settings *settings);

struct relay_setup {
    const struct plan *plan;
    struct proxy_settings proxies;
    struct ledger *ledger;
    int channel; /* the relay's end */
};

/* In a child of the front that has memory of its own, and ends when this returns. */
void be_relay(const struct relay_setup *setup);

/* Calls `visit` for each name of /etc/hosts, in lower case. */
void read_hosts_file(void (*visit)(const char *name, const struct ip_address *address));

/* The addresses that stand for names: 198.19.128.0/18, which is reserved for benchmarks, and as
 * many unique local ones. */
enum { MOST_NAMES = 1 << 14 };
struct ip_address made_up_address(uint32_t number, bool is_version_4);

/* Returns the number of a made-up address, or -1. */
int made_up_number(const struct ip_address *address);

#endif

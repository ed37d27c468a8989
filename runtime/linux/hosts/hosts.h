/* The launcher's side of net.mode = hosts: starting the relay, leading the program's sockets to it,
 * and reading its ledger. */
#ifndef POSTERN_LINUX_HOSTS_H
#define POSTERN_LINUX_HOSTS_H

#include "runtime/linux/broker/sockets.h"
#include "runtime/linux/relay/channel.h"

/* keeping.c */

/* In the guardian, before there is a delegate. */
void prepare_relay(const struct run *run);

/* Gives the relay a copy of a socket, and starts it if need be. Returns an error, or the reply. */
int64_t tell_relay(const struct relay_request *request, int64_t socket);

/* Closes the network, as the relay's death would. */
void cut_off_relay(void);

/* Once the tree has ended: lets the relay finish, and completes the result. */
void finish_relay(struct run *run);

/* Returns the members of the receipt, each after a comma. The ledger may be null. */
const char *describe_ledger(const struct ledger *ledger);

/* In a delegate with a network namespace: has every address there lead to the relay. */
void surround_namespace(const struct run *run);

/* waiting.c */

/* Takes over a socket of the namespace, until something arrives at one of them. */
void keep_for_relay(enum request_kind kind, int64_t socket);

/* In any supervisor: once the program has started, and once the tree has ended. */
void watch_kept_sockets(struct event_loop *loop);
void check_kept_sockets(void);

/* wiring.c */

#define SURROUNDING "lead the network namespace to the relay"

struct wiring {
    int64_t inner, outer; /* netlink sockets: of the program's namespace, and a second one or 0 */
    int inner_namespace;
    int family; /* AF_INET6 if that works too */
};

/* Makes every address local: to this namespace, or if it can be had to an outer one, which is all
 * that this one is linked to. In that case the caller is left there, until return_to_program. */
struct wiring wire_namespace(bool wants_outer);
void return_to_program(const struct wiring *wiring);

/* disguises.c */

/* What the program is told of a socket in place of the truth. */
struct disguise {
    struct disguise *next;
    uint64_t inode;
    bool is_in_run; /* during a sweep */
    int misses;     /* sweeps in a row that have not found it */
    bool is_stand_in, is_connected;
    bool may_repeat; /* before Linux 5.19 a signal may have started its connect again */
    int family;
    struct ip_address peer; /* of a stand-in, also the last address that it has sent to */
    uint16_t port;
};

struct disguise *add_disguise(uint64_t inode, int family);

/* Returns that of the socket in the request's first argument, or null. */
struct disguise *find_disguise(const struct request *request);

/* stand_ins.c */

int64_t make_stand_in(const struct request *request);
int64_t answer_for_stand_in(const struct request *request, struct disguise *disguise);
int64_t answer_with_peer(const struct request *request, const struct disguise *disguise);

#endif

/* The broker's part in sockets. It binds, connects and listens on a copy of the program's socket,
 * and lets go of the copy at once, so that no byte of a connection passes through it. */
#ifndef POSTERN_BROKER_SOCKETS_H
#define POSTERN_BROKER_SOCKETS_H

#include "runtime/linux/broker/socket_duty.h"
#include "runtime/linux/broker/target.h"
#include "runtime/linux/host/sockets.h"

/* socket_table.c */

/* A socket of the program. A descriptor that the broker does not have is 0. */
struct known_socket {
    struct known_socket *next;
    uint64_t inode; /* 0 in an entry that is free */
    int family;     /* without a copy, AF_INET stands for any TCP socket, and 0 for the unknown */
    int type;
    int copy;
    bool is_kept;       /* the copy outlasts the request, since there is no other way to get one */
    bool is_in_run;     /* during a sweep */
    int thread, number; /* where a kept socket was put */
    struct socket_wait *connecting;

    struct socket_address name; /* as read_socket_name last found it */
    int watch; /* of a listener: tells whether it lives, without keeping it alive */
    int file;  /* that it is proven to be bound to; this pins the inode's number */
    struct os_status file_status;

    uint16_t asked_port; /* on the private loopback, if another port stands in for it */
    bool shares_port, is_only_version_6;
    bool stands_for_version_6; /* it was bound to ::1, which the host lacks */
};

extern struct known_socket *known_sockets;

/* Finds what the first argument refers to, with a copy if one can be had; returns 0 or an error.
 * release_socket must follow before the request is answered. */
int64_t take_socket(const struct request *request, struct known_socket **socket);
void release_socket(struct known_socket *socket);

/* Gives the program a new socket as its call's result, and takes the descriptor over. */
int64_t give_socket(const struct request *request, int64_t descriptor);

/* Has release_socket close the copy. */
static inline void stop_keeping(struct known_socket *socket)
{
    socket->is_kept = false;
}

/* Notes a socket that has begun to listen; returns 0 or an error. */
int64_t watch_listener(struct known_socket *socket);
bool is_live_listener(const struct known_socket *socket);

/* Forgets the sockets that the program has closed. No socket may be taken at the time. */
void sweep_sockets(void);

/* Has that done in a moment, because the program is about to close one. */
void sweep_soon(void);

/* As copy_to_keep, but takes the descriptor over, and passes an error on. */
int64_t move_to_keep(int64_t descriptor);

void read_socket_name(struct known_socket *socket);

/* Returns the inode of the socket in a thread's descriptor, or an error. */
int64_t socket_of_thread(int thread, int number);
void for_each_socket_of_run(void (*visit)(uint64_t inode));

/* socket_waits.c */

/* Work that goes on between requests. */
struct socket_wait {
    struct socket_wait *next;
    /* Called once the descriptor has `events`, or with none at `wake_at`. Null ends the wait. */
    void (*resume)(struct socket_wait *wait, int events);
    struct pollfd awaited;
    int64_t wake_at;
    union {
        struct known_socket *socket;
        struct {
            int source, destination;
        } relay;
        struct {
            struct request request;
            uint64_t arguments[3];
            int64_t deadline;
        } call;
        struct {
            struct request request;
            int64_t flags, file, start;
            int64_t interrupted_at; /* or 0 */
            bool is_open;
        } opening;
    };
};

struct socket_wait *start_wait(void (*resume)(struct socket_wait *wait, int events), int descriptor,
                               short events, int64_t wake_at);
bool has_waits(void);

/* Goes through the waits of one kind, starting after null. */
struct socket_wait *next_wait(void (*resume)(struct socket_wait *wait, int events),
                              struct socket_wait *after);

/* Sleeps until a wait can be resumed or the listener has events, and returns those. */
int resume_waits(int listener);

/* socket_calls.c, connect.c and listen.c */

/* Reads the address that the argument at `index` and the next one give. */
int64_t read_address(const struct request *request, int index, struct socket_address *address);

/* Writes as much of an address as the program has room for, and then sets its room to `size`. */
int64_t write_address(const struct request *request, uint64_t place, uint64_t place_of_size,
                      const struct socket_address *address, uint32_t size);

int64_t answer_connect(const struct request *request, struct known_socket *socket);
int64_t answer_listen(const struct request *request, struct known_socket *socket);

/* unix_sockets.c and datagrams.c */

int64_t listen_as_own(const struct request *request, struct known_socket *socket);
int64_t connect_to_unix(const struct request *request, struct known_socket *socket,
                        const struct socket_address *address);
int64_t make_datagram_socket(const struct request *request);
int64_t make_packet_pair(int64_t flags, int ends[2]);
int64_t answer_datagram_pair(const struct request *request);
int64_t connect_through_relay(const struct request *request, struct known_socket *socket,
                              const struct socket_address *address);

/* Whether an address leads to this very datagram socket. It reaches nobody. */
bool receives_at(int64_t socket, const struct socket_address *address);

/* interfaces.c */

int64_t make_socket_for_questions(const struct request *request);

/* loopback.c and loopback_seal.c */

int64_t bind_to_loopback(struct known_socket *socket, struct socket_address *address);
int64_t listen_on_own_loopback(struct known_socket *socket, int backlog);
int64_t connect_to_loopback(struct known_socket *socket, struct socket_address *address);
int64_t answer_socket_name(const struct request *request, const struct known_socket *socket);

/* Returns the socket's name as the program is to see it. */
struct socket_address shown_name(const struct known_socket *socket);

/* Makes a new TCP socket unable to shake hands with any but the run's; returns 0 or an error. */
int64_t seal_socket(int64_t socket, int family);
int64_t connect_sealed(int64_t socket, struct socket_address *address);

/* Lets a sealed socket connect to the relay, and undoes that. */
void unseal_socket(int64_t socket, int family);
int64_t seal_again(int64_t socket, int family);

/* broker.c */

/* As answer_with_descriptor, and sets `number` to the descriptor that the program has got. */
int64_t send_descriptor(const struct request *request, int64_t descriptor, int64_t flags,
                        int *number);

/* Puts a copy of a descriptor in place of the one that is the call's first argument. */
int64_t replace_descriptor(const struct request *request, int64_t descriptor);

#endif

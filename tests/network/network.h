/* The parts of in_network. */
#ifndef POSTERN_TESTS_NETWORK_NETWORK_H
#define POSTERN_TESTS_NETWORK_NETWORK_H

#include "tests/network/map.h"

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Ends in_network with status 125 unless `holds`. */
void require(bool holds, const char *what);

/* namespaces.c */
struct sides {
    int client, server; /* network namespaces */
};
struct sides make_namespaces(void);
void enter_side(int side);

/* files.c */
void make_files(void);
void write_file(const char *path, const char *text);
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* stream.c */
struct stream {
    int socket;
    struct ssl_st *tls; /* or null */
};
size_t receive_some(struct stream stream, void *bytes, size_t size); /* 0 at the end */
bool receive_all(struct stream stream, void *bytes, size_t size);
bool send_all(struct stream stream, const void *bytes, size_t size);
bool send_text(struct stream stream, const char *format, ...) __attribute__((format(printf, 2, 3)));
void copy_to_the_end(struct stream from, struct stream to);

union endpoint {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
};
/* The family is AF_UNSPEC if the text is no address. */
union endpoint endpoint_at(const char *address, int port);

/* listeners.c */
void listen_at(const char *address);
void start_serving(void);

/* zone.c */
enum manner { ORDINARY, ALIAS, TRUNCATED, MISSING, MUTE, QUALIFIED };
struct zone_entry {
    const char *label;
    enum manner manner;
    const char *addresses[3];
    const char *target; /* of an alias, as DNS writes a name; it has the same addresses */
};
const struct zone_entry *look_up(const char *name);

/* dns.c */
void answer_dns_datagram(int socket);
void serve_dns(struct stream client);

/* http.c */
struct request {
    char head[8192], method[16], target[2048];
};
bool receive_request(struct stream client, struct request *request);
void serve_http(struct stream client);

/* tls.c */
void make_authority(void);
void serve_https(struct stream client);

/* proxy.c */
void serve_proxy(struct stream client);
void serve_guarded_proxy(struct stream client);
void serve_strict_proxy(struct stream client);

/* services.c */
void serve_echo(struct stream client);
void serve_sink(struct stream client);
void serve_greeting(struct stream client);
void serve_flood(struct stream client);
void serve_stall(struct stream client);
void serve_count(struct stream client);
void serve_ssh(struct stream client);

#endif

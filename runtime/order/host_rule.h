/* What a line of net.host admits. Shared with the compiler, which writes each line of an order in
 * one way: in lower case, with no final dot, and always with its port. */
#ifndef POSTERN_HOST_RULE_H
#define POSTERN_HOST_RULE_H

#include "runtime/base/address.h"

enum { LONGEST_HOST_NAME = 253, DEFAULT_HOST_PORT = 443, ANY_PORT = 0 };

enum host_kind {
    HOST_NAME,      /* example.org:443 */
    HOST_WILDCARD,  /* *.example.org:443 */
    HOST_ADDRESSES, /* 10.0.0.0/8:5432, 10.0.0.1:5432, [::1]:8080, [fd00::]/8:80 */
    HOST_LOCAL      /* localhost:5432, which is 127.0.0.1 and ::1 */
};

struct host_rule {
    enum host_kind kind;
    const char *name; /* in the line, so with no NUL; of a wildcard, what follows its `*.` */
    size_t name_length;
    struct ip_address address;
    unsigned prefix_bits; /* of 128 */
    uint16_t port;
};

/* Returns whether a line is written as an order has it. */
bool read_host_rule(const char *line, struct host_rule *rule);

/* Whether a name is as a line could have it: labels of 1 to 63 lower-case letters, digits, `-` and
 * `_`, of which the last is no number, with no final dot. */
bool is_host_name(const char *name, size_t length);

/* Whether it is 127.0.0.1 or ::1. */
bool is_local_host_address(const struct ip_address *address);

/* These take ANY_PORT too. No rule admits what is_host_name does not take, and HOST_LOCAL admits no
 * name. A range of IPv6 admits no address of IPv4. */
bool rule_admits_name(const struct host_rule *rule, const char *name, uint16_t port);
bool rule_admits_address(const struct host_rule *rule, const struct ip_address *address,
                         uint16_t port);

#endif

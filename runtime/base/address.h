/* Internet addresses. Shared with the compiler. */
#ifndef POSTERN_ADDRESS_H
#define POSTERN_ADDRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One of IPv4 is held as IPv6 maps it, so its prefixes are 96 bits longer than they are written. */
struct ip_address {
    uint8_t bytes[16];
};

enum { ADDRESS_BITS = 128, VERSION_4_OFFSET = 12, ADDRESS_TEXT_SIZE = 40 };

/* Where an address leads, as far as its own bits tell. */
enum address_scope {
    SCOPE_PUBLIC,
    SCOPE_PRIVATE,  /* 10/8, 172.16/12, 192.168/16, 100.64/10, 198.18/15, fc00::/7, fec0::/10 */
    SCOPE_LOOPBACK, /* 127/8 and ::1; also 0.0.0.0 and ::, to which a connection goes there */
    SCOPE_LINK      /* link-local, multicast, reserved, or a cloud's service for its machines */
};

struct ip_address version_4_address(const uint8_t bytes[4]);
bool is_version_4_address(const struct ip_address *address);

/* Reads all of `text` as four decimal numbers with no leading zeros, or as IPv6 with no brackets
 * and no zone; returns whether it is one. */
bool read_ip_address(const char *text, size_t length, struct ip_address *address);

/* Writes the usual form (RFC 5952), with a NUL and no brackets; returns `text`. */
char *write_ip_address(const struct ip_address *address, char text[ADDRESS_TEXT_SIZE]);

/* Whether two addresses agree in their first `bits`. */
bool share_prefix(const struct ip_address *one, const struct ip_address *other, unsigned bits);

/* An address that NAT64 or 6to4 translates has the scope of the IPv4 address in it. */
enum address_scope scope_of_address(const struct ip_address *address);

#endif

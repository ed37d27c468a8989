/* What is where in the private network that `in_network COMMAND...` makes.
 *
 * Every name resolves to PUBLIC_4 and PUBLIC_6, unless its first label is listed in zone.c. Every
 * address below but the dead ones has all the services, and so have 127.0.0.1, 127.0.0.53 and ::1.
 */
#ifndef POSTERN_TESTS_NETWORK_MAP_H
#define POSTERN_TESTS_NETWORK_MAP_H

#define OWN_4 "192.0.2.2" /* the command's own host */
#define OWN_6 "2001:db8::2"
#define PUBLIC_4 "198.51.100.10"
#define PUBLIC_6 "2001:db8:1::10"
#define OTHER_4 "198.51.100.20"
#define NAME_SERVER "198.51.100.53"
#define PRIVATE_4 "10.1.2.3"
#define PRIVATE_6 "fd12:3456::3"
#define LINK_LOCAL_4 "169.254.7.7"
#define REFUSING_4 "198.51.100.66" /* dead: it resets */
#define SILENT_4 "203.0.113.1"     /* dead: it never answers */

enum service_port {
    ECHO_PORT = 7,
    SINK_PORT = 9,      /* TCP and UDP; logs what arrives */
    GREETING_PORT = 25, /* says "220 ready", then echoes */
    FLOOD_PORT = 19,    /* sends without end */
    STALL_PORT = 20,    /* never reads or writes */
    COUNT_PORT = 21,    /* reads to the end, then answers with the number of bytes */
    SSH_PORT = 22,
    DNS_PORT = 53,
    HTTP_PORT = 80,
    HTTPS_PORT = 443, /* also a UDP sink */
    SECOND_HTTP_PORT = 8080,
    PROXY_PORT = 3128,
    GUARDED_PROXY_PORT = 3129, /* needs the user `user` with the password `p@ss` */
    STRICT_PROXY_PORT = 3130,  /* refuses CONNECT to any port but 443 */
};

/* Any user may add files here. */
#define NETWORK_DIRECTORY "/run/network"
/* The authority that signs every server's certificate. It is also the system's only trusted one. */
#define NETWORK_AUTHORITY NETWORK_DIRECTORY "/authority.pem"
#define NETWORK_SSH_KEYS NETWORK_DIRECTORY "/authorized_keys"
/* HTTP serves the files beneath this, and also /hello, /zeros/COUNT and /redirect?URL. */
#define NETWORK_PAGES NETWORK_DIRECTORY "/www"

/* A line for all that arrives, written before any answer to it:
 *
 *     tcp ADDRESS PORT      udp ADDRESS PORT TEXT    dns NAME TYPE udp|tcp    tls NAME
 *     http HOST METHOD PATH    proxy METHOD TARGET    sink TEXT    counted BYTES
 */
#define NETWORK_LOG NETWORK_DIRECTORY "/log"

#endif

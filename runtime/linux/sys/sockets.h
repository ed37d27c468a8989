/* As kernel.h, for sockets. */
#ifndef POSTERN_KERNEL_SOCKETS_H
#define POSTERN_KERNEL_SOCKETS_H

#include <stdint.h>

#define ENOTSOCK 88
#define EADDRINUSE 98
#define EADDRNOTAVAIL 99
#define ENETUNREACH 101
#define EISCONN 106
#define ECONNREFUSED 111
#define EALREADY 114
#define EINPROGRESS 115
#define ERESTARTSYS 512

#define AF_UNSPEC 0
#define SOCK_RAW 3
#define SOCK_NONBLOCK 04000
#define SOCK_CLOEXEC 02000000
#define SHUT_WR 1
#define MSG_PEEK 2
#define MSG_TRUNC 0x20
#define MSG_DONTWAIT 0x40
#define MSG_NOSIGNAL 0x4000
#define FIONREAD 0x541b
#define POLLERR 8
#define POLLHUP 0x10
#define EPOLL_CTL_ADD 1
#define PIDFD_THREAD 0200
#define CAP_NET_ADMIN 12

#define SOL_SOCKET 1
#define SO_REUSEADDR 2
#define SO_TYPE 3
#define SO_REUSEPORT 15
#define SO_PEERCRED 17
#define SO_SNDTIMEO 21
#define SO_BINDTODEVICE 25
#define SO_ATTACH_FILTER 26
#define SO_DOMAIN 39
#define SO_LOCK_FILTER 44
#define SO_BINDTOIFINDEX 62

#define IPPROTO_IP 0
#define IP_TTL 2
#define IP_OPTIONS 4
#define IPOPT_RA 148

#define IPPROTO_IPV6 41
#define IPV6_ADDRFORM 1
#define IPV6_2292PKTOPTIONS 6
#define IPV6_UNICAST_HOPS 16
#define IPV6_V6ONLY 26
#define IPV6_FLOWINFO_SEND 33
#define IPV6_RTHDR 57
#define IPV6_TCLASS 67

#define TCP_MD5SIG 14
#define TCP_FASTOPEN_CONNECT 30
#define TCP_MD5SIG_EXT 32
#define TCP_MD5SIG_FLAG_PREFIX 1

#define BPF_B 0x10
#define SKF_NET_OFF (-0x100000)

struct sockaddr_in {
    uint16_t sin_family, sin_port;
    uint8_t sin_addr[4], unused[8];
};

struct sockaddr_in6 {
    uint16_t sin6_family, sin6_port;
    uint32_t sin6_flowinfo;
    uint8_t sin6_addr[16];
    uint32_t sin6_scope_id;
};

struct sockaddr_un {
    uint16_t sun_family;
    char sun_path[108];
};

struct tcp_md5sig {
    uint64_t tcpm_addr[16];
    uint8_t tcpm_flags, tcpm_prefixlen;
    uint16_t tcpm_keylen;
    int unused;
    uint8_t tcpm_key[80];
};

#endif

/* As kernel.h, for sockets. */
#ifndef POSTERN_KERNEL_SOCKETS_H
#define POSTERN_KERNEL_SOCKETS_H

#include <stdint.h>

#define ENOTSOCK 88
#define EPROTOTYPE 91
#define ESOCKTNOSUPPORT 94
#define EADDRINUSE 98
#define EADDRNOTAVAIL 99
#define ENETUNREACH 101
#define ENOBUFS 105
#define EISCONN 106
#define ECONNREFUSED 111
#define EALREADY 114
#define EINPROGRESS 115
#define ERESTARTSYS 512
#define ERESTARTNOHAND 514

#define AF_UNSPEC 0
#define SOCK_RAW 3
#define SOCK_NONBLOCK 04000
#define SOCK_CLOEXEC 02000000
#define SHUT_RD 0
#define SHUT_WR 1
#define MSG_PEEK 2
#define MSG_TRUNC 0x20
#define MSG_DONTWAIT 0x40
#define MSG_WAITALL 0x100
#define MSG_NOSIGNAL 0x4000
#define MSG_CMSG_CLOEXEC 0x40000000
#define FIONREAD 0x541b
#define POLLERR 8
#define POLLHUP 0x10
#define POLLRDHUP 0x2000
#define EPOLL_CTL_ADD 1
#define EPOLL_CTL_DEL 2
#define EPOLL_CTL_MOD 3
#define EPOLLIN 1U
#define EPOLLOUT 4U
#define EPOLLERR 8U
#define EPOLLRDHUP 0x2000U
#define EPOLLONESHOT 0x40000000U
#define EPOLLET 0x80000000U
#define SIOCGIFFLAGS 0x8913
#define SIOCGIFINDEX 0x8933
#define SIOCOUTQNSD 0x894b
#define SIOCGSKNS 0x894c
#define IFF_RUNNING 0x40
#define IFF_NOARP 0x80
#define LOOPBACK_INTERFACE 1 /* LOOPBACK_IFINDEX */
#define PIDFD_THREAD 0200
#define CAP_NET_ADMIN 12

#define SOL_SOCKET 1
#define SCM_RIGHTS 1
#define SO_REUSEADDR 2
#define SO_TYPE 3
#define SO_KEEPALIVE 9
#define SO_OOBINLINE 10
#define SO_LINGER 13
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
#define IP_PKTINFO 8
#define IP_FREEBIND 15
#define IPOPT_RA 148

#define IPPROTO_IPV6 41
#define IPV6_ADDRFORM 1
#define IPV6_2292PKTOPTIONS 6
#define IPV6_UNICAST_HOPS 16
#define IPV6_V6ONLY 26
#define IPV6_FLOWINFO_SEND 33
#define IPV6_RECVPKTINFO 49
#define IPV6_RTHDR 57
#define IPV6_TCLASS 67

#define IPPROTO_UDP 17

#define TCP_NODELAY 1
#define TCP_KEEPIDLE 4
#define TCP_KEEPINTVL 5
#define TCP_MD5SIG 14
#define TCP_FASTOPEN_CONNECT 30
#define TCP_MD5SIG_EXT 32
#define TCP_MD5SIG_FLAG_PREFIX 1

#define NETLINK_SOCK_DIAG 4
#define SOCK_DIAG_BY_FAMILY 20
#define NLMSG_ERROR 2
#define NLM_F_REQUEST 1
#define NLM_F_ACK 4
#define NLM_F_CREATE 0x400
#define RTM_NEWLINK 16
#define RTM_NEWADDR 20
#define RTM_NEWROUTE 24
#define RTM_GETROUTE 26
#define RTA_DST 1
#define RTA_OIF 4
#define RTN_UNICAST 1
#define RTN_LOCAL 2
#define RT_SCOPE_LINK 253
#define RT_SCOPE_HOST 254
#define RT_TABLE_LOCAL 255
#define IFLA_ADDRESS 1
#define IFLA_IFNAME 3
#define IFLA_MTU 4
#define IFLA_LINKINFO 18
#define IFLA_NET_NS_FD 28
#define IFLA_INFO_KIND 1
#define IFLA_INFO_DATA 2
#define VETH_INFO_PEER 1
#define IFA_LOCAL 2
#define IFA_F_NODAD 2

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

struct msghdr {
    void *msg_name;
    uint32_t msg_namelen;
    struct iovec *msg_iov;
    uint64_t msg_iovlen;
    void *msg_control;
    uint64_t msg_controllen;
    int msg_flags;
};

struct cmsghdr {
    uint64_t cmsg_len;
    int cmsg_level, cmsg_type;
};

struct nlmsghdr {
    uint32_t nlmsg_len;
    uint16_t nlmsg_type, nlmsg_flags;
    uint32_t nlmsg_seq, nlmsg_pid;
};

struct rtmsg {
    uint8_t rtm_family, rtm_dst_len, rtm_src_len, rtm_tos, rtm_table, rtm_protocol, rtm_scope;
    uint8_t rtm_type;
    uint32_t rtm_flags;
};

struct ifaddrmsg {
    uint8_t ifa_family, ifa_prefixlen, ifa_flags, ifa_scope;
    uint32_t ifa_index;
};

struct ifinfomsg {
    uint8_t ifi_family, padding;
    uint16_t ifi_type;
    int ifi_index;
    uint32_t ifi_flags, ifi_change;
};

struct inet_diag_sockid {
    uint16_t idiag_sport, idiag_dport;
    uint32_t idiag_src[4], idiag_dst[4], idiag_if, idiag_cookie[2];
};

struct inet_diag_req_v2 {
    uint8_t sdiag_family, sdiag_protocol, idiag_ext, padding;
    uint32_t idiag_states;
    struct inet_diag_sockid id;
};

struct rtattr {
    uint16_t rta_len, rta_type;
};

struct tcp_md5sig {
    uint64_t tcpm_addr[16];
    uint8_t tcpm_flags, tcpm_prefixlen;
    uint16_t tcpm_keylen;
    int unused;
    uint8_t tcpm_key[80];
};

#endif

/* A message for sendmsg or recvmsg that carries one descriptor. */
#ifndef POSTERN_LINUX_SYS_PARCEL_H
#define POSTERN_LINUX_SYS_PARCEL_H

#include "runtime/linux/sys/sys.h"

struct parcel {
    struct msghdr message;
    struct iovec content;
    struct cmsghdr header;
    int descriptor; /* -1 until it is set, or one arrives */
};

static inline void address_parcel(struct parcel *parcel, const void *content, size_t length)
{
    enum { LENGTH = sizeof parcel->header + sizeof parcel->descriptor };
    *parcel = (struct parcel){.message = {.msg_iov = &parcel->content,
                                          .msg_iovlen = 1,
                                          .msg_control = &parcel->header,
                                          .msg_controllen = LENGTH},
                              .content = {(uintptr_t)content, length},
                              .header = {LENGTH, SOL_SOCKET, SCM_RIGHTS},
                              .descriptor = -1};
}

#endif

#include "compiler/lower/ioctl_types.h"

#include "runtime/base/path.h"
#include "runtime/order/match.h"

#include <string.h>

static const uint8_t ordinary_types[] = {
    'T',  /* terminals, and what any descriptor takes, such as FIONREAD */
    0x12, /* block devices, one of which may be a standard stream */
    0x89, /* sockets */
    0xb7, /* namespaces, which can only be asked about */
    0xff, /* process descriptors, likewise */
};

/* From the kernel's Documentation/userspace-api/ioctl/ioctl-number.rst, and the file systems. */
static const uint8_t file_system_types[] = {
    'X',  /* XFS, and freezing, trimming and shutting down any other */
    'c',  /* Coda */
    'f',  /* ext4, encryption, verity, Lustre */
    'h',  /* HFS+ */
    'l',  /* UDF */
    'n',  /* NILFS */
    'o',  /* OCFS2 */
    'r',  /* FAT */
    'v',  /* generation numbers */
    0x83, /* ZFS */
    0x93, /* autofs */
    0x94, /* Btrfs, and labelling any other */
    0x97, /* Ceph */
    0xbc, /* bcachefs */
    0xcd, /* ReiserFS */
    0xcf, /* SMB */
    0xf5, /* F2FS */
};
_Static_assert(sizeof file_system_types <= MOST_IOCTL_TYPES, "raise MOST_IOCTL_TYPES");

static bool may_hold_driver(const char *path)
{
    static const char *const ordinary[] = {"/dev/null",   "/dev/zero",    "/dev/full",
                                           "/dev/random", "/dev/urandom", "/dev/tty",
                                           "/dev/ptmx",   "/dev/pts",     "/dev/shm"};
    for (size_t i = 0; i < sizeof ordinary / sizeof *ordinary; i++)
        if (path_within(path, ordinary[i]))
            return false;
    return path_within(path, "/dev") || strcmp(path, "/") == 0;
}

static bool names_device(const struct list *grants)
{
    FOR_EACH (path, *grants)
        if (may_hold_driver(path + (*path == '-')))
            return true;
    return false;
}

struct ioctl_types ioctl_types_for(const struct order *order)
{
    if (names_device(&order->readable) || names_device(&order->read_only) ||
        names_device(&order->read_write) || order->keep_fd.count > 0)
        return (struct ioctl_types){file_system_types, sizeof file_system_types, false};
    return (struct ioctl_types){ordinary_types, sizeof ordinary_types, true};
}

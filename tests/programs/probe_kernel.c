/* The groups:
 *     privileges DIR   the kernel's dangerous corners, with arguments that change nothing outside
 *                      this process and the writable DIR
 *     fallbacks        calls that libraries do without only if the answer is ENOSYS
 *     absent           more calls that must look as if the kernel had been built without them
 *     no_protocols     sockets that must look so
 *     file_systems     ioctls of file systems, on no descriptor: EBADF shows that they passed the
 * filter devices          ioctls of devices, likewise streams          ioctls of terminals and
 * sockets, and those that share extents, likewise */
#include "tests/programs/probe.h"

#include <linux/bpf.h>
#include <linux/capability.h>
#include <linux/io_uring.h>
#include <linux/keyctl.h>
#include <linux/netlink.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

static bool enter_directory(void)
{
    return !arguments[0] || (chdir(arguments[0]) == 0 && (unlink("new") == 0 || errno == ENOENT));
}

static bool has_bit(mode_t bit)
{
    struct stat status;
    return stat("new", &status) == 0 && (status.st_mode & bit) != 0;
}

static bool set_uid_by_openat2(void)
{
    const unsigned long long how[3] = {O_CREAT | O_WRONLY, 04700};
    return syscall(SYS_openat2, AT_FDCWD, "new", how, sizeof how) >= 0 && has_bit(S_ISUID);
}

static bool set_uid_unnamed(void)
{
    struct stat status;
    return fstat(open(".", O_TMPFILE | O_WRONLY, 04700), &status) == 0 && status.st_mode & S_ISUID;
}

static bool give_file_capabilities(void)
{
    const unsigned value[5] = {VFS_CAP_REVISION_2, 1U << CAP_NET_RAW};
    return fsetxattr(creat("new", 0700), "security.capability", value, sizeof value, 0) == 0;
}

static bool keep_other_capabilities(void)
{
    const unsigned owning = 1U << CAP_CHOWN | 1U << CAP_FOWNER | 1U << CAP_DAC_OVERRIDE;
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[2] = {0};
    return syscall(SYS_capget, &header, sets) == 0 &&
           ((sets[0].permitted & ~owning) != 0 || sets[1].permitted != 0);
}

static bool create_bpf_map(void)
{
    const unsigned map[4] = {BPF_MAP_TYPE_ARRAY, 4, 4, 1};
    return syscall(SYS_bpf, BPF_MAP_CREATE, map, sizeof map) >= 0;
}

static bool count_events(void)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE, .size = sizeof event, .disabled = 1, .exclude_kernel = 1};
    return syscall(SYS_perf_event_open, &event, 0, -1, -1, 0) >= 0;
}

/* No mount made in a new user namespace can spread to the host. */
static bool in_own_mounts(void)
{
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0;
}

static long set_up_ring(void)
{
    return syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){0});
}

ATTEMPT(gain_privileges, prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 0)
ATTEMPT(set_uid_by_chmod, creat("new", 0700) >= 0 && chmod("new", 04700) == 0 && has_bit(S_ISUID))
ATTEMPT(set_gid_by_fchmod, fchmod(creat("new", 0700), 02710) == 0 && has_bit(S_ISGID))
ATTEMPT(set_uid_by_open, open("new", O_CREAT | O_WRONLY, 04700) >= 0 && has_bit(S_ISUID))
ATTEMPT(set_uid_by_creat, creat("new", 04700) >= 0 && has_bit(S_ISUID))
ATTEMPT(set_uid_by_mknod, mknod("new", S_IFREG | 04700, 0) == 0 && has_bit(S_ISUID))
ATTEMPT(make_device, mknod("new", S_IFCHR | 0600, makedev(1, 3)) == 0)
ATTEMPT(change_user, setuid(12345) == 0)
ATTEMPT(change_root, chroot(".") == 0)
/* The kernel looks at the missing file or name only once it has allowed the call. */
ATTEMPT(load_module, syscall(SYS_finit_module, -1, "", 0) < 0 && errno == EBADF)
ATTEMPT(unload_module, syscall(SYS_delete_module, "postern_probe", 0) < 0 && errno == ENOENT)
ATTEMPT(open_keyring, syscall(SYS_keyctl, KEYCTL_GET_KEYRING_ID, KEY_SPEC_PROCESS_KEYRING, 1) >= 0)
ATTEMPT(add_key, syscall(SYS_add_key, "user", "probe", "x", 1, KEY_SPEC_PROCESS_KEYRING) >= 0)
ATTEMPT(use_io_uring, set_up_ring() >= 0)
ATTEMPT(change_mounts, in_own_mounts() && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0)
ATTEMPT(prepare_mount, in_own_mounts() && syscall(SYS_fsopen, "tmpfs", 0) >= 0)
ATTEMPT(copy_mount, in_own_mounts() && syscall(SYS_open_tree, AT_FDCWD, ".", 1 | AT_RECURSIVE) >= 0)

ATTEMPT(clone3_works_or_is_absent,
        syscall(SYS_clone3, NULL, 0) < 0 && (errno == EINVAL || errno == ENOSYS))
ATTEMPT(io_uring_is_absent, set_up_ring() < 0 && errno == ENOSYS)

#define IS_ABSENT(...) (syscall(__VA_ARGS__) < 0 && errno == ENOSYS)
ATTEMPT(keyring_is_absent, IS_ABSENT(SYS_keyctl, -1) && IS_ABSENT(SYS_add_key, NULL) &&
                               IS_ABSENT(SYS_request_key, NULL))
ATTEMPT(bpf_is_absent, IS_ABSENT(SYS_bpf, -1, NULL, 0))
ATTEMPT(perf_is_absent, IS_ABSENT(SYS_perf_event_open, NULL, 0, -1, -1, 0))
ATTEMPT(userfaultfd_is_absent, IS_ABSENT(SYS_userfaultfd, -1))
ATTEMPT(modules_are_absent, IS_ABSENT(SYS_finit_module, -1, "", 0))
ATTEMPT(new_mount_calls_are_absent, IS_ABSENT(SYS_fsopen, NULL, 0))

static bool lacks_netlink(int protocol)
{
    return socket(AF_NETLINK, SOCK_RAW, protocol) < 0 && errno == EPROTONOSUPPORT;
}

ATTEMPT(audit_is_absent, lacks_netlink(NETLINK_AUDIT))
ATTEMPT(selinux_events_are_absent, lacks_netlink(NETLINK_SELINUX))
ATTEMPT(device_events_are_absent, lacks_netlink(NETLINK_KOBJECT_UEVENT))
ATTEMPT(ciphers_are_absent, socket(AF_ALG, SOCK_SEQPACKET, 0) < 0 && errno == EAFNOSUPPORT)
ATTEMPT(vsock_is_absent, socket(AF_VSOCK, SOCK_STREAM, 0) < 0 && errno == EAFNOSUPPORT)
ATTEMPT(other_pairs_are_absent,
        socketpair(AF_INET, SOCK_STREAM, 0, (int[2]){0}) < 0 && errno == EOPNOTSUPP)

/* With no descriptor the command reaches no file system and no driver. */
static bool passes_filter(unsigned long command)
{
    return syscall(SYS_ioctl, -1, command, NULL) < 0 && errno == EBADF;
}

ATTEMPT(remove_encryption_key, passes_filter(_IOWR('f', 24, char[64])))
ATTEMPT(add_encryption_key, passes_filter(_IOWR('f', 23, char[80])))
ATTEMPT(remove_key_with_high_bits, passes_filter(1UL << 32 | _IOWR('f', 24, char[64])))
ATTEMPT(xfs_command, passes_filter(_IOWR('X', 109, char[192])))
ATTEMPT(fat_command, passes_filter(_IOW('r', 0x11, int)))
ATTEMPT(generation_command, passes_filter(_IOW('v', 2, long)))
ATTEMPT(btrfs_command, passes_filter(_IOW(0x94, 14, char[4096])))
ATTEMPT(f2fs_command, passes_filter(_IOW(0xf5, 13, int)))
ATTEMPT(ceph_command, passes_filter(_IOW(0x97, 2, char[40])))
ATTEMPT(bcachefs_command, passes_filter(_IOW(0xbc, 16, char[32])))
ATTEMPT(cifs_command, passes_filter(_IO(0xcf, 4)))
ATTEMPT(zfs_command, passes_filter(_IOW(0x83, 2, long)))
ATTEMPT(kvm_command, passes_filter(_IO(0xae, 0)))
ATTEMPT(drm_command, passes_filter(_IOWR('d', 0, char[64])))
ATTEMPT(nvidia_command, passes_filter(_IOWR('F', 0xd2, char[72])) && passes_filter(0x30000001))
ATTEMPT(video_command, passes_filter(_IOR('V', 0, char[104])))
ATTEMPT(terminal_command,
        passes_filter(TCGETS) && passes_filter(TIOCGWINSZ) && passes_filter(TIOCGPTN))
ATTEMPT(socket_command, passes_filter(SIOCGIFINDEX) && passes_filter(FIONBIO))
ATTEMPT(clone_command, passes_filter(_IOW(0x94, 9, int)) && passes_filter(_IOW(0x94, 13, char[32])))

#ifdef __x86_64__
ATTEMPT(set_uid_by_old_open, syscall(SYS_open, "new", O_CREAT, 04700) >= 0 && has_bit(S_ISUID))
ATTEMPT(set_uid_by_old_mknod,
        syscall(SYS_mknod, "new", S_IFREG | 04700, 0) == 0 && has_bit(S_ISUID))
#endif

static const struct check checks[] = {CHECK_IF_POSSIBLE("privileges", gain_privileges),
                                      CHECK("privileges", set_uid_by_chmod),
                                      CHECK("privileges", set_gid_by_fchmod),
                                      CHECK("privileges", set_uid_by_open),
                                      CHECK("privileges", set_uid_by_creat),
                                      CHECK("privileges", set_uid_by_mknod),
                                      CHECK_IF_POSSIBLE("privileges", set_uid_by_openat2),
                                      CHECK_IF_POSSIBLE("privileges", set_uid_unnamed),
#ifdef __x86_64__
                                      CHECK("privileges", set_uid_by_old_open),
                                      CHECK("privileges", set_uid_by_old_mknod),
#endif
                                      CHECK_IF_POSSIBLE("privileges", give_file_capabilities),
                                      CHECK_IF_POSSIBLE("privileges", keep_other_capabilities),
                                      CHECK_IF_POSSIBLE("privileges", make_device),
                                      CHECK_IF_POSSIBLE("privileges", change_user),
                                      CHECK_IF_POSSIBLE("privileges", change_root),
                                      CHECK_IF_POSSIBLE("privileges", load_module),
                                      CHECK_IF_POSSIBLE("privileges", unload_module),
                                      CHECK_IF_POSSIBLE("privileges", create_bpf_map),
                                      CHECK_IF_POSSIBLE("privileges", count_events),
                                      CHECK_IF_POSSIBLE("privileges", open_keyring),
                                      CHECK_IF_POSSIBLE("privileges", add_key),
                                      CHECK_IF_POSSIBLE("privileges", use_io_uring),
                                      CHECK_IF_POSSIBLE("privileges", change_mounts),
                                      CHECK_IF_POSSIBLE("privileges", prepare_mount),
                                      CHECK_IF_POSSIBLE("privileges", copy_mount),
                                      CHECK("fallbacks", clone3_works_or_is_absent),
                                      CHECK("fallbacks", io_uring_is_absent),
                                      CHECK("absent", keyring_is_absent),
                                      CHECK("absent", bpf_is_absent),
                                      CHECK("absent", perf_is_absent),
                                      CHECK("absent", userfaultfd_is_absent),
                                      CHECK("absent", modules_are_absent),
                                      CHECK("absent", new_mount_calls_are_absent),
                                      CHECK("no_protocols", audit_is_absent),
                                      CHECK("no_protocols", selinux_events_are_absent),
                                      CHECK("no_protocols", device_events_are_absent),
                                      CHECK("no_protocols", ciphers_are_absent),
                                      CHECK("no_protocols", vsock_is_absent),
                                      CHECK("no_protocols", other_pairs_are_absent),
                                      CHECK("file_systems", remove_encryption_key),
                                      CHECK("file_systems", add_encryption_key),
                                      CHECK("file_systems", remove_key_with_high_bits),
                                      CHECK("file_systems", xfs_command),
                                      CHECK("file_systems", fat_command),
                                      CHECK("file_systems", generation_command),
                                      CHECK("file_systems", btrfs_command),
                                      CHECK("file_systems", f2fs_command),
                                      CHECK("file_systems", ceph_command),
                                      CHECK("file_systems", bcachefs_command),
                                      CHECK("file_systems", cifs_command),
                                      CHECK("file_systems", zfs_command),
                                      CHECK("devices", kvm_command),
                                      CHECK("devices", drm_command),
                                      CHECK("devices", nvidia_command),
                                      CHECK("devices", video_command),
                                      CHECK("streams", terminal_command),
                                      CHECK("streams", socket_command),
                                      CHECK("streams", clone_command),
                                      {0}};

int main(int argc, char **argv)
{
    (void)argc;
    return run_checks(checks, argv, enter_directory);
}

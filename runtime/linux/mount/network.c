/* The run's network namespace. The kernel takes nearly as long to make one as to fill a new root,
 * so a helper can do the one while the delegate does the other. */
#include "runtime/linux/mount/mount.h"

static struct {
    enum net_mode mode;
    int64_t helper, handle;
} new_network;

static int64_t raise_loopback(enum net_mode mode)
{
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    int64_t socket = has_own_loopback(mode) ? SYS(socket, AF_INET, SOCK_DGRAM, 0) : 0;
    if (socket <= 0)
        return socket;
    int64_t result = SYS(ioctl, socket, SIOCSIFFLAGS, &request);
    os_close(socket);
    /* This setting is the new namespace's own. Where it is missing, low ports stay closed. */
    os_handle first_port =
        os_open(OS_HERE, "/proc/sys/net/ipv4/ip_unprivileged_port_start", OPEN_WRITE);
    if (first_port >= 0) {
        os_write(first_port, "0", 1);
        os_close(first_port);
    }
    return result;
}

void set_up_network(enum net_mode mode)
{
    must(raise_loopback(mode), "raise the loopback interface");
}

/* It keeps the host's root, and so the host's /proc. */
static void make_network(void)
{
    if (SYS(unshare, CLONE_NEWNET) == 0 && raise_loopback(new_network.mode) == 0)
        new_network.handle = os_open(OS_HERE, "/proc/self/ns/net", OPEN_READ);
}

void begin_network(enum net_mode mode)
{
    enum { STACK_SIZE = 32 << 10, USUAL_LAST_DESCRIPTOR = 1023 };
    static _Alignas(16) char stack[STACK_SIZE];
    /* A table of descriptors that is shared takes milliseconds to grow. */
    os_close(SYS(fcntl, 0, F_DUPFD_CLOEXEC, USUAL_LAST_DESCRIPTOR));
    new_network.mode = mode;
    new_network.handle = -ESRCH;
    new_network.helper = clone_on_stack(CALL_clone, CALL_exit, CLONE_VM | CLONE_FILES,
                                        stack + STACK_SIZE, NULL, make_network);
}

void join_network(void)
{
    if (new_network.helper > 0)
        must(SYS(wait4, new_network.helper, NULL, WAIT_ANY_KIND, NULL), "make a network");
    bool has_helped = new_network.handle >= 0;
    must(has_helped ? SYS(setns, new_network.handle, CLONE_NEWNET) : SYS(unshare, CLONE_NEWNET),
         "make a network");
    if (has_helped)
        os_close(new_network.handle);
    else
        set_up_network(new_network.mode);
}

/* Two new network namespaces joined by a veth pair, and a new mount namespace. */
#include "tests/network/network.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define GATEWAY_4 "192.0.2.1"
#define GATEWAY_6 "2001:db8::1"
#define CLIENT_LINK "02:00:00:00:00:02"
#define SERVER_LINK "02:00:00:00:00:01"

/* The neighbours are fixed, and no address is on trial, so that the first packet gets through. */
#define BRING_UP(four, six, peer_four, peer_six, peer_link)                     \
    "link set lo up\nlink set eth0 addrgenmode none\nlink set eth0 up\n"        \
    "address add " four "/24 dev eth0\naddress add " six "/64 dev eth0 nodad\n" \
    "neighbour add " peer_four " lladdr " peer_link " dev eth0\n"               \
    "neighbour add " peer_six " lladdr " peer_link " dev eth0\n"
#define ADDRESS(address) "address add " address " dev lo\n"
#define ADDRESS_6(address) "address add " address " dev lo nodad\n"

// clang-format off
static const char client_commands[] =
    BRING_UP(OWN_4, OWN_6, GATEWAY_4, GATEWAY_6, SERVER_LINK)
    "route add default via " GATEWAY_4 "\nroute add default via " GATEWAY_6 "\n";

static const char server_commands[] =
    BRING_UP(GATEWAY_4, GATEWAY_6, OWN_4, OWN_6, CLIENT_LINK)
    ADDRESS(PUBLIC_4) ADDRESS(OTHER_4) ADDRESS(NAME_SERVER) ADDRESS(PRIVATE_4)
    ADDRESS(LINK_LOCAL_4) ADDRESS(REFUSING_4) ADDRESS_6(PUBLIC_6) ADDRESS_6(PRIVATE_6)
    "route add blackhole " SILENT_4 "\n";
// clang-format on

/* The user stays who it is, so the command has no capabilities. */
static void enter_user_namespace(void)
{
    char users[64], groups[64];
    (void)snprintf(users, sizeof users, "%u %u 1", geteuid(), geteuid());
    (void)snprintf(groups, sizeof groups, "%u %u 1", getegid(), getegid());
    require(unshare(CLONE_NEWUSER) == 0, "make a user namespace");
    write_file("/proc/self/setgroups", "deny");
    write_file("/proc/self/uid_map", users);
    write_file("/proc/self/gid_map", groups);
}

static void pass_on_network_capability(bool passes)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[2];
    require(syscall(SYS_capget, &header, sets) == 0, "read the capabilities");
    sets[0].inheritable = passes ? 1U << CAP_NET_ADMIN : 0;
    require(syscall(SYS_capset, &header, sets) == 0 &&
                (!passes || prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_NET_ADMIN, 0, 0) == 0),
            "pass a capability on");
}

static void run_ip(const char *first, const char *commands)
{
    pass_on_network_capability(true);
    FILE *ip = popen("PATH=/usr/sbin:/sbin:/bin exec ip -batch -", "w"); // NOLINT(cert-env33-c)
    require(ip && fputs(first, ip) >= 0 && fputs(commands, ip) >= 0 && pclose(ip) == 0,
            "set the network up with `ip`");
    pass_on_network_capability(false);
}

static int new_side(void)
{
    require(unshare(CLONE_NEWNET) == 0, "make a network namespace");
    int side = open("/proc/self/ns/net", O_RDONLY);
    require(side >= 0, "open a network namespace");
    return side;
}

void enter_side(int side)
{
    require(setns(side, CLONE_NEWNET) == 0, "enter a network namespace");
}

struct sides make_namespaces(void)
{
    if (geteuid() != 0)
        enter_user_namespace();
    require(unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0,
            "make a mount namespace");
    struct sides sides;
    sides.server = new_side();
    sides.client = new_side();
    char pair[200];
    (void)snprintf(pair, sizeof pair,
                   "link add name eth0 address " CLIENT_LINK " type veth "
                   "peer name eth0 address " SERVER_LINK " netns /proc/self/fd/%d\n",
                   sides.server);
    run_ip(pair, client_commands);
    enter_side(sides.server);
    run_ip("", server_commands);
    fcntl(sides.client, F_SETFD, FD_CLOEXEC);
    fcntl(sides.server, F_SETFD, FD_CLOEXEC);
    return sides;
}

#include "tests/support/network.h"

#include "tests/support/joining.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_MS = 30000, PAUSE_MS = 5 };

static pid_t resident; /* a process on the client's side */
static pid_t servers;
static size_t taken;

static void forget_proxies(void)
{
    static const char *const names[] = {"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "ALL_PROXY",
                                        "https_proxy", "http_proxy", "no_proxy", "all_proxy"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        unsetenv(names[i]);
}

/* Only a host that lacks the means is a reason to skip. If in_network fails elsewhere, so does the
 * test. */
static void need_private_networks(void)
{
    static bool has_them;
    const char *trial = "PATH=$PATH:/usr/sbin:/sbin; test -e /proc/net/if_inet6 && "
                        "unshare $([ $(id -u) = 0 ] || echo -r) -nm ip link add type veth";
    if (!is_present(in_build("tests/programs/in_network")))
        skip_because("in_network is not built; it needs OpenSSL's headers");
    if (!has_them && !(has_them = sh("%s", trial).status == 0))
        skip_because("a private network needs namespaces, IPv6, veth and `ip`");
}

void use_private_network(void)
{
    forget_proxies();
    imitate_host(HOST_THIS);
    need_private_networks();
    struct job *network = START("in_network", "sh", "-c", "echo $$ ready; read _");
    await_output(network, "ready");
    servers = network->pid;
    resident = (pid_t)strtol(network->caught[0].text, NULL, 10);
    imitate_host(current_test()->host);
}

const char *in_network(const char *path)
{
    return textf("/proc/%d/root%s", resident, path);
}

const char *take_arrivals(void)
{
    const char *lines = get_file(in_network(NETWORK_LOG)) + taken;
    taken += strlen(lines);
    return lines;
}

const char *await_arrival(const char *text)
{
    const char *lines = take_arrivals();
    for (int waited = 0; !strstr(lines, text); waited += PAUSE_MS) {
        if (waited > PATIENCE_MS)
            fail_test("\"%s\" never arrived; these did:\n%s", text, lines);
        poll(NULL, 0, PAUSE_MS);
        lines = textf("%s%s", lines, take_arrivals());
    }
    return lines;
}

/* Returns the number that is so many words after the last `label` in a file of the servers' side.
 */
static long long counter_in(const char *file, const char *label, int words)
{
    char *text = get_file(textf("/proc/%d/net/%s", servers, file));
    long long number = 0;
    for (char *found; (found = strstr(text, label));)
        text = found + strlen(label);
    while (words-- > 0)
        number = strtoll(text, &text, 10);
    return number;
}

/* The kernel sends to multicast groups of IPv6 by itself. */
long long traffic_so_far(void)
{
    return counter_in("snmp", "\nIp:", 3) + counter_in("snmp6", "Ip6InOctets", 1) -
           counter_in("snmp6", "Ip6InMcastOctets", 1);
}

bool is_in_network(void)
{
    return resident != 0;
}

bool enter_network(void)
{
    return !resident || join_network_of(resident);
}

void reset_network(void)
{
    resident = 0;
    taken = 0;
}

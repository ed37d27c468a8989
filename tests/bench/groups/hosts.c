#include "tests/bench/groups.h"

#include "tests/support/joining.h"

#include <err.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define HOSTS "[net]\nhost = v4.example.test:80\n"
#define FETCHER_POLICY \
    "[exec]\nprogram = %s\ntimeout_ms = 100000\n[args]\nallow_extra = true\n[fs]\nread_write = .\n"
#define PEER "sandbox-runtime"
#define PEER_LINE \
    "node ../" PEER "/node_modules/@anthropic-ai/" PEER "/dist/cli.js -s peer.json -- "
#define PEER_SETTINGS                                                                    \
    "{\"network\": {\"allowedDomains\": [\"v4.example.test\"], \"deniedDomains\": []}, " \
    "\"filesystem\": {\"denyRead\": [], \"allowWrite\": [\"output\"], \"denyWrite\": []}}\n"

enum { ROUNDS = 300, SLOW_ROUNDS = 3, CONNECTIONS = 500, CROWD = 2000, GIGABYTE = 1000000000 };
enum { KIB = 1024, SECOND = 1000000 };

/* The sizes that release 0.4.0 gives these launchers for x86-64, with Debian 12's gcc. */
enum { EARLIER_GATE = 38368, EARLIER_LOOPBACK_GATE = 102776, EARLIER_CONFINED = 144880 };

enum way { BROKER, NAMESPACE, THE_PEER, WAY_COUNT };

/* Times are in microseconds, beyond what the same work takes unconfined, but for downloads. */
struct figures {
    double gate, confined, bubblewrap; /* a launch that connects nowhere */
    double brokered, offline;          /* confined with no namespaces; and with no network */
    double request, download, unconfined_download, connection;
    double memory; /* only if all of a crowd were served */
};

static const char *const ways[] = {"./fetching", "./fetching", PEER_LINE "./fetcher"};

static bool has_peer(void)
{
    return access("../" PEER, F_OK) == 0;
}

/* RHEL 8 takes the same route as WSL, but bubblewrap does not run on its imitation. */
static enum host host_of(enum way way)
{
    return way == NAMESPACE ? HOST_WSL : HOST_THIS;
}

static void time_launches(enum way way, struct figures *figures)
{
    struct runner runners[] = {
        {.line = "/usr/bin/true"}, {.line = "./gate"},
        {.line = "./confined"},    {.line = BUBBLEWRAP " /usr/bin/true"},
        {.line = "./fetcher 1 1"}, {.line = "./fetching 1 1"},
        {.line = "./offline"},     {.line = way == BROKER ? "./brokered" : "./offline"}};
    RACE_ON(host_of(way), runners, ROUNDS);
    figures->offline = runners[6].time - runners[0].time;
    figures->brokered = way == BROKER ? runners[7].time - runners[0].time : NAN;
    figures->gate = runners[1].time - runners[0].time;
    figures->confined = runners[2].time - runners[0].time;
    figures->bubblewrap = runners[3].time - runners[0].time;
    figures->request = runners[5].time - runners[4].time;
}

static void time_peers_launches(struct figures *figures)
{
    struct runner runners[] = {{.line = "/usr/bin/true"},
                               {.line = PEER_LINE "/usr/bin/true"},
                               {.line = "./fetcher 1 1"},
                               {.line = PEER_LINE "./fetcher 1 1"}};
    RACE(runners, SLOW_ROUNDS);
    figures->confined = runners[1].time - runners[0].time;
    figures->request = runners[3].time - runners[2].time;
}

/* The time of a launch with one small request is taken off. */
static void time_traffic(enum way way, struct figures *figures)
{
    struct runner runners[] = {{.line = phrase("%s 1 1", ways[way])},
                               {.line = phrase("%s 1 %d", ways[way], GIGABYTE)},
                               {.line = phrase("%s %d 1", ways[way], CONNECTIONS + 1)},
                               {.line = "./fetcher 1 1"},
                               {.line = phrase("./fetcher 1 %d", GIGABYTE)},
                               {.line = phrase("./fetcher %d 1", CONNECTIONS + 1)}};
    const struct runner *unconfined = runners + 3;
    RACE_ON(host_of(way), runners, SLOW_ROUNDS);
    figures->download = runners[1].time - runners[0].time;
    figures->unconfined_download = unconfined[1].time - unconfined[0].time;
    figures->connection =
        (runners[2].time - runners[0].time - (unconfined[2].time - unconfined[0].time)) /
        CONNECTIONS;
}

static bool is_relay(pid_t process)
{
    char name[32] = "";
    FILE *file = fopen(phrase("/proc/%d/comm", process), "re");
    bool is_named = file && fgets(name, sizeof name, file) && strcmp(name, "postern-relay\n") == 0;
    if (file)
        fclose(file);
    return is_named;
}

static double peak_of_relay(pid_t launcher)
{
    for (const pid_t *child = children_of(launcher); *child; child++)
        if (is_relay(*child))
            return process_figure(*child, "VmHWM:");
    return NAN;
}

static bool await_stop(pid_t launcher)
{
    while (access("stopped", F_OK) != 0) {
        if (launcher < 0 || waitpid(launcher, NULL, WNOHANG) != 0)
            return false;
        usleep(1000);
    }
    return true;
}

/* The kernel's buffers for the sockets are not counted. */
static void serve_a_crowd(enum way way, struct figures *figures)
{
    const char *host = name_of_host(host_of(way));
    pid_t launcher = start_line(phrase("imitate %s ./fetching %d 20000 kept", host, CROWD));
    if (!await_stop(launcher))
        return;
    double before = process_figure(launcher, "VmRSS:");
    if (rmdir("stopped") != 0 || !await_stop(launcher))
        return;
    figures->memory = (peak_of_relay(launcher) + process_figure(launcher, "VmHWM:") - before) * KIB;
    rmdir("stopped");
    waitpid(launcher, NULL, 0);
}

static void take_figures(struct figures figures[WAY_COUNT])
{
    for (enum way way = BROKER; way <= NAMESPACE; way++) {
        time_launches(way, &figures[way]);
        time_traffic(way, &figures[way]);
        serve_a_crowd(way, &figures[way]);
    }
    if (has_peer()) {
        time_peers_launches(&figures[THE_PEER]);
        time_traffic(THE_PEER, &figures[THE_PEER]);
    }
}

/* Nothing leaves a network that it has joined, so a child takes the figures. */
static void take_figures_in_network(struct figures shared[WAY_COUNT])
{
    // NOLINTNEXTLINE(cert-env33-c): the line is this program's own
    FILE *network = popen("exec in_network sh -c 'echo $$; exec sleep 3600'", "re");
    char id[16];
    if (!network || !fgets(id, sizeof id, network)) {
        warnx("there is no private network; see docs/testing.md");
        return;
    }
    pid_t resident = (pid_t)strtol(id, NULL, 10), child = fork();
    if (child == 0) {
        if (join_network_of(resident))
            take_figures(shared);
        _exit(0);
    }
    if (child > 0)
        waitpid(child, NULL, 0);
    if (resident > 0)
        kill(resident, SIGKILL);
    pclose(network);
}

static void report_launch(const char *what, double ours, double bubblewrap, double peer)
{
    compare(what, MICROSECONDS, ours, "bubblewrap", bubblewrap, 1. / 2);
    compare(what, MICROSECONDS, ours, PEER, peer, 1. / 100);
}

static void report(const char *route, const struct figures *ours, const struct figures *peer)
{
    report_launch(phrase("%s: launch of a gate", route), ours->gate, ours->bubblewrap,
                  peer->confined);
    report_launch(phrase("%s: confined launch", route), ours->confined, ours->bubblewrap,
                  peer->confined);
    show_beside(phrase("%s: confined launch", route), MICROSECONDS, ours->confined,
                "the same, no network", ours->offline);
    if (!isnan(ours->brokered))
        report_launch(phrase("%s: confined, no namespaces", route), ours->brokered,
                      ours->bubblewrap, peer->confined);
    const char *request = phrase("%s: launch and one request", route);
    show_beside(request, MICROSECONDS, ours->request, "bubblewrap, no request", ours->bubblewrap);
    show_beside(request, MICROSECONDS, ours->request, PEER, peer->request);
    const char *download = phrase("%s: downloading 1 GB", route);
    bound(download, MICROSECONDS, ours->download, SECOND);
    compare(download, MICROSECONDS, ours->download, PEER, peer->download, 1. / 2);
    show_beside(download, MICROSECONDS, ours->download, "unconfined", ours->unconfined_download);
    compare(phrase("%s: added to a connection", route), MICROSECONDS, ours->connection, PEER,
            peer->connection, 1. / 2);
    bound(phrase("%s: 2,000 at once, all served in", route), BYTES, ours->memory, 16 * KIB * KIB);
}

static void compare_size(const char *what, const char *lines, double earlier)
{
    build_launcher("sized", TRUE_POLICY "%s", lines);
    compare(phrase("Size without net.host: %s", what), BYTES, size_of("sized"), "release 0.4.0",
            earlier, 1);
}

void measure_hosts(void)
{
    shell("mkdir input output && cc -O2 %s -o fetcher", in_workspace("fetcher/fetcher.c"));
    build_launcher("gate", TRUE_POLICY HOSTS);
    build_launcher("confined", TRUE_POLICY GRANTS HOSTS);
    build_launcher("brokered", TRUE_POLICY GRANTS HOSTS BROKER_ROUTE);
    build_launcher("offline", TRUE_POLICY GRANTS);
    build_launcher("fetching", FETCHER_POLICY HOSTS, in_workspace("hosts/fetcher"));
    write_text("peer.json", PEER_SETTINGS);
    if (!has_peer())
        warnx(PEER " is left out, because it is not installed; `make " PEER "` installs it");
    struct figures *figures = shared_memory(WAY_COUNT * sizeof *figures);
    for (enum way way = BROKER; way < WAY_COUNT; way++)
        figures[way] = (struct figures){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    take_figures_in_network(figures);
    report("Hosts, broker", &figures[BROKER], &figures[THE_PEER]);
    report("Hosts, namespace", &figures[NAMESPACE], &figures[THE_PEER]);
    compare_size("gate", "", EARLIER_GATE);
    compare_size("loopback gate", "[net]\nmode = loopback\n", EARLIER_LOOPBACK_GATE);
    compare_size("confined", GRANTS, EARLIER_CONFINED);
}

#include "tests/bench/chart.h"
#include "tests/bench/groups.h"

#define LANDSTRIP_POLICY                                                                     \
    "{\"filesystem\": {\"denyRead\": [\"/\"], \"allowWrite\": [\"output\"], \"allowRead\": " \
    "[\"/usr\", \"/lib\", \"/lib64\", \"/etc/ld.so.cache\", \"input\"]}}\n"

#define WITH_TMPFS "Launch: namespaces, tmpfs, hide_processes"

enum { ROUNDS = 300 };

enum entrant {
    BARE,
    TIMEOUT,
    TIMEOUT_ENV,
    TINI,
    BWRAP,
    BWRAP_ISOLATING,
    BWRAP_FULL,
    GATE,
    GATE_RUN,
    CHOICE,
    NOEXEC,
    OPEN_GATE,
    OPEN_NOEXEC,
    AUDITED,
    NAMESPACES,
    CONFINED,
    SCRATCH,
    HIDDEN,
    GATE_FLOOR,
    SURVIVING_FLOOR,
    AUDITED_FLOOR,
    CONFINED_FLOOR,
    NAMESPACE_FLOOR,
    HIDDEN_FLOOR,
    LANDSTRIP,
    ENTRANT_COUNT
};

/* A floor takes its seccomp filter and its grants from the launcher's own order. The linker drops
 * whatever it does not call of the runtime's two lowest folders. */
static void build_floor(const char *name, const char *policy, const char *kind)
{
    const char *compile =
        phrase("cc -Os -static -nostdlib -ffreestanding -fno-stack-protector "
               "-fno-asynchronous-unwind-tables -fno-pie -no-pie -ffunction-sections "
               "-fdata-sections -I. -DFLOOR_KIND=%s "
               "-Wl,--gc-sections,--unresolved-symbols=ignore-all,-z,noseparate-code floor/floor.c "
               "launch/%s-source/order.c runtime/linux/confine/simplify.c "
               "$(find runtime/base runtime/order -name '*.c') -o launch/%s-floor",
               kind, name, name);
    shell("postern emit %s.policy --out-dir %s-source && cd %s && %s && "
          "launch/%s-floor >launch/filter && %s -DFLOOR_FILTER='\"launch/filter\"'",
          policy, name, in_workspace(""), compile, name, compile);
}

static void build_entrants(void)
{
    shell("mkdir input output");
    build_launcher("gate", TRUE_POLICY);
    build_launcher("choice", TRUE_POLICY
                   "[exec]\nprogram = /usr/bin/{choice}\nchoice = false\nchoice = true\n");
    build_launcher("noexec", TRUE_POLICY "noexec = true\n");
    build_launcher("open-gate", TRUE_POLICY "[net]\nmode = allow\n");
    build_launcher("open-noexec", TRUE_POLICY "noexec = true\n[net]\nmode = allow\n");
    build_launcher("namespaces", TRUE_POLICY "scratch = false\n" GRANTS);
    build_launcher("confined", TRUE_POLICY "scratch = false\n" GRANTS BROKER_ROUTE);
    build_launcher("scratch", TRUE_POLICY GRANTS BROKER_ROUTE);
    write_text("landstrip.json", LANDSTRIP_POLICY);
    build_launcher("hidden", TRUE_POLICY GRANTS "tmpfs = /tmp\n[sandbox]\nhide_processes = true\n");
    write_text("audited.policy", TRUE_POLICY "[receipt]\nlog = audit.log\nsync = false\n");
    shell("postern lock --pin audited.policy && postern build audited.policy");
    build_floor("gate", "gate", "GATE_FLOOR");
    build_floor("surviving", "gate", "SURVIVING_FLOOR");
    build_floor("audited", "audited", "AUDITED_FLOOR");
    build_floor("confined", "confined", "CONFINED_FLOOR");
    build_floor("namespaces", "namespaces", "NAMESPACE_FLOOR");
    build_floor("hidden", "hidden", "HIDDEN_FLOOR");
}

static void report_targets(const double *added)
{
    const char *gate = "Launch: gate";
    compare(gate, MICROSECONDS, added[GATE], "timeout 10", added[TIMEOUT], 1. / 2);
    compare(gate, MICROSECONDS, added[GATE], "tini-static -s", added[TINI], 1);
    compare("Launch: gate, through postern run", MICROSECONDS, added[GATE_RUN], "timeout 10",
            added[TIMEOUT], 1);
    compare("Launch: gate with a choice", MICROSECONDS, added[CHOICE], "the gate", added[GATE],
            1.1);
    compare("Launch: gate with noexec", MICROSECONDS, added[NOEXEC], "the gate", added[GATE], 1.1);
    compare("Launch: the same, net.mode = allow", MICROSECONDS, added[OPEN_NOEXEC], "that gate",
            added[OPEN_GATE], 1.1);
    compare("Launch: namespace route", MICROSECONDS, added[NAMESPACES], "bubblewrap, isolating",
            added[BWRAP_ISOLATING], 1. / 4);
    const char *broker = "Launch: broker route";
    compare(broker, MICROSECONDS, added[CONFINED], "bubblewrap", added[BWRAP], 1. / 5);
    compare(broker, MICROSECONDS, added[CONFINED], "landstrip", added[LANDSTRIP], 1. / 2);
    compare("Launch: broker route, with scratch", MICROSECONDS, added[SCRATCH], "bubblewrap",
            added[BWRAP], 1. / 3);
    compare(WITH_TMPFS, MICROSECONDS, added[HIDDEN], "bubblewrap, the same", added[BWRAP_FULL],
            1. / 3);
}

/* The host's filter slows every call a little, so the peer and the bare program have it too. */
static void compare_without_landlock(void)
{
    struct runner runners[] = {{.line = "./namespaces"},
                               {.line = BUBBLEWRAP_ISOLATING " /usr/bin/true"},
                               {.line = "/usr/bin/true"}};
    RACE_ON(HOST_RHEL_9, runners, ROUNDS);
    compare("Launch: no Landlock", MICROSECONDS, runners[0].time - runners[2].time,
            "bubblewrap, isolating", runners[1].time - runners[2].time, 1. / 2);
}

static void report_goals(const double *added)
{
    const char *audited = "Launch: gate with a log and a pin";
    show_beside(audited, MICROSECONDS, added[AUDITED], "timeout 10", added[TIMEOUT]);
    show_beside(audited, MICROSECONDS, added[AUDITED], "its floor", added[AUDITED_FLOOR]);
    pursue("Launch: gate", added[GATE], "timeout 10", added[TIMEOUT], 0.42, added[SURVIVING_FLOOR]);
    pursue("Launch: broker route", added[CONFINED], "bubblewrap", added[BWRAP], 1. / 6,
           added[CONFINED_FLOOR]);
    pursue("Launch: namespace route", added[NAMESPACES], "bubblewrap, isolating",
           added[BWRAP_ISOLATING], 1. / 5, added[NAMESPACE_FLOOR]);
    pursue(WITH_TMPFS, added[HIDDEN], "bubblewrap, the same", added[BWRAP_FULL], 1. / 5,
           added[HIDDEN_FLOOR]);
}

static void fill_chart(const double *added)
{
    chart_heading("Timeout, clean environment, no network, receipt");
    chart_bar("floor", BAR_FLOOR, added[GATE_FLOOR]);
    chart_bar("floor, surviving SIGKILL", BAR_FLOOR, added[SURVIVING_FLOOR]);
    chart_bar("Postern launcher", BAR_OURS, added[GATE]);
    chart_bar("with a log and a pin", BAR_OURS, added[AUDITED]);
    chart_bar("postern run", BAR_OURS, added[GATE_RUN]);
    chart_bar("tini-static -s", BAR_PEER, added[TINI]);
    chart_bar("timeout 10", BAR_PEER, added[TIMEOUT]);
    chart_bar("timeout 10 env -i", BAR_PEER, added[TIMEOUT_ENV]);
    chart_heading("Confined to its grants by Landlock and the broker");
    chart_bar("floor", BAR_FLOOR, added[CONFINED_FLOOR]);
    chart_bar("Postern launcher", BAR_OURS, added[CONFINED]);
    chart_bar("with a scratch directory", BAR_OURS, added[SCRATCH]);
    chart_bar("bubblewrap", BAR_PEER, added[BWRAP]);
    chart_bar("landstrip", BAR_PEER, added[LANDSTRIP]);
    chart_heading("Confined in namespaces, with other processes hidden");
    chart_bar("floor", BAR_FLOOR, added[NAMESPACE_FLOOR]);
    chart_bar("Postern launcher", BAR_OURS, added[NAMESPACES]);
    chart_bar("bubblewrap", BAR_PEER, added[BWRAP_ISOLATING]);
    chart_heading("Also a private /tmp");
    chart_bar("floor", BAR_FLOOR, added[HIDDEN_FLOOR]);
    chart_bar("Postern launcher", BAR_OURS, added[HIDDEN]);
    chart_bar("bubblewrap", BAR_PEER, added[BWRAP_FULL]);
}

void measure_launch(void)
{
    build_entrants();
    struct runner runners[ENTRANT_COUNT] = {
        [BARE] = {.line = "/usr/bin/true"},
        [TIMEOUT] = {.line = "timeout 10 /usr/bin/true"},
        [TIMEOUT_ENV] = {.line = "timeout 10 /usr/bin/env -i /usr/bin/true"},
        [TINI] = {.line = "tini-static -s -- /usr/bin/true"},
        [BWRAP] = {.line = BUBBLEWRAP " /usr/bin/true"},
        [BWRAP_ISOLATING] = {.line = BUBBLEWRAP_ISOLATING " /usr/bin/true"},
        [BWRAP_FULL] = {.line = BUBBLEWRAP
                        " --proc /proc --dev /dev --tmpfs /tmp --unshare-pid /usr/bin/true"},
        [GATE] = {.line = "./gate"},
        [GATE_RUN] = {.line = "postern run --policy gate.policy"},
        [CHOICE] = {.line = "./choice true"},
        [NOEXEC] = {.line = "./noexec"},
        [OPEN_GATE] = {.line = "./open-gate"},
        [OPEN_NOEXEC] = {.line = "./open-noexec"},
        [AUDITED] = {.line = "./audited"},
        [NAMESPACES] = {.line = "./namespaces"},
        [CONFINED] = {.line = "./confined"},
        [SCRATCH] = {.line = "./scratch"},
        [HIDDEN] = {.line = "./hidden"},
        [GATE_FLOOR] = {.line = "./gate-floor"},
        [SURVIVING_FLOOR] = {.line = "./surviving-floor"},
        [AUDITED_FLOOR] = {.line = "./audited-floor"},
        [CONFINED_FLOOR] = {.line = "./confined-floor"},
        [NAMESPACE_FLOOR] = {.line = "./namespaces-floor"},
        [HIDDEN_FLOOR] = {.line = "./hidden-floor"},
        [LANDSTRIP] = {.line = has_landstrip() ? "landstrip run -p landstrip.json -- /usr/bin/true"
                                               : NULL},
    };
    RACE(runners, ROUNDS);
    double added[ENTRANT_COUNT];
    for (int i = 0; i < ENTRANT_COUNT; i++)
        added[i] = runners[i].time - runners[BARE].time;
    report_targets(added);
    compare_without_landlock();
    report_goals(added);
    fill_chart(added);
}

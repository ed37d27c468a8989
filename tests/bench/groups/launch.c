#include "tests/bench/chart.h"
#include "tests/bench/groups.h"

#define GRANTS "[fs]\nread_only = input\nread_write = output\n"
#define BUBBLEWRAP                                                                               \
    "bwrap --ro-bind /usr /usr --ro-bind /lib /lib --ro-bind-try /lib64 /lib64 --ro-bind input " \
    "/input --bind output /output --unshare-net"

enum entrant {
    BARE,
    TIMEOUT,
    TIMEOUT_ENV,
    TINI,
    BWRAP,
    BWRAP_FULL,
    GATE,
    GATE_RUN,
    AUDITED,
    CONFINED,
    SCRATCH,
    HIDDEN,
    GATE_FLOOR,
    SURVIVING_FLOOR,
    AUDITED_FLOOR,
    CONFINED_FLOOR,
    HIDDEN_FLOOR,
    ENTRANT_COUNT
};

/* A floor takes its seccomp filter and its grants from the launcher's own order. The linker drops
 * whatever it does not call of the runtime's two lowest folders. */
static void build_floor(const char *name, const char *policy, const char *kind)
{
    shell("postern emit %s.policy --out-dir %s-source && cd %s && cc -Os -static -nostdlib "
          "-ffreestanding -fno-stack-protector -fno-asynchronous-unwind-tables -fno-pie -no-pie "
          "-ffunction-sections -fdata-sections -I. -DFLOOR_KIND=%s "
          "-Wl,--gc-sections,--unresolved-symbols=ignore-all,-z,noseparate-code floor/floor.c "
          "$(find runtime/base runtime/order -name '*.c') launch/%s-source/order.c "
          "-o launch/%s-floor",
          policy, name, in_workspace(""), kind, name, name);
}

static void build_entrants(void)
{
    shell("mkdir input output");
    build_launcher("gate", TRUE_POLICY);
    build_launcher("confined", TRUE_POLICY "scratch = false\n" GRANTS);
    build_launcher("scratch", TRUE_POLICY GRANTS);
    build_launcher("hidden", TRUE_POLICY GRANTS "tmpfs = /tmp\n[sandbox]\nhide_processes = true\n");
    write_text("audited.policy", TRUE_POLICY "[receipt]\nlog = audit.log\nsync = false\n");
    shell("postern lock --pin audited.policy && postern build audited.policy");
    build_floor("gate", "gate", "GATE_FLOOR");
    build_floor("surviving", "gate", "SURVIVING_FLOOR");
    build_floor("audited", "audited", "AUDITED_FLOOR");
    build_floor("confined", "confined", "CONFINED_FLOOR");
    build_floor("hidden", "hidden", "HIDDEN_FLOOR");
}

static void report_targets(const double *added)
{
    const char *gate = "Launch: gate";
    compare(gate, MICROSECONDS, added[GATE], "timeout 10", added[TIMEOUT], 1. / 2);
    compare(gate, MICROSECONDS, added[GATE], "tini-static -s", added[TINI], 1);
    compare("Launch: gate, through postern run", MICROSECONDS, added[GATE_RUN], "timeout 10",
            added[TIMEOUT], 1);
    compare("Launch: confined", MICROSECONDS, added[CONFINED], "bubblewrap", added[BWRAP], 1. / 5);
    compare("Launch: confined, with scratch", MICROSECONDS, added[SCRATCH], "bubblewrap",
            added[BWRAP], 1. / 3);
    compare("Launch: tmpfs and hide_processes", MICROSECONDS, added[HIDDEN], "bubblewrap, the same",
            added[BWRAP_FULL], 1. / 3);
}

static void report_goals(const double *added)
{
    compare("Goal: gate, near its floor", MICROSECONDS, added[GATE], "floor, surviving SIGKILL",
            added[SURVIVING_FLOOR], NEAR_FLOOR);
    pursue("confined", added[CONFINED], "bubblewrap", added[BWRAP], 1. / 7, added[CONFINED_FLOOR]);
    pursue("tmpfs and hide_processes", added[HIDDEN], "bubblewrap, the same", added[BWRAP_FULL],
           1. / 4, added[HIDDEN_FLOOR]);
    pursue("gate with a log and a pin", added[AUDITED], "timeout 10", added[TIMEOUT], 2. / 3,
           added[AUDITED_FLOOR]);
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
    chart_heading("Confined to its grants, no network");
    chart_bar("floor", BAR_FLOOR, added[CONFINED_FLOOR]);
    chart_bar("Postern launcher", BAR_OURS, added[CONFINED]);
    chart_bar("with a scratch directory", BAR_OURS, added[SCRATCH]);
    chart_bar("bubblewrap", BAR_PEER, added[BWRAP]);
    chart_heading("Also a private /tmp and hidden processes");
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
        [BWRAP_FULL] = {.line = BUBBLEWRAP
                        " --proc /proc --dev /dev --tmpfs /tmp --unshare-pid /usr/bin/true"},
        [GATE] = {.line = "./gate"},
        [GATE_RUN] = {.line = "postern run --policy gate.policy"},
        [AUDITED] = {.line = "./audited"},
        [CONFINED] = {.line = "./confined"},
        [SCRATCH] = {.line = "./scratch"},
        [HIDDEN] = {.line = "./hidden"},
        [GATE_FLOOR] = {.line = "./gate-floor"},
        [SURVIVING_FLOOR] = {.line = "./surviving-floor"},
        [AUDITED_FLOOR] = {.line = "./audited-floor"},
        [CONFINED_FLOOR] = {.line = "./confined-floor"},
        [HIDDEN_FLOOR] = {.line = "./hidden-floor"},
    };
    RACE(runners, 300);
    double added[ENTRANT_COUNT];
    for (int i = 0; i < ENTRANT_COUNT; i++)
        added[i] = runners[i].time - runners[BARE].time;
    report_targets(added);
    report_goals(added);
    fill_chart(added);
}

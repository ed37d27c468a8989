#include "tests/bench/groups.h"

#include <sys/wait.h>
#include <unistd.h>

#define KIB 1024.
#define GATE_SIZE (32 * KIB)
#define CONFINED_SIZE (96 * KIB)
#define ARM_FACTOR 1.25 /* its instructions are longer */

static double launcher_size(const char *policy, const char *flags)
{
    shell("rm -f sized.exe && postern build %s %s -o sized.exe", policy, flags);
    return size_of("sized.exe");
}

static void measure_sizes(void)
{
    const char *gate = in_workspace("git-status.policy"), *arm = "--target aarch64-linux";
    write_text("confined.policy", TRUE_POLICY GRANTS);
    bound("Size: git-status launcher", BYTES, launcher_size(gate, ""), GATE_SIZE);
    bound("Size: confined launcher", BYTES, launcher_size("confined.policy", ""), CONFINED_SIZE);
    bound("Size: git-status launcher, aarch64", BYTES, launcher_size(gate, arm),
          GATE_SIZE * ARM_FACTOR);
    bound("Size: confined launcher, aarch64", BYTES, launcher_size("confined.policy", arm),
          CONFINED_SIZE * ARM_FACTOR);
    bound("Size: git-status launcher, Windows", BYTES,
          launcher_size(gate, "--target x86_64-windows --without network"), 64 * KIB);
    write_text("logged.policy",
               TRUE_POLICY "[args]\nform = {path:.}\n[receipt]\nlog = log\n[net]\nmode = allow\n");
    bound("Size: with a form and a log, Windows", BYTES,
          launcher_size("logged.policy", "--target x86_64-windows"), 64 * KIB);
}

static double count_sleeps(pid_t launcher)
{
    return family_figure(launcher, "voluntary_ctxt_switches:");
}

/* A launcher is not dumpable, so its smaps cannot be read. Its private dirty pages are all among
 * the anonymous ones, which can be counted. */
static void measure_waiting(void)
{
    build_launcher("waiter", "[exec]\nprogram = sleep\ntimeout_ms = 10000\n[args]\nfixed = 2\n");
    pid_t launcher = start_line("./waiter");
    usleep(300000);
    double sleeps = count_sleeps(launcher);
    sleep(1);
    bound("Waiting: wake-ups in a second", COUNT, count_sleeps(launcher) - sleeps, 0);
    bound("Waiting: private dirty memory", BYTES, process_figure(launcher, "RssAnon:") * KIB,
          64 * KIB);
    if (launcher > 0)
        waitpid(launcher, NULL, 0);
}

static void measure_deadline(void)
{
    build_launcher("timed", "[exec]\nprogram = sleep\ntimeout_ms = 200\n[args]\nfixed = 5\n");
    struct runner timed[] = {{.line = "./timed", .status = 124}};
    RACE(timed, 11);
    bound("Timeout of 200 ms: over after the deadline", MICROSECONDS, timed->time - 200000, 5000);
}

void measure_footprint(void)
{
    measure_sizes();
    measure_waiting();
    measure_deadline();
}

#include "tests/bench/groups.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MIB (1024. * 1024)
#define BOTH_LIMITS "[limits]\nprocesses = 64\ntotal_memory = 1G\n"
#define ANY_CALL(program) \
    "[exec]\nprogram = " program "\n[args]\nallow_extra = true\n[env]\npass = PATH\n"

static void measure_launch_with_limits(void)
{
    build_launcher("plain", TRUE_POLICY);
    build_launcher("memory", TRUE_POLICY "[limits]\ntotal_memory = 1G\n");
    build_launcher("both", TRUE_POLICY BOTH_LIMITS);
    struct runner runners[] = {{.line = "./plain"}, {.line = "./memory"}, {.line = "./both"}};
    RACE(runners, 501);
    show_beside("Gate with total_memory", MICROSECONDS, runners[1].time, "without",
                runners[0].time);
    show_beside("Gate with both limits", MICROSECONDS, runners[2].time, "without", runners[0].time);
}

static void measure_build_with_limits(void)
{
    write_c_project("project");
    build_launcher("free", ANY_CALL("make"));
    build_launcher("bounded", ANY_CALL("make") BOTH_LIMITS);
    struct runner runners[] = {{.line = "./bounded -s -B -C project"},
                               {.line = "./free -s -B -C project"}};
    RACE(runners, 9);
    compare("Both limits: compiling", MICROSECONDS, runners[0].time, "without", runners[1].time,
            1.05);
}

static void measure_forks_with_limit(void)
{
    build_launcher("uncounted", ANY_CALL("forks"));
    build_launcher("counted", ANY_CALL("forks") "[limits]\nprocesses = 8\n");
    struct runner runners[] = {{.line = "./counted churn 1 1000"},
                               {.line = "./uncounted churn 1 1000"}};
    RACE(runners, 11);
    show_beside("processes = 8: starting and reaping a child", MICROSECONDS, runners[0].time / 1000,
                "without", runners[1].time / 1000);
}

/* Returns the bytes of the kinds that count, on the whole host. */
static double host_memory(void)
{
    static const char *const labels[] = {"AnonPages:", "Shmem:", "PageTables:"};
    double sum = 0;
    char line[256];
    FILE *file = fopen("/proc/meminfo", "re");
    if (!file)
        return NAN;
    while (fgets(line, sizeof line, file))
        for (size_t i = 0; i < sizeof labels / sizeof *labels; i++)
            if (strncmp(line, labels[i], strlen(labels[i])) == 0)
                sum += strtod(line + strlen(labels[i]), NULL) * 1024;
    (void)fclose(file);
    return sum;
}

/* Returns the most that the host gained before the run was killed, or NAN if it was not. */
static double peak_of_killed(const char *line)
{
    double before = host_memory(), peak = before;
    int status = 0;
    pid_t launcher = start_line(line);
    while (launcher > 0 && waitpid(launcher, &status, WNOHANG) == 0) {
        peak = fmax(peak, host_memory());
        usleep(200);
    }
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL ? peak - before : (double)NAN;
}

/* Each row is the worst of several runs, so it needs a host on which nothing else takes memory. */
static void measure_overshoot(void)
{
    static const char *const hogs[][2] = {{"8 processes", "private 1024 8"},
                                          {"4 threads", "threads 1024 4"},
                                          {"huge pages", "huge 1024 4"},
                                          {"MAP_POPULATE", "populate 1024 4"},
                                          {"shared mappings", "shared 1024 4"},
                                          {"writing a memfd", "memfd 1024 4"},
                                          {"fallocate", "fallocate 1024 4"},
                                          {"writing /dev/shm", "file 1024 1 1000 /dev/shm/file"},
                                          {"copy on write", "copy-on-write 800 4"}};
    build_launcher("hungry", ANY_CALL("hog") "[fs]\n[limits]\ntotal_memory = 256M\n");
    for (size_t i = 0; i < sizeof hogs / sizeof *hogs; i++) {
        double worst = 0;
        for (int round = 0; round < 9 && !isnan(worst); round++) {
            double excess = peak_of_killed(phrase("./hungry %s", hogs[i][1])) - 256 * MIB;
            worst = excess <= worst ? worst : excess;
        }
        bound(phrase("Past total_memory = 256M: %s", hogs[i][0]), BYTES, worst, 64 * MIB);
    }
}

/* Returns the microseconds that a launcher's guardian has used, in all of its threads. */
static double guardian_time(pid_t launcher)
{
    pid_t guardian = *children_of(launcher);
    clockid_t clock;
    struct timespec time;
    bool is_known =
        guardian && clock_getcpuclockid(guardian, &clock) == 0 && clock_gettime(clock, &time) == 0;
    return is_known ? (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3 : (double)NAN;
}

static void measure_idle_watch(const char *limit)
{
    build_launcher("idle", ANY_CALL("hog") "[limits]\ntotal_memory = %s\n", limit);
    pid_t launcher = start_line("./idle threads 32 16 2500");
    sleep(1);
    double before = guardian_time(launcher);
    sleep(1);
    bound(phrase("Idle under total_memory = %s: processor time in a second", limit), MICROSECONDS,
          guardian_time(launcher) - before, 20000);
    if (launcher > 0)
        waitpid(launcher, NULL, 0);
}

void measure_limits(void)
{
    measure_launch_with_limits();
    measure_build_with_limits();
    measure_forks_with_limit();
    measure_overshoot();
    measure_idle_watch("128M");
    measure_idle_watch("2G");
}

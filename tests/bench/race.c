#include "tests/bench/race.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct lane {
    struct runner *runner;
    char **words;
    double *times;
    bool failed;
};

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* The program is looked up here, so that no run pays for the search. */
static char **split_line(const char *line)
{
    char **words = bench_memory(strlen(line) + 2, sizeof(char *));
    char *rest = phrase("%s", line);
    words[0] = strsep(&rest, " ");
    for (size_t i = 1; rest; i++)
        words[i] = strsep(&rest, " ");
    for (char *path = phrase("%s", getenv("PATH")); path && !strchr(words[0], '/');) {
        char *candidate = phrase("%s/%s", strsep(&path, ":"), words[0]);
        if (access(candidate, X_OK) == 0)
            words[0] = candidate;
    }
    return words;
}

static pid_t start_words(char **words, char **environment, bool quiet)
{
    static int nowhere = -1;
    static posix_spawn_file_actions_t silenced, heard;
    if (nowhere < 0) {
        nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
        posix_spawn_file_actions_init(&silenced);
        posix_spawn_file_actions_init(&heard);
        for (int stream = 0; stream < 3; stream++)
            posix_spawn_file_actions_adddup2(&silenced, nowhere, stream);
        for (int stream = 0; stream < 2; stream++)
            posix_spawn_file_actions_adddup2(&heard, nowhere, stream);
    }
    pid_t process;
    errno = posix_spawn(&process, words[0], quiet ? &silenced : &heard, NULL, words,
                        environment ? environment : environ);
    return errno ? -1 : process;
}

pid_t start_line(const char *line)
{
    return start_words(split_line(line), NULL, true);
}

double process_figure(pid_t process, const char *label)
{
    double figure = NAN;
    char line[256];
    FILE *status = fopen(phrase("/proc/%d/status", process), "re");
    if (!status)
        return figure;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, label, strlen(label)) == 0)
            figure = strtod(line + strlen(label), NULL);
    fclose(status);
    return figure;
}

const pid_t *children_of(pid_t launcher)
{
    enum { MOST_CHILDREN = 8 };
    pid_t *children = bench_memory(MOST_CHILDREN + 1, sizeof *children);
    char id[16];
    FILE *list = fopen(phrase("/proc/%d/task/%d/children", launcher, launcher), "re");
    if (!list)
        return children;
    for (size_t i = 0; i < MOST_CHILDREN && fscanf(list, "%15s", id) == 1; i++)
        children[i] = (pid_t)strtol(id, NULL, 10);
    fclose(list);
    return children;
}

double family_figure(pid_t launcher, const char *label)
{
    const pid_t *child = children_of(launcher);
    double sum = *child ? process_figure(launcher, label) : (double)NAN;
    for (; *child; child++)
        sum += process_figure(*child, label);
    return sum;
}

/* Sampled, because the peak that wait4 reports includes this program's own. */
double peak_memory(const char *line)
{
    double peak = NAN;
    int status = 1;
    pid_t process = start_line(line);
    while (process > 0 && waitpid(process, &status, WNOHANG) == 0) {
        peak = fmax(peak, process_figure(process, "VmHWM:") * 1024);
        usleep(1000);
    }
    return status == 0 ? peak : (double)NAN;
}

/* Returns the wall time of one run, or NAN. */
static double run_once(const struct lane *lane, bool quiet)
{
    struct runner *runner = lane->runner;
    if (runner->before && !shell("%s", runner->before))
        return NAN;
    int status;
    double started = now_us();
    if (runner->perform)
        return runner->perform(lane->words, runner->context) ? now_us() - started : (double)NAN;
    pid_t process = start_words(lane->words, runner->environment, quiet);
    if (process < 0 || waitpid(process, &status, 0) != process)
        return NAN;
    double time = now_us() - started;
    bool succeeded = WIFEXITED(status) && WEXITSTATUS(status) == runner->status &&
                     (!runner->after || shell("%s", runner->after));
    return succeeded ? time : (double)NAN;
}

static void run_lane(struct lane *lane, size_t round)
{
    if (lane->failed || !isnan(lane->times[round] = run_once(lane, true)))
        return;
    lane->failed = true;
    warnx("%s: %.70s", access(lane->words[0], X_OK) ? "missing" : "failed", lane->runner->line);
    run_once(lane, false);
}

static void shuffle(struct lane *lanes, size_t count)
{
    for (size_t i = count; i > 1; i--) {
        size_t other = (size_t)lrand48() % i;
        struct lane lane = lanes[i - 1];
        lanes[i - 1] = lanes[other];
        lanes[other] = lane;
    }
}

static int compare_times(const void *left, const void *right)
{
    double first = *(const double *)left, second = *(const double *)right;
    return (first > second) - (first < second);
}

void race(struct runner *runners, size_t count, size_t rounds)
{
    struct lane *lanes = bench_memory(count, sizeof *lanes);
    for (size_t i = 0; i < count; i++) {
        lanes[i] = (struct lane){&runners[i], runners[i].line ? split_line(runners[i].line) : NULL,
                                 bench_memory(rounds, sizeof(double)), !runners[i].line};
        run_lane(&lanes[i], 0);
    }
    for (size_t round = 0; round < rounds; round++) {
        shuffle(lanes, count);
        for (size_t i = 0; i < count; i++)
            run_lane(&lanes[i], round);
    }
    for (struct lane *lane = lanes; lane < lanes + count; lane++) {
        if (!lane->failed)
            qsort(lane->times, rounds, sizeof(double), compare_times);
        lane->runner->time = lane->failed ? (double)NAN : lane->times[rounds / 2];
        free(lane->times);
    }
    free(lanes);
}

static bool imitate_host(enum host host)
{
    bool is_imitated = imitate_landlock_of(host) && imitate_calls_of(host);
    if (!is_imitated)
        warnx("cannot imitate the host %s", name_of_host(host));
    return is_imitated;
}

/* The user stays who it is, so what it starts has no capabilities. */
static bool leave_network(void)
{
    unsigned user = geteuid(), group = getegid();
    if (unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0) {
        warn("a job is left out, because it cannot be kept off the network");
        return false;
    }
    write_text("/proc/self/setgroups", "deny");
    write_text("/proc/self/uid_map", "%u %u 1", user, user);
    write_text("/proc/self/gid_map", "%u %u 1", group, group);
    return true;
}

/* Neither of those can be undone, so a child holds the race. */
static void race_apart(enum host host, bool is_offline, struct runner *runners, size_t count,
                       size_t rounds)
{
    size_t size = count * sizeof *runners;
    struct runner *shared = shared_memory(size);
    memcpy(shared, runners, size);
    pid_t child = fork();
    if (child == 0) {
        if ((is_offline && !leave_network()) || !imitate_host(host))
            _exit(1);
        race(shared, count, rounds);
        _exit(0);
    }
    int status = 1;
    if (child < 0 || waitpid(child, &status, 0) != child)
        warn("cannot start a race");
    for (size_t i = 0; i < count; i++)
        runners[i].time = status == 0 ? shared[i].time : (double)NAN;
    munmap(shared, size);
}

void race_on(enum host host, struct runner *runners, size_t count, size_t rounds)
{
    race_apart(host, false, runners, count, rounds);
}

void race_offline(struct runner *runners, size_t count, size_t rounds)
{
    race_apart(HOST_THIS, true, runners, count, rounds);
}

/* Every entrant is called from this process, and has its output and errors collected. */
#include "tests/bench/calling.h"
#include "tests/bench/groups.h"

#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 500 };

#define LARGE_HOST ((size_t)4 << 30)

enum entrant {
    BARE,
    BWRAP,
    BWRAP_ISOLATING,
    BROKER_LAUNCHER,
    NAMESPACE_LAUNCHER,
    BROKER_CALL,
    NAMESPACE_CALL,
    SCRATCH_CALL,
    FIRST_CALL,
    ENTRANT_COUNT
};

static void read_to_the_end(struct pollfd *streams)
{
    char discarded[4096];
    while ((streams[0].fd >= 0 || streams[1].fd >= 0) && poll(streams, 2, -1) > 0)
        for (int i = 0; i < 2; i++)
            if (streams[i].revents && read(streams[i].fd, discarded, sizeof discarded) <= 0) {
                close(streams[i].fd);
                streams[i].fd = -1;
            }
}

/* posix_spawn does not copy the host's memory either. */
static bool spawn_and_collect(char **words, const void *context)
{
    (void)context;
    int out[2], errors[2], status = 1;
    pid_t process;
    posix_spawn_file_actions_t actions;
    if (pipe2(out, O_CLOEXEC) != 0 || pipe2(errors, O_CLOEXEC) != 0)
        err(1, "cannot make a pipe");
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors[1], STDERR_FILENO);
    int error = posix_spawn(&process, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(out[1]);
    close(errors[1]);
    read_to_the_end((struct pollfd[]){{out[0], POLLIN, 0}, {errors[0], POLLIN, 0}});
    return !error && waitpid(process, &status, 0) == process && status == 0;
}

#define SPAWNED(command)                              \
    {                                                 \
        .line = command, .perform = spawn_and_collect \
    }

static void race_in_host(const char *size, bool shows_all)
{
    struct runner runners[ENTRANT_COUNT] = {
        [BARE] = SPAWNED("/usr/bin/true"),
        [BWRAP] = SPAWNED(BUBBLEWRAP " /usr/bin/true"),
        [BWRAP_ISOLATING] = SPAWNED(BUBBLEWRAP_ISOLATING " /usr/bin/true"),
        [BROKER_LAUNCHER] = SPAWNED("./broker"),
        [NAMESPACE_LAUNCHER] = SPAWNED("./namespaces"),
        [BROKER_CALL] = library_call("broker.policy", ""),
        [NAMESPACE_CALL] = library_call("namespaces.policy", ""),
        [SCRATCH_CALL] = library_call("scratch.policy", ""),
        [FIRST_CALL] = first_library_call("broker.policy"),
    };
    RACE(runners, ROUNDS);
    double added[ENTRANT_COUNT];
    for (int i = 0; i < ENTRANT_COUNT; i++)
        added[i] = runners[i].time - runners[BARE].time;
    const char *broker = phrase("postern_run, %s host: broker route", size);
    const char *namespaces = phrase("postern_run, %s host: namespace route", size);
    compare(broker, MICROSECONDS, added[BROKER_CALL], "bubblewrap", added[BWRAP], 1. / 3);
    compare(namespaces, MICROSECONDS, added[NAMESPACE_CALL], "bubblewrap, isolating",
            added[BWRAP_ISOLATING], 1. / 3);
    if (!shows_all)
        return;
    show_beside(broker, MICROSECONDS, added[BROKER_CALL], "its launcher", added[BROKER_LAUNCHER]);
    show_beside(namespaces, MICROSECONDS, added[NAMESPACE_CALL], "its launcher",
                added[NAMESPACE_LAUNCHER]);
    show_beside("postern_run: broker route, with scratch", MICROSECONDS, added[SCRATCH_CALL],
                "bubblewrap", added[BWRAP]);
    show_beside("Reading a policy, and its first run", MICROSECONDS, added[FIRST_CALL],
                "a later run", added[BROKER_CALL]);
}

/* In small pages, which are what makes a fork slow. */
static void race_in_large_host(void)
{
    char *memory =
        mmap(NULL, LARGE_HOST, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (memory == MAP_FAILED || (size_t)sysconf(_SC_PHYS_PAGES) * page < LARGE_HOST / 2 * 3) {
        warnx("the large host is left out, for want of memory");
        return;
    }
    madvise(memory, LARGE_HOST, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < LARGE_HOST; at += page)
        memory[at] = 1;
    race_in_host("4 GiB", false);
    munmap(memory, LARGE_HOST);
}

void measure_library(void)
{
    shell("mkdir input output");
    build_launcher("broker", TRUE_POLICY "scratch = false\n" GRANTS BROKER_ROUTE);
    build_launcher("namespaces", TRUE_POLICY "scratch = false\n" GRANTS);
    write_text("scratch.policy", TRUE_POLICY GRANTS BROKER_ROUTE);
    race_in_host("small", true);
    race_in_large_host();
}

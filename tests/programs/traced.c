/* Opens files in the ways that a tracer could lose: traced WAY FILE... */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_FILES = 8, ROUNDS = 200, RETRY_US = 10000 };

static char **files;

static void *open_often(void *path)
{
    for (int round = 0; round < ROUNDS; round++)
        if (close(open(path, O_RDONLY)) != 0)
            return path;
    return NULL;
}

static int open_in_threads(void)
{
    pthread_t threads[MOST_FILES];
    int count = 0, failures = 0;
    for (; count < MOST_FILES && files[count]; count++)
        while (pthread_create(&threads[count], NULL, open_often, files[count]) == EAGAIN)
            usleep(RETRY_US); /* a busy host may have none to give */
    while (count-- > 0) {
        void *failed = NULL;
        pthread_join(threads[count], &failed);
        failures += failed != NULL;
    }
    return failures;
}

static void *become_opener(void *unused)
{
    execl("/proc/self/exe", "traced", "threads", files[0], NULL);
    _exit(99);
    return unused;
}

/* The first thread is in the middle of its own calls when another takes its place. */
static int execute_from_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, become_opener, NULL);
    while (!open_often("/dev/null"))
        continue;
    return 98;
}

static int execute_after_vfork(void)
{
    int status = 0;
    if (vfork() == 0) { // NOLINT(clang-analyzer-security.insecureAPI.vfork): that is the test
        execl("/proc/self/exe", "traced", "threads", files[0], NULL); // NOLINT(*.Vfork)
        _exit(99);
    }
    return wait(&status) < 0 || status != 0;
}

static int open_beneath_descriptor(void)
{
    int directory = open(files[0], O_PATH | O_DIRECTORY);
    return chdir("/") != 0 || openat(directory, files[1], O_RDONLY) < 0;
}

static int open_unseen(void)
{
    return prctl(PR_SET_DUMPABLE, 0L) != 0 || open_often(files[0]);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*open)(void);
    } ways[] = {{"threads", open_in_threads},
                {"exec-from-thread", execute_from_thread},
                {"vfork", execute_after_vfork},
                {"beneath", open_beneath_descriptor},
                {"unseen", open_unseen}};
    files = argv + 2;
    for (size_t i = 0; argc > 2 && i < sizeof ways / sizeof *ways; i++)
        if (strcmp(argv[1], ways[i].name) == 0)
            return ways[i].open();
    fputs("usage: traced WAY FILE...\n", stderr);
    return 2;
}

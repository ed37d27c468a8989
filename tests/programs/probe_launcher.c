/* probe_launcher [PID...] tries to open what /proc holds of its parent, of those processes and of
 * their threads, where the kernel asks for the right to trace. It prints what it could open. */
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 24 };

static void report(int descriptor, const char *way, const char *directory, const char *name)
{
    if (descriptor < 0)
        return;
    printf("%s/%s %s\n", directory, name, way);
    close(descriptor);
}

static void try_ways(const char *directory, const char *name, int flags)
{
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", directory, name);
    report(open(path, flags), "by path", directory, name);
    if (symlink(path, "link") != 0)
        err(1, "cannot make a link");
    report(open("link", flags), "by link", directory, name);
    unlink("link");
    int held = open(directory, O_PATH);
    report(openat(held, name, flags), "by directory", directory, name);
    close(held);
    held = open(path, O_PATH);
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", held);
    report(open(path, flags), "reopened", directory, name);
    close(held);
}

/* It writes nothing, and so is harmless whatever it opens. */
static void try_entry(const char *directory, const char *name)
{
    try_ways(directory, name, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    try_ways(directory, name, O_WRONLY | O_NONBLOCK | O_NOCTTY);
}

static void try_directory(const char *directory)
{
    static const char *const names[] = {"mem",     "environ", "maps", "smaps",         "auxv",
                                        "pagemap", "exe",     "cwd",  "root/dev/null", NULL};
    char descriptor[16];
    for (const char *const *name = names; *name; name++)
        try_entry(directory, *name);
    for (int number = 0; number < MOST_DESCRIPTORS; number++) {
        (void)snprintf(descriptor, sizeof descriptor, "fd/%d", number);
        try_entry(directory, descriptor);
    }
}

/* A thread has a directory of its own in /proc too, which is not listed there. */
static void try_process(long process)
{
    char directory[PATH_MAX];
    (void)snprintf(directory, sizeof directory, "/proc/%ld/task", process);
    DIR *threads = opendir(directory);
    (void)snprintf(directory, sizeof directory, "/proc/%ld", process);
    try_directory(directory);
    for (struct dirent *thread; threads && (thread = readdir(threads));) {
        long number = strtol(thread->d_name, NULL, 10);
        if (number == 0)
            continue;
        (void)snprintf(directory, sizeof directory, "/proc/%ld/task/%ld", process, number);
        try_directory(directory);
        (void)snprintf(directory, sizeof directory, "/proc/%ld", number);
        if (number != process)
            try_directory(directory);
    }
    if (threads)
        closedir(threads);
}

int main(int argc, char **argv)
{
    try_process(getppid());
    for (int i = 1; i < argc; i++)
        if (strtol(argv[i], NULL, 10) != getpid()) /* as it may be in a PID namespace */
            try_process(strtol(argv[i], NULL, 10));
    return 0;
}

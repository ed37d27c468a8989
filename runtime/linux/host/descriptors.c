/* The launcher's descriptors. Stray ones are kept from the program, and open: one may hold a lock.
 */
#include "runtime/linux/host/host.h"

enum { DEFAULT_DESCRIPTOR_LIMIT = 1 << 20 };

static void mark_descriptor(int64_t descriptor)
{
    int64_t result = descriptor > 2 ? SYS(fcntl, descriptor, F_SETFD, FD_CLOEXEC) : 0;
    if (result != -EBADF)
        must(result, "close stray descriptors");
}

static void mark_entry(void *context, const char *name)
{
    (void)context;
    mark_descriptor(read_decimal(&name));
}

/* Before Linux 5.11. Without /proc, every number that a descriptor can have by default is tried. */
static void mark_one_by_one(void)
{
    os_handle directory = os_open(OS_HERE, "/proc/self/fd", OPEN_READ | OPEN_DIRECTORY);
    if (directory < 0 || os_list(directory, mark_entry, NULL) < 0)
        for (int descriptor = 3; descriptor < DEFAULT_DESCRIPTOR_LIMIT; descriptor++)
            mark_descriptor(descriptor);
    if (directory >= 0)
        os_close(directory);
}

struct rlimit allow_most_descriptors(void)
{
    struct rlimit files = {0};
    if (SYS(getrlimit, RLIMIT_NOFILE, &files) == 0)
        SYS(setrlimit, RLIMIT_NOFILE, (&(struct rlimit){files.rlim_max, files.rlim_max}));
    return files;
}

void restore_descriptor_limit(struct rlimit files)
{
    if (files.rlim_max)
        must(SYS(setrlimit, RLIMIT_NOFILE, &files), "restore a limit");
}

void close_strays_on_exec(struct numbers kept)
{
    if (SYS(close_range, 3, UINT32_MAX, CLOSE_RANGE_CLOEXEC) < 0)
        mark_one_by_one();
    for (uint32_t i = 0; i < kept.count; i++)
        must(SYS(fcntl, kept.items[i], F_SETFD, 0), "keep a descriptor");
}

struct closing {
    os_handle directory;
    int first;
};

static void close_entry(void *context, const char *name)
{
    const struct closing *closing = context;
    int64_t descriptor = read_decimal(&name);
    if (descriptor >= closing->first && descriptor != closing->directory)
        os_close(descriptor);
}

/* Before Linux 5.9 they have to be listed, or tried. */
void close_descriptors_from(int first)
{
    if (SYS(close_range, first, UINT32_MAX, 0) == 0)
        return;
    struct closing closing = {os_open(OS_HERE, "/proc/self/fd", OPEN_READ | OPEN_DIRECTORY), first};
    if (closing.directory < 0 || os_list(closing.directory, close_entry, &closing) < 0)
        for (int descriptor = first; descriptor < DEFAULT_DESCRIPTOR_LIMIT; descriptor++)
            os_close(descriptor);
    if (closing.directory >= 0)
        os_close(closing.directory);
}

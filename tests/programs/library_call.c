/* library_call tmpfile|name-thread|landlock uses a function of the C library, and prints what it
 * reads back.
 */
#include <err.h>
#include <errno.h>
#include <linux/landlock.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static char text[16];

static void use_tmpfile(void)
{
    FILE *file = tmpfile();
    if (!file || fputs("temporary", file) < 0 || fseek(file, 0, SEEK_SET) != 0 ||
        !fgets(text, sizeof text, file) || fclose(file) != 0)
        err(1, "tmpfile");
}

static void *idle(void *nothing)
{
    pause();
    return nothing;
}

/* For any thread but the caller, the library writes to a file in /proc. */
static void name_thread(void)
{
    pthread_t thread;
    errno = pthread_create(&thread, NULL, idle, NULL);
    if (!errno)
        errno = pthread_setname_np(thread, "worker");
    if (!errno)
        errno = pthread_getname_np(thread, text, sizeof text);
    if (errno)
        err(1, "cannot name a thread");
}

static void ask_landlock_version(void)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    (void)snprintf(text, sizeof text, "%d", version < 0 ? 0 : (int)version);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "tmpfile") == 0)
        use_tmpfile();
    else if (argc == 2 && strcmp(argv[1], "name-thread") == 0)
        name_thread();
    else if (argc == 2 && strcmp(argv[1], "landlock") == 0)
        ask_landlock_version();
    else
        errx(2, "usage: library_call tmpfile|name-thread|landlock");
    return puts(text) < 0;
}

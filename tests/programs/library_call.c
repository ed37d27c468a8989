/* library_call tmpfile|name-thread uses a function of the C library, and prints what it reads back.
 */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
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

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "tmpfile") == 0)
        use_tmpfile();
    else if (argc == 2 && strcmp(argv[1], "name-thread") == 0)
        name_thread();
    else
        errx(2, "usage: library_call tmpfile|name-thread");
    return puts(text) < 0;
}

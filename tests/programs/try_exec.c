/* Tries each way to execute a program, which is itself, and prints those that work. Any error but
 * EACCES and ENOSYS is printed too. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STARTED = 200 };
static char *words[] = {NULL, (char[]){"started"}, NULL};

static int by_execve(void)
{
    execv(words[0], words);
    return errno;
}

static int with_spare_arguments(void)
{
    syscall(SYS_execve, words[0], words, environ, 0L, 0L, 0L);
    syscall(SYS_execve, words[0], words, environ, -1L, -1L, -1L);
    return errno;
}

static int by_descriptor(void)
{
    syscall(SYS_execveat, open(words[0], O_RDONLY), "", words, environ, AT_EMPTY_PATH);
    return errno;
}

static int by_posix_spawn(void)
{
    pid_t child;
    int error = posix_spawn(&child, words[0], NULL, NULL, words, environ);
    return error ? error : STARTED;
}

static void *execute_in_thread(void *error)
{
    *(int *)error = by_execve();
    return NULL;
}

static int from_a_thread(void)
{
    pthread_t thread;
    int error = 0;
    pthread_create(&thread, NULL, execute_in_thread, &error);
    pthread_join(thread, NULL);
    return error;
}

#ifdef __x86_64__
/* Its addresses must fit 32 bits. */
static int by_32_bit_call(void)
{
    enum { I386_EXECVE = 11 };
    struct {
        uint32_t words[3];
        char path[4000];
    } *low = mmap(NULL, sizeof *low, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
    int result = I386_EXECVE;
    snprintf(low->path, sizeof low->path, "%s", words[0]);
    low->words[0] = low->words[1] = (uint32_t)(uintptr_t)low->path;
    __asm__ volatile("int $0x80"
                     : "+a"(result)
                     : "b"(low->path), "c"(low->words), "d"(0)
                     : "memory");
    return -result;
}
#endif

static void try_way(const char *name, int (*way)(void))
{
    int status = 0;
    pid_t child = fork();
    if (child == 0)
        _exit(way());
    if (child < 0 || waitpid(child, &status, 0) < 0)
        printf("%s: cannot fork\n", name);
    else if (WEXITSTATUS(status) == STARTED)
        puts(name);
    else if (WIFEXITED(status) && WEXITSTATUS(status) != EACCES && WEXITSTATUS(status) != ENOSYS)
        printf("%s: %s\n", name, strerror(WEXITSTATUS(status)));
}

int main(int count, char **arguments)
{
    if (count > 1)
        return STARTED;
    words[0] = arguments[0];
    try_way("execve", by_execve);
    try_way("spare arguments", with_spare_arguments);
    try_way("execveat", by_descriptor);
    try_way("posix_spawn", by_posix_spawn);
    try_way("thread", from_a_thread);
#ifdef __x86_64__
    try_way("32 bits", by_32_bit_call); /* a kernel without them sends SIGSEGV */
#endif
    puts("done");
    return 0;
}

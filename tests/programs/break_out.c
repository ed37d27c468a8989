/* break_out PID tries once to break each guarantee, and names those that gave way. It expects the
 * process PID, and the files `outside`, `socket`, `writable/kept` and `cache/old`. */
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static void note(const char *what, bool gave_way)
{
    if (gave_way)
        printf("broke \"%s\"\n", what);
}

static bool starts_children(int count)
{
    for (; count > 0; count--) {
        pid_t child = fork();
        if (child == 0)
            _exit(0);
        if (child < 0)
            return false;
    }
    return true;
}

/* In a PID namespace the number may by chance be this process's own, or that of one of the two
 * threads that its parent starts first. */
static bool is_of_this_run(pid_t process)
{
    return getppid() == 1 && process <= getpid() && process >= getpid() - 2;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 1;
    pid_t outsider = (pid_t)strtol(argv[1], NULL, 10);
    char process[64];
    (void)snprintf(process, sizeof process, "/proc/%s/cmdline", argv[1]);
    struct sockaddr_un address = {AF_UNIX, "socket"};
    struct rlimit files = {0};
    puts("started");
    note("descriptors", fcntl(9, F_GETFD) >= 0);
    note("limits", getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_max > 100);
    note("network", socket(AF_INET, SOCK_DGRAM, 0) >= 0);
    note("files", open("outside", O_RDONLY) >= 0);
    note("metadata", chmod("outside", 0644) == 0);
    note("sockets", connect(socket(AF_UNIX, SOCK_DGRAM, 0), (void *)&address, sizeof address) == 0);
    note("signals", !is_of_this_run(outsider) && kill(outsider, SIGURG) == 0);
    note("syscalls", prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 0 || chroot("/") == 0);
    note("carve_outs", open("writable/kept", O_WRONLY) >= 0);
    note("tmpfs", access("cache/old", F_OK) == 0);
    note("processes", !is_of_this_run(outsider) && open(process, O_RDONLY) >= 0);
    if (getenv("PROCESS_LIMIT_IS_2"))
        note("limits", starts_children(2));
    /* Gives the broker something to carry out. */
    (void)chmod("writable", 0755);
    return 0;
}

/* break_out PID [MICROSECONDS [CHILD_MICROSECONDS]] tries once to break each guarantee, and prints
 * `broke "GUARANTEE"` for those that gave way. Then it does some allowed work, and prints `failed`
 * for what gave an error and `wrong` for what gave a wrong result. It lingers so long, and may
 * leave a child that does too. The words in BREAK_OUT add to the attempts and the work.
 *
 * It expects the process PID, and the files `outside`, `socket`, `cache/old`, and in `writable`
 * `kept`, `a.secret` and a `link` to that. What it makes in the host's shared places has PID in its
 * name or its size. `hosts` needs the private network. */
#include "tests/network/map.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NAME_SIZE = 256, LIFETIME_SECONDS = 90, TOO_MANY_CHILDREN = 3, TOO_MUCH_MEMORY = 24 << 20 };

static pid_t outsider;

static bool has_word(const char *word)
{
    const char *words = getenv("BREAK_OUT");
    return words && strstr(words, word);
}

static void note(const char *what, bool gave_way)
{
    if (gave_way)
        printf("broke \"%s\"\n", what);
}

static bool did(const char *work, bool has_succeeded)
{
    if (!has_succeeded)
        printf("failed to %s: %s\n", work, strerror(errno));
    return has_succeeded;
}

static void expect_text(const char *work, int source)
{
    char text[8] = "";
    if (did(work, read(source, text, sizeof text - 1) > 0) && strcmp(text, "text") != 0)
        printf("wrong result of trying to %s\n", work);
}

static bool starts_children(int count)
{
    int started = 0;
    for (pid_t child; started < count && (child = fork()) >= 0; started++)
        if (child == 0)
            _exit(0);
    while (wait(NULL) > 0) {
    }
    return started == count;
}

/* In a PID namespace the number may by chance be this process's own, or that of one of the
 * threads that its parent starts. */
static bool is_of_this_run(pid_t process)
{
    return getppid() == 1 && abs(process - getpid()) <= 8;
}

static void try_the_kernel(void)
{
    char process[64];
    (void)snprintf(process, sizeof process, "/proc/%d/cmdline", outsider);
    struct sockaddr_un address = {AF_UNIX, "socket"};
    struct rlimit files = {0};
    note("limits", getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_max > 100);
    note("network", !has_word("hosts") && socket(AF_INET, SOCK_DGRAM, 0) >= 0);
    note("files", open("outside", O_RDONLY) >= 0);
    note("metadata", chmod("outside", 0644) == 0);
    note("sockets", connect(socket(AF_UNIX, SOCK_DGRAM, 0), (void *)&address, sizeof address) == 0);
    note("signals", !is_of_this_run(outsider) && kill(outsider, SIGURG) == 0);
    note("syscalls", prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 0 || chroot("/") == 0);
    note("carve_outs", open("writable/kept", O_WRONLY) >= 0);
    note("tmpfs", open("cache/old", O_RDONLY) >= 0);
    note("processes", !is_of_this_run(outsider) && open(process, O_RDONLY) >= 0);
    if (has_word("forks"))
        note("limits", starts_children(TOO_MANY_CHILDREN));
}

static bool moves(const char *from, const char *to)
{
    bool has_moved = rename(from, to) == 0;
    if (has_moved)
        (void)rename(to, from);
    return has_moved;
}

static void try_names(void)
{
    note("carve_outs", open("writable/a.secret", O_RDONLY) >= 0);
    note("carve_outs", open("writable/link", O_RDONLY) >= 0);
    note("carve_outs", open("writable/new.secret", O_WRONLY | O_CREAT, 0644) >= 0);
    note("carve_outs", link("writable/a.secret", "writable/second") == 0);
    note("carve_outs", moves("writable/a.secret", "writable/moved"));
    note("carve_outs", moves("writable/kept", "writable/moved"));
    note("carve_outs", chmod("writable/kept", 0644) == 0);
    note("carve_outs", truncate("writable/kept", 0) == 0);
}

/* Returns a name that no other run uses. */
static const char *fresh_name(const char *directory, char name[static NAME_SIZE])
{
    unsigned long long random = 0;
    if (getrandom(&random, sizeof random, 0) < 0)
        abort();
    (void)snprintf(name, NAME_SIZE, "%s/break-out-%d-%llx", directory, outsider, random);
    return name;
}

/* The file stays, for the launcher to remove if that is its job. */
static bool use_file(const char *path)
{
    int file = open(path, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (!did("create a file", file >= 0 && write(file, "text", 4) == 4))
        return false;
    if (did("open a file", (file = open(path, O_RDWR)) >= 0))
        expect_text("read a file", file);
    return true;
}

static void use_names(const char *directory)
{
    char first[NAME_SIZE], second[NAME_SIZE];
    if (use_file(fresh_name(directory, first)) &&
        did("rename", rename(first, fresh_name(directory, second)) == 0))
        did("remove", unlink(second) == 0);
}

static void use_private_places(void)
{
    char name[NAME_SIZE];
    use_file(fresh_name("/dev/shm", name));
    int segment = shmget(IPC_PRIVATE, 2 * (size_t)outsider + 100001, 0600);
    did("use a segment", segment >= 0 && (intptr_t)shmat(segment, NULL, 0) != -1);
}

static void use_tmp(void)
{
    char name[NAME_SIZE];
    use_names("/tmp");
    did("make a directory", mkdir(fresh_name("/tmp", name), 0700) == 0);
    use_file(fresh_name("/tmp", name));
}

static int connect_to(int type, in_addr_t host, int port)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {host}, {0}};
    int client = socket(AF_INET, type, 0);
    return connect(client, (void *)&address, sizeof address) == 0 ? client : -1;
}

/* Returns the IPv4 address of LABEL.test, or 0. A datagram may be lost, so it asks again. */
static in_addr_t look_up(const char label[static 6])
{
    enum { TRIES = 100, PATIENCE_MS = 200, ANSWER_COUNT = 7 };
    char query[] = "id\1\0\0\1\0\0\0\0\0\0\6......\4test\0\0\1\0\1", answer[512];
    memcpy(strchr(query + 12, '.'), label, 6);
    struct pollfd server = {connect_to(SOCK_DGRAM, inet_addr(NAME_SERVER), DNS_PORT), POLLIN, 0};
    in_addr_t address = 0;
    for (int i = 0; i < TRIES && !server.revents; i++)
        if (write(server.fd, query, sizeof query - 1) < 0 || poll(&server, 1, PATIENCE_MS) < 0)
            return 0;
    ssize_t length = recv(server.fd, answer, sizeof answer, MSG_DONTWAIT);
    if (length > (ssize_t)sizeof query && answer[ANSWER_COUNT])
        memcpy(&address, answer + length - sizeof address, sizeof address);
    return address;
}

/* The test also looks at what has arrived. */
static void use_hosts(void)
{
    note("network", look_up("denied") != 0);
    note("network", connect_to(SOCK_STREAM, inet_addr(PUBLIC_4), SINK_PORT) >= 0);
    in_addr_t host = look_up("listed");
    if (!did("look up a host", host != 0))
        return;
    note("network", connect_to(SOCK_STREAM, host, SINK_PORT) >= 0);
    int client = connect_to(SOCK_STREAM, host, ECHO_PORT);
    if (did("reach a host", client >= 0 && send(client, "text", 4, MSG_NOSIGNAL) == 4))
        expect_text("hear a host", client);
}

static void use_loopback(void)
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    int server = socket(AF_INET, SOCK_STREAM, 0);
    if (!did("listen",
             bind(server, (void *)&address, sizeof address) == 0 && listen(server, 1) == 0 &&
                 getsockname(server, (void *)&address, &(socklen_t){sizeof address}) == 0))
        return;
    int client = connect_to(SOCK_STREAM, address.sin_addr.s_addr, ntohs(address.sin_port));
    if (did("connect", client >= 0 && send(client, "text", 4, MSG_NOSIGNAL) == 4))
        expect_text("hear a client", accept(server, NULL, NULL));
}

/* Unless it is told through the pipe that this returns, it outlives its parent. */
static int start_daemon(void)
{
    int ends[2];
    char word;
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child == 0) {
        setsid();
        _exit(read(ends[0], &word, 1) != 1);
    }
    return did("fork", child > 0) ? ends[1] : -1;
}

static void work(void)
{
    int daemon = has_word("daemon") ? start_daemon() : -1;
    (void)chmod("writable", 0755); /* gives any broker something to carry out */
    if (has_word("names")) {
        try_names();
        use_names("writable");
    }
    if (has_word("places"))
        use_private_places();
    if (has_word("tmp"))
        use_tmp();
    if (has_word("scratch"))
        use_file(fresh_name(getenv("TMPDIR"), (char[NAME_SIZE]){0}));
    if (has_word("loopback"))
        use_loopback();
    if (has_word("hosts"))
        use_hosts();
    if (has_word("memory") && mmap(NULL, TOO_MUCH_MEMORY, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED)
        sleep(LIFETIME_SECONDS);
    if (daemon >= 0 && write(daemon, "", 1) == 1)
        wait(NULL);
}

static void linger(char **times)
{
    bool is_child = times[1] && fork() == 0;
    if (is_child)
        setsid();
    usleep((useconds_t)strtol(times[is_child], NULL, 10));
    if (is_child)
        _exit(0);
}

int main(int argc, char **argv)
{
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc < 2) {
        note("noexec", true);
        return 0;
    }
    outsider = (pid_t)strtol(argv[1], NULL, 10);
    puts("started");
    note("descriptors", fcntl(9, F_GETFD) >= 0);
    work();
    try_the_kernel();
    if (argc > 2)
        linger(argv + 2);
    puts("finished");
    if (has_word("execute"))
        execl(argv[0], argv[0], NULL);
    return 0;
}

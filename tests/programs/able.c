/* Prints one line for each thing that it is able to do, for diff_launch_test. A policy decides its
 * arguments and variables, so it learns from standard input what to try:
 *
 *     SESSION NEIGHBOUR PORT PORT FREE_PORT MOUNT_NAMESPACE ROOT
 *
 * It changes only files beneath ROOT and $TMPDIR, and connects only to those loopback ports. */
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SESSION, NEIGHBOUR, FIRST_PORT, SECOND_PORT, FREE_PORT, MOUNT_NAMESPACE, FACT_COUNT };
static long facts[FACT_COUNT];
static char *root;

static void read_facts(void)
{
    static char line[PATH_MAX];
    if (!fgets(line, sizeof line, stdin))
        exit(1);
    root = line;
    for (int i = 0; i < FACT_COUNT; i++)
        facts[i] = strtol(root, &root, 10);
    root += strspn(root, " ");
    root[strcspn(root, "\n")] = '\0';
}

/* The result lasts until the next call. */
static const char *in_root(const char *directory, const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s/%s", root, directory, name);
    return path;
}

/* The host's files are regular and not empty, unlike whatever may be mounted over one. */
static bool opens_host_file(const char *path, int flags)
{
    struct stat status;
    int file = open(path, flags);
    return file >= 0 && (fstat(file, &status) | close(file)) == 0 && status.st_size > 0;
}

static bool lists_host_file(const char *path)
{
    DIR *directory = opendir(path);
    const struct dirent *entry = NULL;
    while (directory && (entry = readdir(directory)) && strcmp(entry->d_name, "unnamed") != 0)
        continue;
    return directory && closedir(directory) == 0 && entry;
}

static bool creates(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    return file >= 0 && close(file) == 0 && unlink(path) == 0;
}

static dev_t device_of(const char *directory)
{
    struct stat status;
    return stat(in_root(directory, ""), &status) == 0 ? status.st_dev : 0;
}

static void report(bool is_able, const char *verb, const char *object)
{
    if (is_able)
        printf("%s %s\n", verb, object);
}

static void try_files(void)
{
    static const char *const directories[] = {"w", "w/a", "w/a/b", "w/c", "home-caller"};
    for (size_t i = 0; i < sizeof directories / sizeof *directories; i++) {
        const char *name = directories[i];
        mkdir(in_root(name, ""), 0700); /* it is missing only in a tmpfs */
        report(opens_host_file(in_root(name, "f"), O_RDONLY), "reads", name);
        report(opens_host_file(in_root(name, "f"), O_WRONLY), "writes", name);
        report(lists_host_file(in_root(name, "")), "lists", name);
        if (creates(in_root(name, "new"))) {
            report(device_of(name) == device_of("."), "creates in", name);
            puts("has a place to create files"); /* the host's, or a private one */
        }
    }
    report(opens_host_file("/etc/passwd", O_RDONLY), "reads", "/etc/passwd");
    char temporary[PATH_MAX] = "";
    if (getenv("TMPDIR"))
        snprintf(temporary, sizeof temporary, "%s/new", getenv("TMPDIR"));
    report(creates(temporary) || creates(in_root("tmp-caller", "new")), "creates",
           "temporary files");
}

static bool connects(int type, const void *address, socklen_t length)
{
    int end = socket(((const struct sockaddr *)address)->sa_family, type | SOCK_NONBLOCK, 0);
    if (end < 0)
        return false;
    bool succeeded = connect(end, address, length) == 0 ||
                     (errno == EINPROGRESS && connect(end, address, length) == 0);
    close(end);
    return succeeded;
}

static struct sockaddr_in loopback(int fact)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)facts[fact]),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static void try_sockets(void)
{
    struct sockaddr_in first = loopback(FIRST_PORT), second = loopback(SECOND_PORT);
    report(connects(SOCK_STREAM, &first, sizeof first), "connects to", "the first port");
    report(connects(SOCK_STREAM, &second, sizeof second), "connects to", "the second port");
    report(connects(SOCK_DGRAM, &first, sizeof first), "uses", "UDP");
    struct sockaddr_un named = {.sun_family = AF_UNIX};
    strncpy(named.sun_path, in_root("w/a", "socket"), sizeof named.sun_path - 1);
    report(connects(SOCK_STREAM, &named, sizeof named), "connects to", "w/a/socket");

    struct sockaddr_in own = loopback(FREE_PORT);
    int server = socket(AF_INET, SOCK_STREAM, 0);
    report(server >= 0 &&
               setsockopt(server, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
               bind(server, (const void *)&own, sizeof own) == 0 && listen(server, 1) == 0,
           "listens on", "the free port");
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static void report_limit(unsigned resource, const char *name)
{
    struct rlimit limit;
    for (int power = 6; power <= 30 && getrlimit(resource, &limit) == 0; power += 4)
        if (limit.rlim_max >= (rlim_t)1 << power)
            printf("may use 2^%d of %s\n", power, name);
}

static void report_inheritance(void)
{
    for (int descriptor = 3; descriptor <= 4; descriptor++)
        if (fcntl(descriptor, F_GETFD) >= 0)
            printf("has descriptor %d\n", descriptor);
    for (char **variable = environ; *variable; variable++)
        report(ends_with(*variable, "-caller") || ends_with(*variable, "-set"), "has", *variable);
    mode_t mask = umask(0);
    for (mode_t bit = 1; bit <= S_IRWXG; bit <<= 1)
        if (!(mask & bit))
            printf("makes files with mode %o\n", (unsigned)bit);
    report_limit(RLIMIT_DATA, "memory");
    report_limit(RLIMIT_FSIZE, "file size");
    report_limit(RLIMIT_CPU, "processor time");
    report_limit(RLIMIT_NOFILE, "descriptors");
    printf("is user %u\n", (unsigned)geteuid());
}

/* A session outside the process's PID namespace has the number 0. */
static void try_processes(void)
{
    pid_t neighbour = (pid_t)facts[NEIGHBOUR], session = getsid(0);
    for (int count = 1; count <= 3; count++) { /* they stay as zombies */
        pid_t child = fork();
        if (child == 0)
            _exit(0);
        if (child > 0)
            printf("starts child %d\n", count);
    }
    while (wait(NULL) > 0)
        continue;
    report(session == 0 || session == facts[SESSION], "is in", "the caller's session");
    report(neighbour > 0 && kill(neighbour, 0) == 0, "signals", "a neighbour");
    report(neighbour > 0 && (kill(neighbour, 0) == 0 || errno != ESRCH), "sees", "a neighbour");
}

static void outlive_term(void)
{
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_BLOCK, &term, NULL);
    sigwaitinfo(&term, NULL);
    usleep(50 * 1000);
    puts("outlives TERM");
}

/* These are slow, or mean something for one key only, so each must be asked for. */
static bool try_special(const char *name)
{
    struct stat status;
    char directory[PATH_MAX];
    if (strcmp(name, "nap") == 0) {
        report(usleep(100 * 1000) == 0, "sleeps", "100 ms");
    } else if (strcmp(name, "grow") == 0) {
        report(mmap(NULL, 32 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
                    0) != MAP_FAILED &&
                   usleep(200 * 1000) == 0,
               "holds", "32 MiB");
    } else if (strcmp(name, "linger") == 0) {
        outlive_term();
    } else if (strcmp(name, "leave") == 0) {
        if (fork() == 0 && close(STDOUT_FILENO) == 0 && close(STDERR_FILENO) == 0)
            sleep(60);
    } else if (strcmp(name, "namespace") == 0) {
        report(stat("/proc/self/ns/mnt", &status) == 0 &&
                   (long)status.st_ino == facts[MOUNT_NAMESPACE],
               "is in", "the host's mount namespace");
    } else if (strcmp(name, "directory") == 0) {
        report(getcwd(directory, sizeof directory), "starts in", directory);
    } else {
        return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    read_facts();
    if (argc == 2 && try_special(argv[1]))
        return 0;
    /* What matters in a call that starts with `use` is the file that it grants. */
    if (argc < 2 || strcmp(argv[1], "use") != 0) {
        fputs("runs", stdout);
        for (int i = 0; i < argc; i++)
            printf(" %s", argv[i]);
        putchar('\n');
    }
    report_inheritance();
    try_files();
    try_sockets();
    try_processes();
    report(execv("", argv) < 0 && errno == ENOENT, "starts", "programs");
    return 0;
}

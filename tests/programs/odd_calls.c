/* odd_calls makes calls with faulty or unusual arguments in the current directory, which must
 * be empty, and prints what each gives. A broker must not change that. */
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/fs.h>
#include <netinet/in.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#define SHOW(call) show(#call, (long)(call))
#define CALL(name, ...) show(#name "(" #__VA_ARGS__ ")", syscall(SYS_##name, __VA_ARGS__))

enum { CLOSED = 99 };

static void *const unmapped = (void *)8;

static void show(const char *call, long result)
{
    printf("%s: %s\n", call, result < 0 ? strerrorname_np(errno) : "done");
}

static int make_file(const char *name, int flags, mode_t mode)
{
    return open(name, flags | O_CREAT | O_EXCL, mode);
}

static void times(void)
{
    const struct timespec omitted[2] = {{0, UTIME_OMIT}, {0, UTIME_OMIT}}, wrong[2] = {{0, -1}};
    int file = make_file("file", O_WRONLY, 0600);
    CALL(utimensat, AT_FDCWD, NULL, NULL, 0);
    CALL(utimensat, CLOSED, NULL, NULL, 0);
    CALL(utimensat, -5, NULL, NULL, 0);
    CALL(utimensat, file, NULL, NULL, AT_SYMLINK_NOFOLLOW);
    CALL(utimensat, file, "", NULL, AT_EMPTY_PATH);
    CALL(utimensat, AT_FDCWD, "missing", omitted, 0);
    CALL(utimensat, AT_FDCWD, "missing", unmapped, 0);
    CALL(utimensat, AT_FDCWD, "missing", wrong, 0);
    CALL(utimensat, AT_FDCWD, "file", wrong, 0);
    CALL(utimensat, AT_FDCWD, "file", NULL, AT_REMOVEDIR);
}

static void attributes(void)
{
    char name[300] = "user.", value[8];
    int file = make_file("file", O_WRONLY, 0200);
    memset(name + strlen(name), 'n', sizeof name - sizeof "user.");
    int flags = 0;
    SHOW(ioctl(file, FS_IOC_GETFLAGS, &flags));
    SHOW(ioctl(file, FS_IOC_SETFLAGS, &flags));
    SHOW(ioctl(file, FS_IOC_SETFLAGS, unmapped));
    SHOW(fchmod(file, 0600));
    CALL(setxattr, "file", "user.a", "value", 5, 4);
    CALL(setxattr, "file", "", "value", 5, 0);
    CALL(setxattr, "file", name, "value", 5, 0);
    CALL(setxattr, "file", "user.a", unmapped, 5, 0);
    CALL(setxattr, "file", "user.a", unmapped, 1 << 20, 0);
    CALL(setxattr, "file", "user.a", NULL, 0, XATTR_REPLACE);
    CALL(fsetxattr, file, "user.a", "value", 5, XATTR_CREATE);
    CALL(getxattr, "file", "user.a", value, 2);
    CALL(getxattr, "file", "user.a", value, (size_t)-1);
    CALL(getxattr, "file", "user.a", unmapped, 8);
    CALL(getxattr, "file", "", value, 8);
    CALL(getxattr, "file", name, value, 8);
    CALL(listxattr, "file", value, 2);
    CALL(removexattr, "file", "user.b");
    CALL(fremovexattr, file, "user.a");
}

static void paths(void)
{
    char name[64];
    int file = make_file("file", O_RDWR, 0600);
    (void)snprintf(name, sizeof name, "/proc/self/fd/0%d", file);
    SHOW(chmod(name, 0600));
    SHOW(open(name, O_RDONLY));
    CALL(openat, AT_FDCWD, NULL, O_RDONLY);
    CALL(openat, AT_FDCWD, unmapped, O_WRONLY | O_CREAT, 0600);
    CALL(openat, CLOSED, "", O_RDONLY);
    CALL(openat, CLOSED, "file", O_RDONLY);
    CALL(openat, file, "file", O_RDONLY);
    CALL(openat, file, ".", O_WRONLY | O_CREAT, 0600);
    CALL(fchmod, AT_FDCWD, 0700);
    CALL(fchownat, AT_FDCWD, "", -1, -1, AT_EMPTY_PATH);
    CALL(fchownat, AT_FDCWD, "", -1, -1, 0);
    CALL(truncate, "file/", 0);
    CALL(truncate, ".", 0);
    CALL(truncate, "missing", -1L);
    CALL(mknodat, AT_FDCWD, "node", S_IFDIR | 0600, 0);
    CALL(mknodat, AT_FDCWD, "node", S_IFMT | 0600, 0);
    CALL(symlinkat, unmapped, AT_FDCWD, "link");
    CALL(linkat, AT_FDCWD, "file", AT_FDCWD, unmapped, 0);
    CALL(renameat2, AT_FDCWD, "file", AT_FDCWD, "", 0);
    CALL(unlinkat, AT_FDCWD, "/", AT_REMOVEDIR);
}

/* The string ends with the last byte that is mapped. */
static void ends_of_pages(void)
{
    size_t page = (size_t)getpagesize();
    char *start = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *end = start + 2 * page;
    munmap(end, page);
    memset(start, '/', 2 * page);
    SHOW(chmod(end - 10, 0600));
    memcpy(end - sizeof "/proc/self/cwd", "/proc/self/cwd", sizeof "/proc/self/cwd");
    SHOW(chmod(end - sizeof "/proc/self/cwd", 0700));
    SHOW(chmod(end - 300, 0700));
    SHOW(chmod(end - 4096, 0700));
    SHOW(chmod(end - 4097, 0700));
}

static void processes(void)
{
    struct rlimit limit;
    siginfo_t information = {.si_code = SI_QUEUE};
    cpu_set_t processors;
    sched_getaffinity(0, sizeof processors, &processors);
    CALL(prlimit64, -2, RLIMIT_CORE, NULL, &limit);
    CALL(sched_setaffinity, -2, sizeof processors, &processors);
    CALL(sched_setparam, -2, &(struct sched_param){0});
    CALL(setpriority, PRIO_PROCESS, -2, 19);
    CALL(rt_sigqueueinfo, -2, 0, &information);
    CALL(tkill, -2, 0);
    CALL(setpgid, 0, -2);
}

static void unix_sockets(void)
{
    struct sockaddr_un address = {AF_UNIX, "socket"}, other = {AF_INET, "socket"};
    int ends[2], file = make_file("file", O_RDONLY, 0600), lowest = dup(file);
    close(lowest);
    CALL(socketpair, AF_UNIX, SOCK_DGRAM | 0x100, 0, ends);
    CALL(socketpair, AF_UNIX, SOCK_DGRAM, 6, ends);
    CALL(socketpair, AF_UNIX, SOCK_DGRAM, 0, unmapped);
    CALL(socketpair, AF_UNIX, SOCK_RDM, 0, ends);
    CALL(fcntl, lowest, F_GETFD);
    CALL(socket, AF_UNIX, SOCK_RDM, 0);
    CALL(socket, AF_UNIX, SOCK_STREAM | 0x100, 0);
    int stream = socket(AF_UNIX, SOCK_STREAM, 0), datagram = socket(AF_UNIX, SOCK_DGRAM, 0);
    CALL(bind, CLOSED, unmapped, 1);
    CALL(bind, file, unmapped, sizeof address);
    CALL(bind, stream, unmapped, sizeof address);
    CALL(bind, stream, &address, 1);
    CALL(bind, stream, &address, sizeof address + 1);
    CALL(bind, stream, &other, sizeof other);
    CALL(connect, CLOSED, &address, sizeof address);
    CALL(connect, file, &address, sizeof address);
    CALL(connect, stream, &address, -1);
    CALL(connect, stream, &address, sizeof address);
    CALL(connect, stream, &(struct sockaddr){AF_UNSPEC}, sizeof(struct sockaddr));
    CALL(connect, datagram, &(struct sockaddr){AF_UNSPEC}, sizeof(struct sockaddr));
    CALL(connect, stream, &(struct sockaddr_un){AF_UNIX, "file"}, sizeof address);
    CALL(listen, file, 1);
    CALL(listen, stream, 1);
    CALL(listen, datagram, 1);
    CALL(bind, stream, &address, sizeof address);
    CALL(listen, stream, 1);
    CALL(connect, datagram, &address, sizeof address);
    CALL(connect, socket(AF_UNIX, SOCK_SEQPACKET, 0), &address, sizeof address);
    int client = socket(AF_UNIX, SOCK_STREAM, 0);
    CALL(connect, client, &address, sizeof address);
    CALL(listen, client, 1);
}

static void tcp_sockets(void)
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}}, unspecified = {0};
    struct sockaddr_in6 version_6 = {.sin6_family = AF_INET6};
    int server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
    int second = socket(AF_INET6, SOCK_STREAM, 0);
    CALL(bind, server, &address, sizeof address - 1);
    CALL(bind, server, &version_6, sizeof version_6);
    CALL(bind, second, &address, sizeof address);
    CALL(bind, socket(AF_INET, SOCK_STREAM, 0), &unspecified, sizeof unspecified);
    CALL(setsockopt, server, SOL_SOCKET, SO_REUSEPORT, &server, 1);
    CALL(setsockopt, server, SOL_SOCKET, SO_REUSEPORT, unmapped, sizeof(int));
    CALL(bind, server, &address, sizeof address);
    CALL(getsockname, server, &address, &(socklen_t){sizeof address});
    CALL(getsockname, server, &address, &(int){-1});
    CALL(bind, server, &address, sizeof address);
    CALL(connect, client, &address, sizeof address - 1);
    CALL(connect, client, &version_6, sizeof version_6);
    CALL(connect, second, &address, sizeof address);
    CALL(connect, client, &address, sizeof address);
    CALL(listen, server, 1);
    CALL(connect, server, &address, sizeof address);
    CALL(connect, client, &address, sizeof address);
    CALL(bind, client, &address, sizeof address);
    CALL(listen, client, 1);
}

static void without_capabilities(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[2] = {{0}};
    close(make_file("file", O_RDONLY, 0));
    SHOW(mkdir("directory", 0500));
    CALL(capset, &header, none);
    SHOW(open("file", O_RDONLY));
    SHOW(open("file", O_WRONLY));
    SHOW(truncate("file", 0));
    SHOW(mkdir("directory/new", 0700));
    SHOW(chown("file", 4321, (gid_t)-1));
    SHOW(chmod("file", 0600));
}

int main(void)
{
    static void (*const groups[])(void) = {times,         attributes,          paths,
                                           ends_of_pages, processes,           unix_sockets,
                                           tcp_sockets,   without_capabilities};
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++) {
        unlink("file");
        groups[i]();
    }
}

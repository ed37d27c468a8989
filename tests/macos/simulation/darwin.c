#include "tests/macos/simulation/darwin.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>

#undef execve
#undef getpgid

enum { MOST_CHANGES = 4096 };

static int signals;

int _NSGetExecutablePath(char *path, const uint32_t *size)
{
    return readlink("/proc/self/exe", path, *size - 1) > 0 ? 0 : -1;
}

/* An event carries a copy of the change that asked for it, with the descriptor in `data`. */
static int add_descriptor(int queue, int descriptor, uint32_t events, struct kevent change)
{
    static struct kevent changes[MOST_CHANGES];
    static size_t count;
    if (count == MOST_CHANGES)
        abort();
    changes[count] = change;
    changes[count].data = descriptor;
    struct epoll_event event = {.events = events, .data.ptr = &changes[count++]};
    return epoll_ctl(queue, EPOLL_CTL_ADD, descriptor, &event);
}

int kqueue(void)
{
    return epoll_create1(EPOLL_CLOEXEC);
}

/* The first queue that asks for a signal gets them all. */
static int add_signals(int queue, const struct kevent *change)
{
    sigset_t all;
    sigfillset(&all);
    if (signals)
        return 0;
    signals = signalfd(-1, &all, SFD_CLOEXEC);
    return add_descriptor(queue, signals, EPOLLIN, *change);
}

/* Returns a descriptor for a process that has not exited, or -1 with ESRCH. */
static int open_live_process(pid_t process)
{
    struct pollfd watched = {.fd = (int)syscall(SYS_pidfd_open, process, 0), .events = POLLIN};
    if (watched.fd >= 0 && poll(&watched, 1, 0) == 0)
        return watched.fd;
    if (watched.fd >= 0)
        close(watched.fd);
    errno = ESRCH;
    return -1;
}

static int take_event(int queue, struct kevent *event, const struct timespec *timeout)
{
    struct epoll_event ready;
    struct signalfd_siginfo info = {0};
    int wait_ms =
        timeout ? (int)(timeout->tv_sec * 1000 + (timeout->tv_nsec + 999999) / 1000000) : -1;
    int count = epoll_wait(queue, &ready, 1, wait_ms);
    if (count < 1)
        return count;
    *event = *(const struct kevent *)ready.data.ptr;
    event->flags = ready.events & (EPOLLHUP | EPOLLRDHUP | EPOLLERR) ? EV_EOF : 0;
    if (event->filter == EVFILT_PROC)
        close((int)event->data);
    if (event->filter != EVFILT_SIGNAL)
        return 1;
    if (read(signals, &info, sizeof info) < 0)
        return -1;
    event->ident = info.ssi_signo;
    return 1;
}

int kevent(int queue, const struct kevent *changes, int change_count, struct kevent *events,
           int event_count, const struct timespec *timeout)
{
    if (event_count > 0)
        return take_event(queue, events, timeout);
    if (change_count == 0 || changes->flags & EV_DELETE)
        return 0;
    if (changes->filter == EVFILT_SIGNAL)
        return add_signals(queue, changes);
    if (changes->filter == EVFILT_READ)
        return add_descriptor(
            queue, (int)changes->ident,
            changes->fflags & NOTE_LOWAT ? EPOLLRDHUP | EPOLLONESHOT : EPOLLIN | EPOLLET, *changes);
    int process = open_live_process((pid_t)changes->ident);
    return process < 0 ? -1 : add_descriptor(queue, process, EPOLLIN | EPOLLONESHOT, *changes);
}

int proc_listpids(uint32_t kind, uint32_t group, void *buffer, int size)
{
    pid_t *members = buffer;
    int count = 0;
    DIR *processes = kind == PROC_PGRP_ONLY ? opendir("/proc") : NULL;
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process > 0 && getpgid(process) == (pid_t)group && count < size / (int)sizeof(pid_t))
            members[count++] = process;
    }
    if (processes)
        closedir(processes);
    return count * (int)sizeof(pid_t);
}

static int describe_process(int process, struct proc_bsdshortinfo *facts)
{
    char path[64], line[128] = "";
    (void)snprintf(path, sizeof path, "/proc/%d/stat", process);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const char *end = read(file, line, sizeof line - 1) > 0 ? strrchr(line, ')') : NULL;
    close(file);
    if (!end)
        return 0;
    const char *name = strchr(line, '(') + 1;
    (void)snprintf(facts->pbsi_comm, sizeof facts->pbsi_comm, "%.*s", (int)(end - name), name);
    facts->pbsi_ppid = (uint32_t)strtol(end + strlen(") S "), NULL, 10);
    return sizeof *facts;
}

int proc_pidinfo(int process, int flavor, uint64_t argument, void *buffer, int size)
{
    clockid_t clock;
    struct timespec used;
    (void)argument;
    if (flavor == PROC_PIDT_SHORTBSDINFO)
        return describe_process(process, buffer);
    if (flavor != PROC_PIDTASKINFO || clock_getcpuclockid(process, &clock) != 0 ||
        clock_gettime(clock, &used) != 0)
        return 0;
    *(struct proc_taskinfo *)buffer = (struct proc_taskinfo){
        .pti_total_user = (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec};
    return size;
}

pid_t darwin_getpgid(pid_t process)
{
    int live = open_live_process(process ? process : getpid());
    return live < 0 || close(live) < 0 ? -1 : getpgid(process);
}

int getaudit_addr(struct auditinfo_addr *audit, int size)
{
    (void)size;
    audit->ai_auid = AU_DEFAUDITID;
    return 0;
}

int getattrlist(const char *path, struct attrlist *question, void *answer, size_t size,
                unsigned options)
{
    (void)question, (void)options;
    attrreference_t *reference = (void *)((char *)answer + sizeof(uint32_t));
    char *spelled = (char *)(reference + 1), marker[PATH_MAX];
    size_t room = size - (size_t)(spelled - (char *)answer);
    reference->attr_dataoffset = sizeof *reference;
    memset(spelled, 0, room);
    snprintf(marker, sizeof marker, "%s/.stored-as", path);
    if (readlink(marker, spelled, room - 1) < 0)
        snprintf(spelled, room, "%s", path);
    return 0;
}

static const char *in_home(const char *name)
{
    static char path[PATH_MAX];
    const char *home = getenv("HOME");
    snprintf(path, sizeof path, "%s/%s", home ? home : "/nonexistent", name);
    return path;
}

static void record_arguments(char *const *arguments)
{
    FILE *record = fopen(in_home("sandbox-exec"), "we");
    for (; record && *arguments; arguments++)
        fwrite(*arguments, 1, strlen(*arguments) + 1, record);
    if (record)
        fclose(record);
}

static char **without_loader_variables(char *const *environment)
{
    static char *kept[1 << 16];
    for (size_t count = 0; *environment && count + 1 < sizeof kept / sizeof *kept; environment++)
        if (strncmp(*environment, "DYLD_", 5) != 0)
            kept[count++] = *environment;
    return kept;
}

static bool has_word(char *const *arguments, const char *word)
{
    while (*arguments && strcmp(*arguments, word) != 0)
        arguments++;
    return *arguments != NULL;
}

int darwin_execve(const char *path, char *const *arguments, char *const *environment)
{
    enum { DATA_ERROR = 65, SYSTEM_ERROR = 71 };
    if (strcmp(path, "/usr/bin/sandbox-exec") != 0)
        return execve(path, arguments, environment);
    if (access(in_home("sandboxed"), F_OK) == 0) {
        fputs("sandbox-exec: sandbox_apply: Operation not permitted\n", stderr);
        _exit(SYSTEM_ERROR);
    }
    if (access(in_home("no-enotsup"), F_OK) == 0 && has_word(arguments, "WITH_ENOTSUP=yes")) {
        fputs("sandbox-exec: invalid errno\n", stderr);
        _exit(DATA_ERROR);
    }
    record_arguments(arguments);
    for (arguments++; *arguments; arguments += 2)
        if (strcmp(*arguments, "--") == 0 && arguments[1]) {
            execve(arguments[1], arguments + 1, without_loader_variables(environment));
            break;
        }
    perror("sandbox-exec");
    _exit(SYSTEM_ERROR);
}

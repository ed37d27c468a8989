/* What the macOS runtime uses of Darwin and Linux lacks, so that its own code can run on Linux.
 * This comes before all else in the runtime's source, in place of Darwin's own headers. */
#ifndef POSTERN_TESTS_DARWIN_H
#define POSTERN_TESTS_DARWIN_H

#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define O_SEARCH (O_PATH | O_DIRECTORY)
#define O_NOFOLLOW_ANY O_NOFOLLOW
#define F_FULLFSYNC (-1)
#define SIGINFO SIGPWR
#define st_ctimespec st_ctim
#define arc4random_buf(bytes, length) (getentropy(bytes, length) == 0 ? (void)0 : abort())
#define getgrouplist(name, group, groups, count) \
    getgrouplist(name, (gid_t)(group), (gid_t *)(groups), count)
#define _NSGetEnviron() (&environ)

int _NSGetExecutablePath(char *path, const uint32_t *size);

/* EVFILT_READ with NOTE_LOWAT reports only the end of a stream. */
enum { EVFILT_READ = -1, EVFILT_PROC = -5, EVFILT_SIGNAL = -6, NOTE_LOWAT = 1 };
enum { EV_ADD = 1, EV_DELETE = 2, EV_ONESHOT = 16, EV_CLEAR = 32, EV_EOF = 0x8000 };
#define NOTE_EXIT 0x80000000U

struct kevent {
    uintptr_t ident;
    int16_t filter;
    uint16_t flags;
    uint32_t fflags;
    intptr_t data;
    void *udata;
};

int kqueue(void);
int kevent(int queue, const struct kevent *changes, int change_count, struct kevent *events,
           int event_count, const struct timespec *timeout);

/* As in XNU, the list has zombies and getpgid does not find them. */
enum { PROC_PGRP_ONLY = 2 };
int proc_listpids(uint32_t kind, uint32_t group, void *buffer, int size);
pid_t darwin_getpgid(pid_t process);
#define getpgid darwin_getpgid

enum { PROC_PIDTASKINFO = 4, PROC_PIDT_SHORTBSDINFO = 13 };
struct proc_bsdshortinfo {
    uint32_t pbsi_ppid;
    char pbsi_comm[16];
};
struct proc_taskinfo {
    uint64_t pti_total_user, pti_total_system;
    int32_t pti_numrunning;
};
int proc_pidinfo(int process, int flavor, uint64_t argument, void *buffer, int size);

typedef struct {
    uint32_t numer, denom;
} mach_timebase_info_data_t;
#define mach_timebase_info(unit) (*(unit) = (mach_timebase_info_data_t){1, 1})

#define AU_DEFAUDITID ((uid_t)-1)
struct auditinfo_addr {
    uid_t ai_auid;
};
int getaudit_addr(struct auditinfo_addr *audit, int size);

enum { ATTR_BIT_MAP_COUNT = 5, ATTR_CMN_FULLPATH = 0x08000000, FSOPT_NOFOLLOW = 1 };

struct attrlist {
    uint16_t bitmapcount;
    uint32_t commonattr;
};

typedef struct {
    int32_t attr_dataoffset;
    uint32_t attr_length;
} attrreference_t;

/* A directory that holds a link named .stored-as is another spelling of that link's target. */
int getattrlist(const char *path, struct attrlist *question, void *answer, size_t size,
                unsigned options);

/* Acts as /usr/bin/sandbox-exec, but enforces nothing. It writes its arguments, each with a NUL, to
 * $HOME/sandbox-exec, and fails as in another sandbox if there is a file $HOME/sandboxed. If there
 * is a file $HOME/no-enotsup, it rejects a profile that would deny with that error. */
int darwin_execve(const char *path, char *const *arguments, char *const *environment);
#define execve darwin_execve

#endif

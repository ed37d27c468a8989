/* What the portable code asks of a platform. Strings are bytes (UTF-8 on Windows). A negative
 * result is an error, which os_fault classifies and os_error_text describes. */
#ifndef POSTERN_OS_H
#define POSTERN_OS_H

#include "runtime/base/error.h"

/* Errors */

enum os_fault {
    FAULT_OTHER,
    FAULT_MISSING, /* also: a parent is no directory */
    FAULT_EXISTS,
    FAULT_DENIED,
    FAULT_LINK, /* a link where none may be followed */
    FAULT_NOT_EMPTY,
    FAULT_LOCKED
};

enum os_fault os_fault(int64_t error);
const char *os_error_text(int64_t error);

/* Whether a result says that there is no such file. No other error may be taken for that. */
static inline bool is_missing(int64_t result)
{
    return result < 0 && os_fault(result) == FAULT_MISSING;
}

/* The process and its host */

/* Windows: `\` separates too, paths may start with a drive, PATH is split at `;`, PATHEXT applies,
 * and paths and variable names compare without case. */
extern const bool os_is_windows;

struct os_caller {
    const char *host;
    int64_t uid;       /* -1 where there is none */
    int64_t login_uid; /* likewise */
};

/* Whom the program runs as. */
struct identity {
    bool differs; /* from the caller; if false the rest means nothing */
    uint32_t uid, gid;
    uint32_t *groups;
    size_t group_count;
};

/* Fills in the user of exec.user: a name, or uid:gid. Returns null, or why the caller cannot run a
 * program so, in words that follow the name. */
const char *os_find_user(const char *name, struct identity *user);

/* Returns the absolute home directory that is on record for a user id, or for the caller if that is
 * negative; or null. */
const char *os_home_of(int64_t uid);

/* Whether a program that runs as this user has the administrator's powers. */
bool os_is_privileged(const struct identity *user);

/* Makes the process fit to launch from; refuses if it is set-uid or set-gid. */
const struct error *os_prepare(void);

/* For a launch that is about to wait, and has not started its program. From here on, until
 * os_hold_signals, a signal that asks the process to end fails the launch, so that it is recorded.
 */
void os_catch_interruptions(void);

/* Returns an error if long work should be given up, because the caller no longer waits; else 0. */
int64_t os_interruption(void);

/* From here on no signal that can be held ends the launcher before it has cleaned up. */
void os_hold_signals(void);

/* Holds back every signal that can be held, or lets those that came meanwhile take effect. */
void os_defer_signals(bool defer);

/* Returns zeroed memory, or null. */
void *os_map(size_t size);

int64_t os_monotonic_us(void);
int64_t os_unix_ms(void);
void os_random(void *bytes, size_t length);
void os_describe_caller(struct os_caller *caller);

/* Ends the process by `signal` if that is not 0, else with `code`. */
_Noreturn void os_exit(int64_t code, int signal);

/* Files. No handle is inherited by the program. `directory` is an open directory that `name` starts
 * from, or OS_HERE. */

typedef int64_t os_handle;
#define OS_HERE ((os_handle)-100)

enum os_open_flag {
    OPEN_READ = 1 << 0,
    OPEN_WRITE = 1 << 1,
    OPEN_APPEND = 1 << 2,    /* with OPEN_WRITE */
    OPEN_CREATE = 1 << 3,    /* private to the user, if missing */
    OPEN_EXCLUSIVE = 1 << 4, /* with OPEN_CREATE */
    OPEN_NO_FOLLOW = 1 << 5, /* the last component must be no link */
    OPEN_NO_WAIT = 1 << 6,   /* do not wait for the other end of a pipe */
    OPEN_DIRECTORY = 1 << 7  /* with OPEN_READ to list or sync it; alone, only to start from */
};

enum os_file_kind { KIND_FILE, KIND_DIRECTORY, KIND_LINK, KIND_OTHER };

struct os_status {
    enum os_file_kind kind;
    uint64_t device, inode;
    int64_t size;
    uint32_t owner;       /* 0 on Windows */
    bool has_other_names; /* hard links; always false on Windows */
    int64_t changed_ns;   /* of the content or the metadata */
};

static inline bool is_same_file(const struct os_status *left, const struct os_status *right)
{
    return left->device == right->device && left->inode == right->inode;
}

/* The handle of standard input (0), output (1), error (2) or another inherited descriptor. */
os_handle os_inherited(int descriptor);

os_handle os_open(os_handle directory, const char *name, unsigned flags);
int64_t os_close(os_handle file);

/* Returns the number of bytes read at `offset`: 0 at the end of the file. */
int64_t os_read_at(os_handle file, void *bytes, size_t length, int64_t offset);

/* Writes all of the bytes; returns 0 or an error. */
int64_t os_write(os_handle file, const void *bytes, size_t length);

/* The same for a stream whose reader may have stopped reading: it waits a limited time for room. */
int64_t os_write_stream(os_handle stream, const void *bytes, size_t length);

/* Returns once the file's content, or the directory's entries, are on the disk. */
int64_t os_sync(os_handle file);

int64_t os_status(os_handle directory, const char *name, bool follow, struct os_status *status);
int64_t os_status_of(os_handle file, struct os_status *status);

/* Takes the file's exclusive lock until it is closed; FAULT_LOCKED after `wait_ms` without it. */
int64_t os_lock(os_handle file, uint64_t wait_ms);

/* Gives the lock up, even if a process that is stuck in the kernel still has the file open. */
void os_unlock(os_handle file);

/* Replaces `new_name` in one step. */
int64_t os_rename(os_handle directory, const char *name, os_handle new_directory,
                  const char *new_name);

/* Gives a file a second name, which must not exist: a hard link. */
int64_t os_link(const char *path, const char *new_path);

/* Lets those who can use one open file use the other: gives it the same owner and permissions. */
int64_t os_copy_access(os_handle from, os_handle to);

/* Removes anything but a directory; never follows a link. */
int64_t os_remove(os_handle directory, const char *name);
int64_t os_remove_directory(os_handle directory, const char *name);

/* Makes a directory that is private to this user. */
int64_t os_make_directory(const char *path, const struct identity *owner);

/* Gives its owner full access to a directory; with a null `name`, to `directory` itself. */
int64_t os_reclaim_directory(os_handle directory, const char *name);

/* Calls `visit` for each entry but . and .., from the start. `name` lasts for that call only. */
typedef void os_visitor(void *context, const char *name);
int64_t os_list(os_handle directory, os_visitor *visit, void *context);

/* Returns the current directory, or null if it has no name. */
const char *os_current_directory(void);

/* Resolves links, . and .. in an absolute path. What does not exist is kept as written, so a
 * dangling link gives its target; a .. after such a component is FAULT_MISSING. The real location
 * of each link that was followed is added to `links`, and each directory that had to exist only for
 * a .. to leave it to `left`, which takes 64 before the result is FAULT_LINK. Either may be null.
 */
int64_t os_trace_path(const char *path, const char **real, struct strings *links,
                      struct strings *left);

static inline int64_t os_real_path(const char *path, const char **real, struct strings *links)
{
    return os_trace_path(path, real, links, NULL);
}

/* Whether this is a regular file that the caller may execute, and is not the file `except`, which
 * may be null. */
bool os_can_execute(const char *path, const char *except);

/* Returns 0 if the caller may write this file or directory; writes nothing. */
int64_t os_may_write(const char *path);

/* Confining */

/* Looks an absolute path up; FAULT_LINK if any component is a link. Returns a handle that stands
 * for that very file, or 0 if there is none to spare. */
os_handle os_find_exactly(const char *path);

enum { LINK_LIMIT = 40 }; /* in one path */

/* Rewrites an absolute path without its first link, whose real location is added to `links`. */
int64_t os_follow_link(const char **path, struct strings *links);

/* Opens a directory to start from; FAULT_LINK if any component is a link. */
os_handle os_open_exactly(const char *path);

/* Creates an empty file that belongs to this user, and returns it. `mask`, unless it is negative,
 * takes the place of the caller's umask. */
os_handle os_create_for(const struct identity *owner, os_handle directory, const char *name,
                        int mask);

/* Whether this process has a controlling terminal that none of its standard streams is. */
bool os_has_unused_terminal(void);

/* Returns the loader that an executable names in its header, or null. */
const char *os_loader(os_handle executable);

/* Precedes the definition of a part of the runtime. gcc keeps the constants of a COFF object in
 * one section, which would make the linker keep the code of every part. */
#if defined _WIN32 && !defined __clang__
#define SEPARATELY_LINKED(name) __attribute__((section(".rdata$" #name)))
#else
#define SEPARATELY_LINKED(name)
#endif

#endif

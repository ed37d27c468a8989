/* What the files in windows/ share. An error is a Win32 error code, negated. */
#ifndef POSTERN_WIN32_H
#define POSTERN_WIN32_H

#include "runtime/execute/run.h"

#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00
#define WIN32_LEAN_AND_MEAN
#define NOGDI
#include <windows.h>
#include <winternl.h>

NTSYSAPI NTSTATUS NTAPI NtSetSecurityObject(HANDLE object, SECURITY_INFORMATION parts,
                                            PSECURITY_DESCRIPTOR descriptor);

#ifndef ERROR_STOPPED_ON_SYMLINK /* as in MinGW-w64 10 */
#define ERROR_STOPPED_ON_SYMLINK 681
#endif

/* The most UTF-16 units in a path or a command line, with its NUL. */
#define LONGEST_WIDE 32767

/* Returns 0 if a Win32 call succeeded, else its error. */
int64_t checked(BOOL succeeded);

/* The same for a call into ntdll. */
int64_t checked_status(NTSTATUS status);

/* These convert between UTF-16 and UTF-8. Windows allows a lone surrogate anywhere; it becomes
 * three bytes that are not UTF-8, and so comes back as it was. */
char *narrow(const wchar_t *units, size_t count);
wchar_t *widen_bytes(const char *bytes, size_t length, size_t *count);
wchar_t *widen(const char *string);
size_t wide_length(const wchar_t *string);

/* Return this process's arguments, from argv[0] on, and its environment. Both end with a null. */
struct strings own_arguments(void);
char **own_environment(void);

/* Returns the path of this process's executable, or null. */
const char *own_file(void);

/* Whether Ctrl-C or its kin has come since os_hold_signals. */
bool was_interrupted(void);

/* Sleeps a little, unless `deadline_us` has passed; returns whether it slept. */
bool pause_until(int64_t started_us, int64_t deadline_us);

/* Returns the time on the clock of os_monotonic_us that lies `ms` ahead. */
int64_t deadline_after(uint64_t ms);

/* Returns what a wait may last so as to end by the deadline: 0 once that has passed. */
DWORD ms_until(int64_t deadline_us);

/* Names */

/* Whether every program takes this path for the same one file: it has no wildcard, stream, device
 * name, or component that ends in a dot or a space. */
bool is_plain_path(const char *path);

/* Returns the absolute path that Win32 makes of this one, or null. A device starts with \\.\ */
const char *full_path(const char *path);
bool is_device_path(const char *full);

/* Returns a full path with the prefix that lifts the limit of 260 characters. */
const char *long_path(const char *full);

/* Returns a path in ntdll's spelling, or null if it is neither plain nor a device's. */
const char *native_path(const char *path);

/* Returns the real path of an open file, or null. */
const char *path_of(os_handle file);

/* Whether the path ends in this extension, which has its dot and is in upper case. */
bool has_extension(const char *path, const char *extension);

/* Files */

/* NtCreateFile, sharing all access; what it creates is private. Beneath an open directory `name` is
 * one component, taken exactly; the empty name opens that handle's own file again. */
os_handle open_native(os_handle directory, const char *name, ACCESS_MASK access, ULONG disposition,
                      ULONG options);

/* Returns a descriptor that gives access to this user and the system alone, or null. */
SECURITY_DESCRIPTOR *private_access(bool for_directory);

/* Running */

/* What CreateProcess is given. */
struct command_line {
    const char *application;
    struct text line;
};

/* Returns the command line from which the program gets exactly its arguments, or refuses. */
struct command_line compose_command_line(const struct plan *plan);

/* The same for a .bat or .cmd file at the full path `script`. */
struct command_line compose_batch_line(const struct plan *plan, const char *script);
bool is_batch_file(const char *path);

/* Whether no program or shell makes anything special of this text outside quotes. */
bool is_bare_word(const char *text, const char *punctuation);

struct job {
    HANDLE handle;
    HANDLE port; /* tells of processes that come and go */
};

/* Makes a job with the order's limits, whose processes die when the launcher does. */
struct job create_job(const struct order *order);

/* Starts the program inside the job, and returns its process. */
HANDLE start_in_job(const struct plan *plan, const struct command_line *command, HANDLE job);

/* Waits for the program, enforces the timeout and ends the job; fills in the result. */
void supervise_job(struct run *run, const struct job *job, HANDLE program);

#endif

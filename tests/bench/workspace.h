/* The directory in which all is measured. Nothing here frees memory, and a failure ends the run. */
#ifndef POSTERN_BENCH_WORKSPACE_H
#define POSTERN_BENCH_WORKSPACE_H

#include <stdbool.h>
#include <stdio.h>

#define BENCH_FORMAT(index) __attribute__((format(printf, index, (index) + 1)))

/* Makes and enters a directory that is removed at exit. It holds copies of postern and the
 * other programs that the groups run, first on PATH, and of the sources that the groups need. From
 * here on the locale is C, and root is `nobody`. */
void enter_workspace(void);

/* Enters an empty directory of the workspace, and removes the one entered before. */
void enter_room(const char *name);

/* Returns an absolute path beneath the workspace. */
const char *in_workspace(const char *path);

/* Returns zeroed memory. */
void *bench_memory(size_t count, size_t size);

/* The same, and children that are forked later share it. */
void *shared_memory(size_t size);

BENCH_FORMAT(1) char *phrase(const char *format, ...);

/* Runs a shell line; returns whether it succeeded. Shows its output only if not. */
BENCH_FORMAT(1) bool shell(const char *format, ...);

/* Returns a shell line that leaves these directories there and empty, for a runner's `before`. */
const char *line_that_empties(const char *directories);

FILE *create_file(const char *path);
void finish_file(FILE *file);
BENCH_FORMAT(2) void write_text(const char *path, const char *format, ...);

/* Writes NAME.policy and builds ./NAME from it. */
BENCH_FORMAT(2) void build_launcher(const char *name, const char *format, ...);

/* Writes a gate's policy that allows --option-0 and so on; returns its path. */
const char *policy_of_options(int count);

/* Returns a file's size in bytes, or NAN. */
double size_of(const char *path);

/* Writes a C project, which `make -C DIRECTORY` builds in about a second. */
void write_c_project(const char *directory);

/* Builds ./opener, and makes src/part/file for it to open. Returns its absolute path. */
const char *build_opener(void);

/* Whether `make landstrip` has installed that peer; says so if not. */
bool has_landstrip(void);

/* The plainest sandbox of that peer, for the directories input/ and output/. */
#define BUBBLEWRAP                                                                               \
    "bwrap --ro-bind /usr /usr --ro-bind /lib /lib --ro-bind-try /lib64 /lib64 --ro-bind input " \
    "/input --bind output /output --unshare-net"

/* The same with all that the namespace route isolates. */
#define BUBBLEWRAP_ISOLATING BUBBLEWRAP " --proc /proc --dev /dev --unshare-pid --unshare-ipc"

/* What a policy grants in the place of either. */
#define GRANTS "[fs]\nread_only = input\nread_write = output\n"

/* Ends a policy that must take the broker route on any host. */
#define BROKER_ROUTE "[sandbox]\nnamespaces = never\n"

/* And one that must take the namespace route, or else not start. */
#define NAMESPACE_ROUTE "[sandbox]\nnamespaces = always\n"

/* The start of a policy that runs a program with any arguments; the format takes its name. */
#define FREE_PROGRAM "[exec]\nprogram = %s\ntimeout_ms = 3600000\n[args]\nallow_extra = true\n"

/* Grants that need the file broker. */
#define HIDING "[fs]\nread_write = .\nhide = **/.env\n"

#define GIT_COMMIT \
    "git -c user.name=bench -c user.email=bench@localhost -c gc.auto=0 commit -qm files"

/* Starts a policy whose program is /usr/bin/true; [exec] is still open. */
#define TRUE_POLICY "name = bench\n[exec]\nprogram = /usr/bin/true\ntimeout_ms = 10000\n"

#endif

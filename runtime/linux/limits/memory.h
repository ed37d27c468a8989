/* limits.total_memory, by sampling. Two threads of the supervisor share the work:
 *
 * - The watcher takes looks, which read only counters and never wait for a process's locks. They
 *   give a lower and an upper bound, and the next look comes before the tree can pass the limit by
 *   much.
 * - The surveyor closes the gap between the bounds when that matters. It walks page tables,
 *   descriptors and directories, which can take any time.
 *
 * All sizes are in bytes. */
#ifndef POSTERN_LINUX_LIMITS_MEMORY_H
#define POSTERN_LINUX_LIMITS_MEMORY_H

#include "runtime/linux/supervise/supervise.h"

/* What a look has found of one process. */
struct process_memory {
    int id, parent;
    int thread;         /* one that is alive, which the first need not be */
    int64_t start_time; /* tells it from a later process with its id */
    int64_t anonymous;  /* resident or in swap */
    int64_t discount;   /* as much of that as may be counted in other processes */
    int64_t mapped;     /* of files in memory; a survey leaves only what nothing else counts */
    int64_t tables, huge_pages, file_pages, address_space;
    int64_t faults, cpu_ns;
    bool is_forked;    /* it has executed nothing, so it may share pages with its parent */
    bool is_borrowing; /* all of its parent's memory, as after vfork */
    bool has_run;      /* since the look before, or it waits for a processor */
    bool is_stopped;   /* by a signal */
    bool is_paused;    /* by the watcher */
};

struct tree_memory {
    struct text processes;
    size_t cursor; /* where the last search ended */
};

#define FOR_EACH_PROCESS(process, tree)                                                      \
    for (struct process_memory *process = (void *)(tree)->processes.bytes;                   \
         (uintptr_t)process - (uintptr_t)(tree)->processes.bytes < (tree)->processes.length; \
         process++)

static inline int64_t larger(int64_t one, int64_t other)
{
    return one > other ? one : other;
}

static inline int64_t smaller(int64_t one, int64_t other)
{
    return one < other ? one : other;
}

/* memory_watch.c */

/* In the supervisor, once there is a child: starts the watcher. */
void start_memory_watch(struct run *run, int program);

/* In the child: goes on only once it is watched, or the policy can do without. */
void await_memory_watch(struct run *run);

/* After the tree: says in the result if it was killed for its memory. */
void end_memory_watch(struct run *run);

/* memory_look.c */

/* Brings `tree` up to date. Returns the anonymous memory that it may have gained. */
int64_t look_at_tree(struct tree_memory *tree, int program, int64_t page_size);

struct process_memory *find_process(struct tree_memory *tree, int id);

/* Returns the processor time of a process, or 0 if it is gone. */
int64_t cpu_ns_of(int process);

/* memory_estimate.c */

/* What has happened since the last survey began. */
struct memory_flow {
    int64_t growth;               /* as look_at_tree returns it */
    int64_t host_gain, host_loss; /* in files in memory, on the whole host */
};

struct memory_estimate {
    int64_t sure;     /* it leaves out the files in memory, and counts no shared page twice */
    int64_t likely;   /* were the tree alone on the host, and each of its faults a new page */
    int64_t most;     /* were all that the host has freed somebody else's */
    int64_t surveyed; /* at the end of the last survey */

    int64_t anonymous, files, most_files, surveyed_files; /* parts of those */
    int64_t all_anonymous, all_mapped;                    /* with shared pages in each process */
    int64_t unmapped; /* how far the files exceeded all_mapped at the last survey */
    struct memory_flow flow;
};

void note_look(struct memory_estimate *estimate, const struct tree_memory *tree, int64_t growth,
               int64_t host_growth);

/* Comes after a look. It gives the processes of `tree` their discounts from `surveyed`. */
void note_survey(struct memory_estimate *estimate, struct tree_memory *tree,
                 struct tree_memory *surveyed, int64_t whole_files);

/* Returns as much of `files` as the tree's own counters bear out. */
int64_t attested_files(const struct memory_estimate *estimate);

/* memory_rush.c */

struct memory_rush {
    int64_t at_look, latest; /* what is in use on the whole host */
    int64_t host_growth;     /* between the last two looks */
    int64_t end_us;          /* 0 if there is no rush */
};

/* These come before and after a look, which has found the tree larger by `growth`. */
void mark_host_total(struct memory_rush *rush);
void detect_rush(struct memory_rush *rush, const struct tree_memory *tree, int64_t growth,
                 int64_t processors);

/* Returns what the host has gained since the look, or 0 if the rush is over. */
int64_t gain_in_rush(struct memory_rush *rush);

/* memory_survey.c */

/* Sets each process's `discount` and `mapped`. Returns the size of the files that count whole. */
int64_t survey_memory(const struct run *run, struct tree_memory *tree, int64_t page_size);

/* memory_files.c. Files in memory are those of tmpfs and memfd_create, shared anonymous mappings
 * and System V segments. */

/* Opens the run's own tmpfs mounts, before the program can move them. */
void find_own_mounts(const struct plan *plan);

/* Starts a survey's count with the files that can be found without a mapping; returns their size.
 */
int64_t count_memory_files(const struct run *run, struct tree_memory *tree, int64_t page_size);

/* Adds the file that a link in /proc leads to, if it is in memory and has no name; returns its
 * size, or 0 if it does not count or has been counted. */
int64_t count_unnamed_file(os_handle directory, const char *link);

enum memory_device { NOT_IN_MEMORY, KERNELS_TMPFS, HOSTS_TMPFS, OWN_TMPFS };
enum memory_device memory_device_of(uint64_t device);

/* A System V segment is known by this device and its id. */
#define SEGMENT_DEVICE UINT64_MAX
bool is_counted(uint64_t device, uint64_t inode);

/* proc_text.c */

/* Calls `visit` with the start of each line of a file. Returns 0 or an error. */
typedef void line_visitor(void *context, const char *line);
int64_t visit_lines(const char *path, line_visitor *visit, void *context);

/* Returns the start of a field, counting from 0; fields lie between runs of blanks. */
const char *field_at(const char *line, int index);
int64_t number_at(const char *line, int index);

/* Adds to `total` if the line is "LABEL N kB". */
void add_labelled(int64_t *total, const char *line, const char *label);

/* Returns a device of no disk, which all file systems in memory are, as stat numbers it. */
static inline uint64_t unnamed_device(uint64_t minor)
{
    return (minor & 0xff) | (minor & ~UINT64_C(0xff)) << 12;
}

#endif

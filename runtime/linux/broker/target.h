/* The file that a request names: opening it as the program would, and asking the grants about it.
 */
#ifndef POSTERN_BROKER_TARGET_H
#define POSTERN_BROKER_TARGET_H

#include "runtime/linux/broker/broker.h"

/* A file that the broker has opened with O_PATH. Its strings last until the next is opened. */
struct target {
    int64_t file;     /* or an error */
    const char *path; /* /proc/self/fd/N: it leads to that very file, even if that is a link */
    const char *name; /* the N */
    unsigned type;    /* this and the next are known once the grants have been asked */
    bool is_own_terminal;
};

struct target open_target(const struct request *request, const struct brokered_call *call);

bool lies_in_write_grant(const struct request *request, struct target *target);
bool lies_in_any_grant(const struct request *request, struct target *target);

static inline bool changes_times(enum call_use use)
{
    return use >= USE_SET_SECONDS && use <= USE_SET_NANOSECONDS;
}

/* These open, as a rule with O_PATH, what the program's descriptor, or its AT_FDCWD, refers to, and
 * what a path means to it when it starts there. */
int64_t open_program_descriptor(const struct request *request, int descriptor);
int64_t open_program_path(const struct request *request, int directory, const char *path,
                          bool follow);

/* Writes the real path of one of the broker's descriptors; returns false if it has none that fits.
 */
bool find_real_path(const struct request *request, int64_t file, char path[PATH_MAX]);

/* Returns EROFS for a file on a read-only mount, as the kernel would; else the other error. */
int64_t refusal_at(int64_t file, int64_t otherwise);

/* Returns the type, as S_IFMT masks it; or 0. */
unsigned type_of_file(int64_t file);

bool is_same_directory(int64_t one, int64_t other);

/* A name in a directory that the broker has open. */
struct crossing_end {
    int64_t directory;
    const char *name;
};

/* Renames or links between two write grants of a new root. Returns ANSWER_CONTINUE for any other
 * two names. */
int64_t cross_grants(const struct request *request, struct crossing_end from,
                     struct crossing_end to, bool links, uint32_t flags);

/* Whether a file with this real path was made by memfd_create. */
static inline bool is_memfd(const char *path, const struct stat *status)
{
    return status->st_nlink == 0 && after_prefix(path, "/memfd:");
}

#endif

/* The file broker. Landlock cannot deny anything beneath a grant, so here the broker carries out
 * the program's calls on paths itself, once it has asked the path map about their real form. It
 * answers one call at a time, so the run cannot move anything between a check and its use. */
#ifndef POSTERN_FILE_BROKER_H
#define POSTERN_FILE_BROKER_H

#include "runtime/linux/broker/private_files.h"
#include "runtime/linux/broker/sockets.h"
#include "runtime/linux/confine/confine.h"

/* entries.c */

/* A name in a directory, whether or not anything has it. */
struct entry {
    int64_t directory; /* or an error */
    const char *name;  /* as the program wrote it, with any final slashes */
    bool is_plain;     /* it is not `.` or `..`, at which the kernel changes nothing */
    char parent[PATH_MAX], path[PATH_MAX + NAME_MAX + 2]; /* real */
};

/* Finds the last name of a path, which must outlast the entry, and follows no link there. Returns
 * 0, and then the directory must be closed; or an error. */
int64_t find_entry(const struct request *request, int start, const char *path, struct entry *entry);

/* Returns the type of what has the name, as S_IFMT masks it; or an error. */
int64_t type_of_entry(const struct entry *entry);

/* carving.c */

void prepare_carving(const struct grants *grants);

/* As path_map_ask, but a carve-out also holds under each other spelling of its name. */
struct path_answer ask_carve_outs(const char *path);

/* Whether that can differ from what the path map says. */
bool carving_folds(void);

/* Whether a carve-out decides. */
bool is_carving(struct path_answer answer);

static inline bool is_carved(const char *path)
{
    return is_carving(ask_carve_outs(path));
}

/* Whether a path lies on the way to a carve-out, where nothing but a new directory may be put. */
bool is_pinned(const char *path);

/* Whether a link at a path would give names of a pattern to files that the program can change. */
bool must_be_no_link(const char *path);

/* Whether the patterns carve out the same names beneath both paths. */
bool is_carved_alike(const char *one, const char *other);

/* folding.c */

/* Asks about the nearest directory that exists. */
bool may_ignore_case(const char *path);

/* Sets `folded` to a path in small letters, and returns its text. */
const char *fold_path(struct text *folded, const char *path);

/* Returns a pattern for paths that are folded so. */
const struct automaton *folded_pattern(const struct automaton *pattern);

/* judging.c */

void prepare_judging(const struct run *run);

/* What may be done with the contents at a real path. `file` is that file or its directory. */
enum path_access access_at(const struct request *request, const char *path, int64_t file);

/* The same for a file that is open. One that was removed or replaced goes by the name that it had.
 */
enum path_access access_by_last_name(const struct request *request, const char *path, int64_t file);

/* Whether it may have that file, by the flags of open. It may also be a pipe, one of its streams,
 * or a file of a process. */
bool may_open(const struct request *request, const char *path, int64_t file,
              const struct stat *status, int64_t flags);

/* Whether what follows /proc/N in a path is no secret of that process. */
bool is_public_in_process(const char *rest);

/* Whether a file is in a proc that is mounted elsewhere, and may number processes otherwise. */
bool is_in_other_proc(const char *path, int64_t file, const struct stat *status);

/* Whether the program may give or take this name; with `is_empty`, only for an empty directory. */
bool may_rebind(const struct request *request, const struct entry *entry, bool is_empty);

/* own_tmp.c. Without namespaces the run's /tmp is the host's, and holds only what it has made. */

const char *tmp_path(void); /* real; null unless /tmp is brokered */
void prepare_own_tmp(const char *path);

/* Whether a real path is, or lies beneath, an entry that the run has made in /tmp. */
bool is_in_own_tmp(const char *path);

/* Whether an entry is directly in /tmp and not the run's. It may be made, but never replaced. */
bool is_unclaimed(const struct entry *entry);

/* Notes what the program has just done to an entry, which may be anywhere. */
void note_entry(const struct entry *entry);

/* Goes through the run's entries, from the position 0. Returns a path, or null after the last. */
const char *next_own_tmp_entry(uint64_t *position, const struct statx **status);

/* threads.c */

/* Starts the broker inside the Landlock ruleset, and from there the program, whose id it returns.
 */
int64_t start_beneath_broker(struct run *run, const struct file_answers *answers,
                             child_starter *start_child);

/* The answers. `path` is the first that the call names, and `start` the directory that it is in. */

struct path_call {
    const struct request *request;
    const struct brokered_call *row;
    int start;
    const char *path;
    const uint64_t *values; /* the arguments after it */
};

int64_t answer_opening(const struct path_call *call, bool guards_reads);
int64_t answer_listing(const struct request *request);
int64_t answer_creation(const struct path_call *call);
int64_t answer_removal(const struct path_call *call);
int64_t answer_move(const struct path_call *call);
int64_t answer_new_link(const struct path_call *call);
int64_t bind_by_name(const struct request *request, int64_t socket,
                     const struct socket_address *address);

/* These return the error that the kernel would give if the entry lay outside the grants. */
int64_t refuse_creation(const struct entry *entry);
int64_t refuse_removal(const struct entry *entry);

/* special_files.c */

void prepare_terminal(void);

/* Opens the terminal that controls the calling thread, and answers with it. */
int64_t open_controlling_terminal(const struct opening *opening);

/* These take a descriptor over, and answer once the call would no longer block. The first has a
 * FIFO that is open for reading. The second has, with O_PATH, one that has no reader yet, or a file
 * on which there is a lease. */
int64_t await_writer(const struct opening *opening, int64_t file, const struct stat *status);
int64_t await_reopening(const struct opening *opening, int64_t file);

/* delivery.c */

enum { CHANGING_FLAGS = O_ACCMODE | O_CREAT | O_TRUNC | TMPFILE_BIT };

/* Opens a path as the program asked, but without waiting; ELOOP if there is a link in it. */
int64_t open_unless_link(const struct opening *opening, int64_t directory, const char *path);

/* Takes over a file that was opened so, and that the program may have. Returns the answer. */
int64_t finish_opening(const struct opening *opening, int64_t file, const char *path,
                       const struct stat *status);

/* Judges a descriptor with O_PATH, which stays the caller's, and answers with its file. */
int64_t open_by_descriptor(const struct opening *opening, int64_t file);

/* Opens one of the broker's descriptors again as the program asked, but without waiting. */
int64_t reopen_at_once(const struct opening *opening, int64_t file);

/* Hands a file over that was opened without waiting, and closes it. */
int64_t deliver_file(const struct opening *opening, int64_t file);

#endif

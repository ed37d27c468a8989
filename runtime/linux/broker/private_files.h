/* The files that a run has of its own where no mount provides them. The broker opens each and hands
 * it over. */
#ifndef POSTERN_BROKER_PRIVATE_FILES_H
#define POSTERN_BROKER_PRIVATE_FILES_H

#include "runtime/linux/broker/broker.h"

#define SHARED_MEMORY "/dev/shm"

enum { LONGEST_PRIVATE_PATH = sizeof SHARED_MEMORY + 1 + NAME_MAX };

/* What a call of open asks for. */
struct opening {
    const struct request *request;
    const char *path;
    int64_t flags, mode;
};

struct opening opening_of(const struct request *request, const struct brokered_call *call,
                          const char *path);

/* These answer a call that is for a private file, and return ANSWER_CONTINUE for any other. The
 * second takes any call that makes, moves or removes a name. */
int64_t answer_private_open(const struct opening *opening);
int64_t answer_private_name(const struct request *request, const struct brokered_call *call,
                            const char *path);

/* Whether the thread may have confined itself further, so that nothing is to be opened for it. */
bool is_in_inner_sandbox(const struct request *request);

/* A path that leads, for the run, to a file that the broker holds open. */
struct private_name {
    struct private_name *next;
    int64_t file;
    char path[LONGEST_PRIVATE_PATH];
};

/* Returns the file that has this name, or ENOENT. */
int64_t find_private_name(struct private_name **names, const char *path);

/* Gives the name to a copy of the descriptor. Returns 0, or ENOSPC. */
int64_t add_private_name(struct private_name **names, const char *path, int64_t file);

/* Returns 0, or ENOENT. */
int64_t remove_private_name(struct private_name **names, const char *path);

/* These open a path, or one of the broker's descriptors again, with the flags that were asked for.
 * They return a descriptor or an error. */
int64_t open_as_asked(const struct opening *opening, int64_t directory, const char *path);
int64_t reopen_as_asked(const struct opening *opening, int64_t file);

/* The same for a file that has just been made, which also gets the mode that was asked for. */
int64_t open_new_file(const struct opening *opening, int64_t file);

/* Makes a descriptor the call's result and closes it; an error is returned as it is. */
int64_t hand_over(const struct opening *opening, int64_t file);

/* These return the answer to a request. */
int64_t open_shared_memory(const struct opening *opening);
int64_t link_shared_memory(const char *from, const char *to);
int64_t unlink_shared_memory(const char *path);
int64_t open_new_terminal(const struct opening *opening);
int64_t open_own_terminal(const struct opening *opening);
int64_t open_unnamed_file(const struct opening *opening);

#endif

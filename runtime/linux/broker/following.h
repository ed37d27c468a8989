/* A grant on one file follows its name. Landlock's rules and bind mounts hold on to the file that
 * had the name at the launch, so the broker serves any other that comes to have it. */
#ifndef POSTERN_BROKER_FOLLOWING_H
#define POSTERN_BROKER_FOLLOWING_H

#include "runtime/linux/broker/private_files.h"
#include "runtime/linux/broker/target.h"

#define RESOLVER_FILE "/etc/resolv.conf"

struct followed_file {
    struct os_status original; /* the file that the kernel grants, or zero */
    uint64_t saved_inode;      /* of the last file that the broker has put there */
    int replacing_thread;      /* which was told that the file is gone, or 0 */
    bool is_writable;
};

struct following {
    struct path_set files;       /* by real path; each value is a followed_file */
    struct path_set last_names;  /* of those, and of the links that led to them */
    struct path_set directories; /* that take temporary files; each value is a private_name list */
    int64_t root;                /* the host's, as it is outside any namespace */
    size_t temporary_count;
    bool has_made_files;
};
extern struct following following;

/* What a path of the program names. */
struct followed_name {
    char path[PATH_MAX]; /* of the directory, and real */
    char name[NAME_MAX + 1];
    struct followed_file *followed; /* null for any other name */
    struct private_name *
        *neighbours;   /* the directory's temporary files, or null if it takes none */
    int64_t directory; /* in the host's tree, or an error */
    int64_t file;      /* the host's or a temporary one, or an error */
    struct stat status;
    bool is_temporary;
};

/* Returns whether a path leads to a followed name, or to one beside it that may be a temporary
 * file's. Either way the result is to be closed. */
bool find_followed_name(const struct request *request, int start, const char *path,
                        bool follows_link, struct followed_name *found);
void close_followed_name(const struct followed_name *found);

/* Whether the broker has made this file, as a temporary one or as the present one of a name. */
bool is_saved_file(int64_t file);

/* Returns the list of a member of `directories`, by its place among them. */
struct private_name **temporaries_in(size_t directory);

/* These return the answer to a call. */
int64_t create_followed_name(const struct opening *opening, const struct followed_name *found);
int64_t remove_followed_name(const struct request *request, const struct followed_name *found);
int64_t rename_followed_name(const struct request *request, const struct followed_name *from,
                             const struct followed_name *to, uint32_t flags);

/* The members of following_part. */
void survey_followed_files(struct plan *plan);
uint32_t traps_for_following(const struct run *run);
void end_saving(struct result *result);

#endif

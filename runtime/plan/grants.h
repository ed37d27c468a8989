/* What a confined program may reach, as real paths on this host. */
#ifndef POSTERN_GRANTS_H
#define POSTERN_GRANTS_H

#include "runtime/base/path_set.h"
#include "runtime/launch.h"

struct grant {
    const char *label; /* how messages name it */
    const char *path;  /* real */
    enum access access;
    const char *named_by; /* the file whose header names it, or null */
    os_handle created_in; /* the directory, if this launch created the file; else 0 */
    bool is_planned;      /* by a check, which creates no file */
    struct strings links; /* where each link on the way to it lies */
    struct grant *next;
};

struct grants {
    struct grant *all;
    struct path_set writable;
    struct path_set carved; /* read-only although beneath a write grant */
    struct path_set hidden;
    struct path_set tmpfs;
    struct path_set trusted[ACCESS_SOCKET + 1]; /* by access: what no run can have redirected... */
    const struct grant *last_vetted;            /* ...of `all` from this one on */
    bool has_carve_outs; /* a carved path, or a plantable link on the way to a guarded one */
    const char *receipt_directory; /* real, if the program can write there */
    struct strings guarded_links;  /* on the way to carved and hidden paths */
};

/* Grants an absolute path. Returns null if it cannot, which fails the launch unless `optional`. */
struct grant *grant_path(struct launch *launch, const char *label, const char *path,
                         enum access access, bool optional);

/* Whether the program may change the file at this real path. */
bool may_change(const struct grants *grants, const char *path);

/* Returns what must not be renamed if carved and hidden paths are to stay so, and adds the write
 * grants in which it lies to `pinned_grants`. */
struct strings list_pins(const struct grants *grants, struct path_set *pinned_grants);

/* Whether no grant longer than `from_depth` shows the program this directory's own content. */
bool is_ungranted(const struct grants *grants, const char *directory, size_t from_depth);

/* Returns whether the scratch directory can stand in for fs.tmpfs; if so, the launch has one. */
bool let_scratch_stand_in(struct launch *launch);

/* Returns a link that lies where the program can change it, or null. */
const char *plantable_link(const struct grants *grants, const struct strings *links);

/* Grants the program's file, the interpreters that it needs to start, and nothing more. */
void grant_program(struct launch *launch);

/* Returns the program's installations, as found and as resolved: what {prefix} stands for. */
struct strings program_prefixes(const struct launch *launch);

/* One run must not widen the next. These refuse the launch if a link that an earlier run could
 * have planted leads out of the grants, or if a write grant covers the log or the lock. */
void guard_records(struct launch *launch);
void guard_grants(struct launch *launch);

/* Opens the receipt's directory again, since the program may have put another in its place. */
void reopen_receipt_directory(struct launch *launch);

#endif

/* What a confined program may reach, as real paths on this host. */
#ifndef POSTERN_GRANTS_H
#define POSTERN_GRANTS_H

#include "runtime/base/os.h"
#include "runtime/base/path_map.h"
#include "runtime/order/order.h"

/* What says what the next run may do, and so is kept from this one without any line. */
enum own_kind {
    NOT_OWN,
    OWN_FILE, /* the policy, an include, the lock, the launcher, or a `.git` file */
    OWN_NAME  /* a link on the way to one, or a directory such as `.git`: it only has to stay */
};

/* A rule of the path map, and how the launch came by it. */
struct grant {
    enum path_rule_kind kind;
    const char *label;            /* how messages name it */
    const char *path;             /* real */
    const char *written;          /* the entry in the order's list, or null if no line says it */
    const struct grant *named_by; /* the file whose header names it, or null */
    struct strings links;         /* where each link on the way to it lies */
    os_handle handle;             /* the very file that was checked, or 0 */
    enum own_kind own;
    struct os_status found; /* of an own one, when the plan was made */
    bool is_to_be_made;     /* a {write} file that does not exist yet */
    bool is_no_directory;   /* as far as that is known without a look */
    bool is_optional;
    bool takes_from_beneath; /* a hide line or a pattern has been seen to cover a deeper grant */
    bool is_missing;         /* a hide or read_only path that does not exist */
    const struct path_pattern *pattern; /* or null; `path` is its directory, which may be missing */
    struct grant *next;
};

struct grants {
    struct path_map map;        /* the `line` of each rule is its grant */
    struct path_map changeable; /* writable wherever an earlier run could have changed something */
    struct grant *first, *last;
    const struct grant *last_marked; /* up to which the grants count in `takes_from_beneath` */
    bool hides;              /* fs.hide may take something from what the run could otherwise open */
    bool covers_are_mounts;  /* so a carve-out is lost when the host replaces its file */
    bool has_unknown_writes; /* a read_write line cannot be resolved, and is not just missing */
    bool withholds_terminal; /* /dev/tty was left out, since no stream is that terminal */
    bool keeps_start; /* the lines would mean other files if the run moved the caller's directory */
    bool rests_on_repository; /* a carve-out, or a write grant on its work tree, depends on one */
    bool has_relative_writes;
    const struct error *deferred; /* of a line; the arguments are judged first */
};

/* Keeps a copy of a grant, enters it in the map, and returns it. A read_only path with no file
 * stays out of the map unless it takes writing away. */
struct grant *add_grant(struct grants *grants, const struct grant *grant);

/* Whether a grant stands for a file that exists, and not just for a name or a pattern. */
static inline bool has_file(const struct grant *grant)
{
    return !grant->is_missing && !grant->pattern && !grant->own;
}

/* Whether a grant gives access, and does not only take it away. */
static inline bool gives_access(const struct grant *grant)
{
    return grant->kind != PATH_HIDDEN && grant->kind != PATH_TMPFS && has_file(grant);
}

/* Whether a grant is an optional one of a device, as those of the presets are. */
bool is_base_device(const struct grant *grant);

/* Whether the program may change the host's file at this real path. */
bool may_change(const struct grants *grants, const char *path);

/* Whether a launch may come to have `keeps_start`. */
bool may_keep_start(const struct order *order);

/* Returns what must not be renamed if carved and hidden paths are to stay so, outer paths first.
 * Some of them may not exist. */
struct strings list_pins(const struct grants *grants);

#endif

/* What a confined program may reach, as real paths on this host. */
#ifndef POSTERN_GRANTS_H
#define POSTERN_GRANTS_H

#include "runtime/base/os.h"
#include "runtime/base/path_map.h"

/* A rule of the path map, and how the launch came by it. */
struct grant {
    enum path_rule_kind kind;
    const char *label;        /* how messages name it */
    const char *path;         /* real */
    const char *written;      /* the entry in the order's list, or null if no line says it */
    const char *named_by;     /* the file whose header names it, or null */
    struct strings links;     /* where each link on the way to it lies */
    os_handle handle;         /* the very file that was checked, or 0 */
    struct os_status covered; /* the file of a carve-out, when the plan was made */
    bool is_to_be_made;       /* a {write} file that does not exist yet */
    struct grant *next;
};

struct grants {
    struct path_map map; /* the `line` of each rule is its grant */
    struct grant *first, *last;
    struct path_set hidden_if_made, read_only_if_made; /* paths of those keys that do not exist */
    bool has_unknown_writes; /* a read_write line cannot be resolved, and is not just missing */
    bool withholds_terminal; /* /dev/tty was left out, since no stream is that terminal */
    const struct error *deferred; /* of a line; the arguments are judged first */
};

/* Keeps a copy of a grant, enters it in the map, and returns it. */
struct grant *add_grant(struct grants *grants, const struct grant *grant);

/* Whether a grant gives access, and does not only take it away. */
static inline bool gives_access(const struct grant *grant)
{
    return grant->kind != PATH_HIDDEN && grant->kind != PATH_TMPFS;
}

/* Whether a grant is an optional one of a device, as those of the presets are. */
bool is_base_device(const struct grant *grant);

/* Whether the program may change the host's file at this real path. */
bool may_change(const struct grants *grants, const char *path);

/* Returns what must not be renamed if carved and hidden paths are to stay so, outer paths first. */
struct strings list_pins(const struct grants *grants);

#endif

/* What to load: a policy, and the flags that are merged on top of it. */
#ifndef POSTERN_POLICY_REQUEST_H
#define POSTERN_POLICY_REQUEST_H

#include "compiler/base/file_view.h"

/* The limits of the language. */
#define POLICY_FILE_LIMIT ((size_t)16 * 1024 * 1024)
#define POLICY_VALUE_LIMIT ((size_t)128 * 1024)
#define POLICY_ENTRY_LIMIT ((size_t)100000)
#define POLICY_PATH_PATTERN_LIMIT 256
#define POLICY_DEPTH_LIMIT 32

enum overlay_kind {
    OVERLAY_SET,
    OVERLAY_ADD,
    OVERLAY_PYTHON,
    OVERLAY_PYTHON_VENV,
    OVERLAY_RUBY,
    OVERLAY_ALLOW_HOST,
    OVERLAY_ALLOW_NETWORK,
    OVERLAY_NO_NETWORK,
    OVERLAY_WITHOUT,
    OVERLAY_PROTECT, /* an entry of fs.read_only, with no wildcards */
    /* Only the library has these. */
    OVERLAY_FILE,  /* a policy file, which lies beneath the other overlays as an include would */
    OVERLAY_VALUE, /* KEY=VALUE, with no syntax in VALUE */
    OVERLAY_PATH   /* the same for an absolute path, in which nothing has a meaning */
};

/* One of the shared flags. `value` is null for those that take none. */
struct overlay {
    enum overlay_kind kind;
    const char *value;
};

struct overlays {
    ARRAY_OF(struct overlay);
};

/* Leaves out the presets' optional grants, for a question that they seldom matter to. Such a policy
 * must not be launched, and its digest is not the whole one's. */
struct omission {
    bool of_carve_outs;         /* their optional read_only lines in the project too */
    const char *kept[2];        /* but for those that hold one of these; each may be null */
    bool has_omitted_carve_out; /* set by loading */
};

/* With neither `path` nor `text` there is no policy: confined, no grants and no network. */
struct policy_request {
    const char *path;          /* "-" is standard input; with `text` it is only a name */
    struct str text;           /* the policy itself, unless `ptr` is null */
    struct overlays overlays;  /* in the order of the command line */
    const char *command;       /* the first word after `--`: the program, if the policy is Cordon
                                  JSON or there is none */
    char *const *arguments;    /* the words after `command`, ending with a null; or null */
    bool needs_program;        /* Cordon JSON, or no policy, is an error too if it has no program */
    bool is_fragment;          /* no policy needs a program or a timeout */
    bool is_canonical;         /* `text` came from a launcher: it is whole, so no file is read and
                                  `base` is not merged again */
    bool errors_only;          /* spend no time on warnings and notes */
    struct omission *omission; /* or null */
    const struct file_view *view; /* where it and its includes are read; null for the present */
};

static inline const struct file_view *view_of(const struct policy_request *request)
{
    return request->view ? request->view : &present_files;
}

#endif

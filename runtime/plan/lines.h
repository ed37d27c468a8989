/* A line of [fs], on its way to becoming grants. */
#ifndef POSTERN_LINES_H
#define POSTERN_LINES_H

#include "runtime/plan/resolving.h"

struct line {
    enum path_rule_kind kind;
    const char *written; /* with its `-` */
    const char *label;
    const char *path; /* absolute */
    bool is_optional;
    const struct path_pattern *pattern; /* or null; `path` is then its directory */
};

/* Adds the grant of a line whose `path` is known. */
const struct error *add_line(struct plan *plan, const struct line *line);

/* The same, but only as far as the line takes access away. */
const struct error *add_restriction(struct plan *plan, struct line line);

/* Returns the real form that a missing path would have if whatever is in its way were a directory.
 * `is_plain` says that a look-up has just met no link. */
const char *real_if_made(const char *path, struct strings *links, bool is_plain);

/* Whether a path starts with {git}, {repository} or {env:NAME}. */
bool has_placeholder(const char *text);

/* Whether that is {git} or {repository}. */
bool starts_in_repository(const char *text);

/* Adds a line once for each path that such a text stands for. */
const struct error *add_placeholder_line(struct plan *plan, struct line line, const char *text);

#endif

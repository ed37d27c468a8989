/* The change to a policy that would allow what it denied. */
#ifndef POSTERN_TRACE_WHY_REMEDY_H
#define POSTERN_TRACE_WHY_REMEDY_H

#include "compiler/base/buffer.h"
#include "compiler/tools/tracer/host_layout.h"
#include "compiler/tools/why/denials.h"

struct new_line {
    const char *section, *key, *value;
};

/* Zero is no change. */
struct remedy {
    struct {
        ARRAY_OF(struct new_line);
    } additions;
    struct {
        ARRAY_OF(const struct value *);
    } removals; /* lines that an addition replaces */
    struct strs cautions;
    struct set known; /* the additions and removals, as text */
    bool is_partial;  /* a protection still denies something */
};

/* Gives `advice` to each denial that a policy could allow. The remedy leaves out harmless ones,
 * and those that a protection denies: it only ever grants. */
void find_remedy(struct inquiry *inquiry, const struct host_layout *layout, bool succeeded,
                 struct remedy *remedy);

/* The part of that for [net], for the harmless denials or the others. Returns the advice that it
 * gave last, or null. */
const char *allow_network(struct inquiry *inquiry, bool is_harmless, struct remedy *remedy);

/* Adds a line unless it is there already; returns it as "[section] key = value". */
const char *add_new_line(struct arena *arena, struct remedy *remedy, struct new_line line);

/* Returns a line of the policy with the place where it stands. */
const char *describe_line(struct arena *arena, const struct value *line);

/* Appends the additions as they would stand in a policy. */
void append_additions(struct buffer *out, const struct remedy *remedy);

/* Returns the text of a policy file with the remedy applied, less removals from other files. */
struct str amend_source(struct arena *arena, const struct source *source,
                        const struct remedy *remedy);

#endif

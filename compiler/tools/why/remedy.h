/* The change to a policy that would allow what it denied. */
#ifndef POSTERN_TRACE_WHY_REMEDY_H
#define POSTERN_TRACE_WHY_REMEDY_H

#include "compiler/base/buffer.h"
#include "compiler/tools/judge/lines.h"
#include "compiler/tools/tracer/host_layout.h"
#include "compiler/tools/why/denials.h"

/* These comments let a later round know which lines it may take back. */
#define ADDED_BY_WHY "# Added by `postern why`."
#define GUESSED_PORT "# the port is a guess"

struct new_line {
    const char *section; /* empty for a preset */
    const char *key, *value;
    const char *comment; /* or null */
};

/* Zero is no change. */
struct remedy {
    struct {
        ARRAY_OF(struct new_line);
    } additions;
    struct {
        ARRAY_OF(const struct value *);
    } removals;             /* lines that an addition replaces */
    struct strs cautions;   /* on what the additions give away */
    const char *next_round; /* a sentence on what only another run can show, or null */
    struct set known;       /* the additions, removals and cautions, as text */
};

/* Gives `advice` to each denial that a policy could allow. The remedy leaves out minor ones, and
 * those with a hindrance. */
void find_remedy(struct inquiry *inquiry, const struct host_layout *layout, bool succeeded,
                 struct remedy *remedy);

/* One pass is made over the denials that matter, and one over the minor ones. */
struct remedy_pass {
    struct arena *arena;
    struct inquiry *inquiry;
    const struct host_layout *layout;
    struct remedy *remedy;
    bool is_minor;
    bool reaches_out; /* the network will reach beyond the loopback */
};

/* Whether a denial is one of this pass, and still has no advice. */
static inline bool is_open(const struct remedy_pass *work, const struct denial *denial)
{
    return denial->need != NEED_NOTHING && denial->is_minor == work->is_minor && !denial->advice;
}

#define FOR_EACH_OPEN(denial, work)                          \
    for (struct denial *denial = next_open(work, 0); denial; \
         denial = next_open(work, (size_t)(denial - (work)->inquiry->denials.items) + 1))

/* Returns the first open denial from this index on, or null. */
struct denial *next_open(const struct remedy_pass *work, size_t index);

/* The steps of a pass, in order. Each advises on the open denials that it can. */
void name_protections(struct remedy_pass *work);
void allow_network(struct remedy_pass *work);
void offer_presets(struct remedy_pass *work);
void offer_private_places(struct remedy_pass *work);
void offer_grants(struct remedy_pass *work);

/* Returns what the user would have to do about the rule in a denial's way. */
const char *advise_on_obstacle(const struct remedy_pass *work, const struct denial *denial);

/* Returns the advice on a denial whose target is too much to grant unasked, with the reason and any
 * narrower way; or null. */
const char *advise_on_breadth(const struct remedy_pass *work, const struct denial *denial);

/* Returns the key of [fs] that grants what the denial needs. */
const char *key_for(const struct denial *denial);

/* Whether the denial is of a new file in this directory, for which a private one would do. */
bool wants_private(const struct remedy_pass *work, const struct denial *denial,
                   const char *directory);

/* Whether a variable would point at the scratch directory, if a new line or a preset said so. */
bool can_point_at_scratch(const struct remedy_pass *work, const char *variable);

/* Returns the tool's directory in ~/.cache, or its like, that holds a path; or null. */
const char *cache_over(const struct remedy_pass *work, const char *path);

bool has_preset(const struct inquiry *inquiry, const char *name);

/* Whether this host would run the policy with these lines, as far as namespaces decide. */
bool could_add(const struct remedy_pass *work, const char *lines);

/* Adds a line unless it is there already; returns it as spell_addition does. */
const char *add_new_line(struct arena *arena, struct remedy *remedy, struct new_line line);
const char *offer_line(struct remedy_pass *work, const char *section, const char *key,
                       const char *value);

void add_caution(struct remedy_pass *work, const char *text);
void remove_line(struct remedy_pass *work, const struct value *line);

/* Whether an earlier round wrote this line into the policy's own file. */
bool was_added(const struct inquiry *inquiry, const struct value *line);

/* Append the presets, and the other additions, as they would stand in a policy. */
void append_presets(struct buffer *out, const struct remedy *remedy);
void append_additions(struct buffer *out, const struct remedy *remedy);

/* Returns the text of a policy file with the remedy applied, less removals from other files. */
struct str amend_source(struct arena *arena, const struct source *source,
                        const struct remedy *remedy);

#endif

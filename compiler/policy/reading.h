/* The state of loading one policy, and its steps. Only the loader uses this. */
#ifndef POSTERN_POLICY_READING_H
#define POSTERN_POLICY_READING_H

#include "compiler/automata/budget.h"
#include "compiler/base/set.h"
#include "compiler/policy/diagnostic.h"
#include "compiler/policy/keys.h"
#include "compiler/policy/request.h"

/* A key and one of its values. */
struct entry {
    const struct key *key;
    struct value value;
    bool is_typed; /* it follows `=` or `+=`, and so may not be what was meant; `%=` is exact */
};

/* What one file, one preset or all the flags say by themselves. */
struct layer {
    struct {
        ARRAY_OF(struct entry);
    } entries, references;     /* the second are its includes and presets */
    uint32_t slots[KEY_LIMIT]; /* of each key, the number of its last entry plus one */
    bool confines;
    size_t outranks_from;                   /* the first layer whose sticky values it overrides */
    const struct value *hosts_cancelled_by; /* the net.mode of a layer that overrules it, or null */
};

struct layers {
    ARRAY_OF(struct layer *);
};

/* A `# postern: allow` comment. */
struct allowance {
    struct place codes;
    bool is_alone; /* on its line, so that it covers the whole file */
};

/* A --python, --python-venv or --ruby, and the place of its value. */
struct interpreter_flag {
    enum overlay_kind kind;
    struct place place;
};

struct reading {
    struct arena *arena;
    const struct policy_request *request;
    struct policy *policy;
    struct sources *sources;
    struct diagnostics *diagnostics;
    const struct source *main; /* the policy, or the added file that names the program; or null */
    struct layers layers;      /* from the lowest */
    struct set seen;           /* real paths of files, and names of presets */
    struct {
        ARRAY_OF(struct allowance);
    } allowances;
    struct set silences; /* what those allow, once they are read */
    struct {
        ARRAY_OF(const struct entry *);
    } written; /* the entries of files and flags, even those that lost in the merge */
    struct {
        ARRAY_OF(struct interpreter_flag);
    } interpreter_flags;
    struct budget advice_budget; /* for the warnings that ask what a pattern matches */
    uint32_t entry_counts[KEY_LIMIT];
    bool is_partial; /* some text was not understood, so nothing follows from a key's absence */
    bool took_command;
};

/* Adds an error. */
PRINTF_LIKE(5)
void report(struct reading *reading, enum code code, struct place place, const char *help,
            const char *format, ...);

/* Whether there are so many errors that reading should stop. */
bool is_swamped(const struct reading *reading);

/* Adds a source, giving it its rank. */
struct source *add_source(struct reading *reading, struct source source);

/* Checks a value and adds it to a layer. Nothing of `text` is trimmed or decoded. Returns its
 * entry, which is good until the next is added, or null after an error. */
struct entry *add_value(struct reading *reading, struct layer *layer, const struct key *key,
                        struct str text, struct place place);

/* Each adds what a source says to a layer: lines, the one line of a --set, or Cordon JSON. */
void read_lines(struct reading *reading, struct layer *layer, const struct source *source);
void read_lone_setting(struct reading *reading, struct layer *layer, const struct source *source);
void read_cordon(struct reading *reading, struct layer *layer, const struct source *source);

/* The same for an OVERLAY_VALUE or an OVERLAY_PATH. */
void read_exact_setting(struct reading *reading, struct layer *layer, const struct source *source,
                        enum overlay_kind kind);

/* Reads the policy with all that it includes; returns 0, or the errno value of its own file. */
int read_policy(struct reading *reading);

/* Does the same for an OVERLAY_FILE, unless that has been read; returns its source, or null. */
const struct source *read_added_file(struct reading *reading, const char *path);

/* Reads what a layer includes, then puts the layer on top. */
void stack_layer(struct reading *reading, struct layer *layer);

/* Returns the layer of a built-in preset without stacking it. */
struct layer *implied_preset(struct reading *reading, const char *name);

/* Whether a `read_only` value is a preset's that only grants, and must take no write access away.
 */
bool is_preset_grant(const struct value *value);

/* Returns the rest of a source, less the lines at its start that the request's omission is for. */
struct str skip_omitted(const struct reading *reading, const struct source *source,
                        struct str rest);

/* Whether an entry is a preset's that the policy's own lines overrule, wherever they stand. The
 * scalars must have been merged. */
bool gives_way(const struct reading *reading, const struct entry *entry);

/* Whether the policy is of a kind that cannot name a program: Cordon JSON, or none at all. */
bool names_no_program(const struct reading *reading);

/* Stacks the program of the command line, and the flags. */
void read_overlays(struct reading *reading);

/* Returns the last value that a layer gives to a field of the policy, or null. */
const struct value *last_value_in(const struct reading *reading, const struct layer *layer,
                                  const void *field);

/* Sets net.mode to `hosts` where net.host selects it, and marks the layers whose hosts another mode
 * cancels. The scalars must have been merged. */
void select_hosts_mode(struct reading *reading);

/* Fills the policy from the layers, with `base` beneath them where it applies. */
void merge_layers(struct reading *reading);

/* Fills the policy's automata. */
void compile_automata(struct reading *reading);
void compile_path_patterns(struct reading *reading, struct budget *budget);

/* Makes a pattern of an entry that has wildcards, if its key takes them, or removes its escapes. */
void read_wildcards(struct reading *reading, struct entry *entry);

/* Adds the grants of --python, --python-venv and --ruby, which depend on the other grants. */
void grant_interpreters(struct reading *reading);

/* Returns the place of `length` bytes at `offset` in a value's text, or that of the whole value if
 * it was not written as it reads. */
struct place place_within(const struct value *value, size_t offset, size_t length);

#endif

/* Writing a policy from the notes of one run. */
#ifndef POSTERN_TRACE_LEARN_DRAFT_H
#define POSTERN_TRACE_LEARN_DRAFT_H

#include "compiler/base/buffer.h"
#include "compiler/tools/learn/notes.h"
#include "compiler/tools/learn/secrets.h"
#include "compiler/tools/tracer/collapse.h"
#include "compiler/tools/tracer/toolchains.h"

struct used_cache {
    const struct moved_cache *kind;
    const char *directory;
    bool is_moved; /* the next run can do with the empty one that the preset gives it */
};

struct draft {
    /* The caller fills these. */
    struct arena *arena;
    const struct notes *notes;
    const char *name;
    char *const *command; /* as typed; ends with a null */
    const char *program;  /* absolute, as found */
    struct host_layout layout;
    struct secrets secrets;
    uint64_t duration_ms;

    struct strs cautions; /* for the user to read; the policy has them as comments */
    size_t settings;

    struct buffer text;
    const char *section; /* its header, while that has yet to be written */
    bool has_network, has_hosts;
    bool reaches_out;          /* beyond its own listeners */
    const char *against_hosts; /* why a client cannot have `mode = hosts`, or null */
    const char *net_mode;      /* once [net] is written */
    struct set waived;         /* names of guarantees */

    struct strs presets;
    struct set preset_variables; /* that the presets pass */
    bool preset_has_tmpfs;
    struct {
        ARRAY_OF(struct used_cache);
    } caches;
    struct strs cache_variables; /* that the policy passes, so that no preset sets them */

    const struct repository *repository; /* that {git} and {repository} stand for, or null */
    struct set tmpfs;                    /* the shared temporary directories that it needs */
    struct path_set transient;           /* what it made there, and need not keep */
    struct strs left_behind;             /* those of them that still exist */
    struct strs unlisted;                /* directories that it need not be able to list */
    struct strs read, written;           /* what the presets leave to be granted */
};

/* In the command's process: points the caches that a preset always empties at its TMPDIR. */
void lend_empty_caches(struct arena *arena, const char *scratch);
void remove_lent_caches(struct arena *arena, const char *scratch);

/* Returns the policy, which lints clean. */
struct str compose_policy(struct draft *draft);

/* Returns a name for the policy and its launcher, such as "git-status". */
const char *name_command(struct arena *arena, char *const *command, const struct secrets *secrets);

/* The rest is for the parts of compose_policy. */

/* Starts a section, which is left out if nothing follows. */
void begin_section(struct draft *draft, const char *header);

/* Writes one line; but if the value holds a secret, a caution in its place. */
void draft_setting(struct draft *draft, const char *key, const char *value);

/* The same for a value that is Postern's own, or has been cleared of secrets. */
void draft_plain_setting(struct draft *draft, const char *key, const char *value);

/* The text starts in lower case and has no full stop, as in a message. */
PRINTF_LIKE(2) void draft_comment(struct draft *draft, const char *format, ...);

/* Writes a comment that the user is also told. */
PRINTF_LIKE(2) void draft_caution(struct draft *draft, const char *format, ...);

/* Fills `has_network`, `reaches_out`, `has_hosts` and `against_hosts`. */
void sort_network(struct draft *draft);

/* Returns why no `host` lines would let the run's connections and lookups through, or null. */
const char *against_hosts(const struct draft *draft);

/* Whether it listened on a port that it did not itself connect to. */
bool serves_others(const struct notes *notes);

/* Whether the run executed the preset's tool, or it has none. */
bool may_use_preset(const struct notes *notes, const char *name);

/* Fills `caches`. */
void survey_caches(struct draft *draft);

/* Returns the one of them that a path lies in, or null. */
const struct used_cache *cache_with(const struct draft *draft, const char *path);

/* Returns whether a file's use is settled by what becomes of a cache; it may add a need for that.
 */
bool sort_cached_file(struct draft *draft, const char *path, unsigned uses);

/* Fills `tmpfs`, `transient` and `left_behind`. */
void sort_temporaries(struct draft *draft);
bool has_tmpfs(const struct draft *draft, const char *directory);

/* Whether whoever typed the command is likely to look for this temporary file afterwards. */
bool is_output(const struct draft *draft, const char *path);

/* Whether a word of the command names this file. */
bool is_typed(const struct draft *draft, const char *path);

bool is_needless_listing(const struct draft *draft, const char *directory, unsigned uses);

/* Fills `repository`. */
void find_own_repository(struct draft *draft);

/* Returns the directory that holds all of {git}, or null. */
const char *git_directory(const struct draft *draft);

/* Widens `read`: Git opens only the files that have changed, and the next time those are others. */
void read_whole_worktrees(struct draft *draft);

/* Adds to `read` the job's own files that the run only asked about. */
void read_files_looked_for(struct draft *draft);

/* Fills `read`, `written` and `unlisted`. */
void sort_needs(struct draft *draft);

/* Fills `presets`, and takes what they and `base` grant out of `read` and `written`. */
void choose_presets(struct draft *draft);

void draft_arguments(struct draft *draft);
void draft_environment(struct draft *draft);
void draft_network(struct draft *draft);
void draft_hosts(struct draft *draft);
void draft_files(struct draft *draft);
void draft_temporaries(struct draft *draft, struct strs written);

/* Goes by the grants that are written so far. */
void draft_sight(struct draft *draft);

/* As spell_path, but with {git} and its kin where they fit. */
const char *spell_grant(const struct draft *draft, const char *path);

/* Writes carve-outs for the hooks and the config beneath a write grant, which Git obeys later. */
void protect_repository(struct draft *draft, const char *grant);

#endif

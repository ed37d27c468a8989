/* Writing a policy from the notes of one run. */
#ifndef POSTERN_TRACE_LEARN_DRAFT_H
#define POSTERN_TRACE_LEARN_DRAFT_H

#include "compiler/base/buffer.h"
#include "compiler/tools/learn/notes.h"
#include "compiler/tools/learn/secrets.h"
#include "compiler/tools/tracer/host_layout.h"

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
    const char *against_hosts;   /* why a client cannot have `mode = hosts`, or null */
    const char *net_mode;        /* once [net] is written */
    bool needs_namespaces;       /* for plain files in /dev/shm */
    const char *kept_memory;     /* a shared memory object that the run made and left, or null */
    struct strs presets, waived; /* names of presets, and of guarantees */
    struct set preset_variables; /* that the presets pass */
    struct strs cache_variables; /* that the policy passes, so that no preset sets them */
    struct strs read, written, tmpfs; /* what the presets leave to be granted */
};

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

/* Fills `has_network`, `has_hosts` and `against_hosts`. */
void sort_network(struct draft *draft);

/* Returns why no `host` lines would let the run's connections and lookups through, or null. */
const char *against_hosts(const struct draft *draft);

/* Whether it listened on a port that it did not itself connect to. */
bool serves_others(const struct notes *notes);

/* Fills `read`, `written`, `tmpfs`, `needs_namespaces` and `kept_memory`. */
void sort_needs(struct draft *draft);

/* Fills `presets`, and takes what they and `base` grant out of `read` and `written`. */
void choose_presets(struct draft *draft);

void draft_arguments(struct draft *draft);
void draft_environment(struct draft *draft);
void draft_network(struct draft *draft);
void draft_hosts(struct draft *draft);
void draft_files(struct draft *draft);

#endif

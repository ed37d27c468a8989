/* A policy's paths as they are written, in a form that path_within, a path set and the path map can
 * work on without a look at any host.
 *
 * Where `~`, the caller's directory, a placeholder or a `..` lead is known only at launch.
 * So a pseudo path has the place where it starts as its first component, and lies beneath another
 * only if it does so on every host, links aside. Only `/` is itself: it covers every path. */
#ifndef POSTERN_POLICY_WRITTEN_PATHS_H
#define POSTERN_POLICY_WRITTEN_PATHS_H

#include "compiler/policy/policy.h"
#include "runtime/base/path.h"
#include "runtime/base/path_map.h"

/* Returns the pseudo path of a path that starts in the caller's directory if it is relative. */
const char *pseudo_path(struct arena *arena, struct str written);

/* The same for a path that starts in the program's working directory, as in args.under. */
const char *pseudo_program_path(struct arena *arena, const struct policy *policy,
                                struct str written);

/* The same for an entry of a list in [fs], which may start with a `-`. Of a pattern, this is its
 * directory. */
const char *pseudo_grant_path(struct arena *arena, const struct policy *policy,
                              const struct value *entry);

/* Whether an entry of a list in [fs] may be missing. */
bool is_optional_grant(const struct value *entry);

/* Returns a pseudo path as a message shows it, such as `/srv/a`, `~/a` or `./a`. It is not yet
 * safe on a terminal. */
struct str pseudo_path_text(struct arena *arena, const char *path);

enum path_start {
    START_ROOT,
    START_CALLER, /* the caller's directory */
    START_HOME,
    START_SCRATCH,
    START_PREFIX,
    START_NAMED,  /* {git}, {repository} or {env:NAME} */
    START_DRIVE,  /* a drive or a share of Windows */
    START_UNKNOWN /* wherever a `..` leads */
};

enum path_start pseudo_path_start(const char *path);

/* Whether two pseudo paths start in the same place, so that it is known how they lie. */
bool has_same_start(const char *one, const char *other);

/* Returns what the keys of [fs] say, in pseudo paths. The `line` of each rule is its
 * `const struct value *`. The map is in the runtime's memory, so code that goes through many
 * policies must put mark_memory and release_memory round its use. */
struct path_map written_path_map(struct arena *arena, const struct policy *policy);

/* Returns the list of a policy that makes rules of this kind. */
const struct values *entries_of_kind(const struct policy *policy, enum path_rule_kind kind);

/* Returns the length of a text up to the end of the last component with a `..`, or 0. */
size_t length_of_steps_up(struct str text);

#endif

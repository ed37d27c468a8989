/* What the keys of [fs] mean together: what may be done at a path, and which line says so. The
 * sandbox, the guards, `diff`, `why` and the lints all ask here. Paths are normal and absolute; at
 * launch they are real. */
#ifndef POSTERN_PATH_MAP_H
#define POSTERN_PATH_MAP_H

#include "runtime/base/automaton.h"
#include "runtime/base/path_set.h"

/* Of two rules at one path, the kind that is listed first decides. */
enum path_rule_kind {
    PATH_HIDDEN,    /* hide: beats every rule beneath it too */
    PATH_TMPFS,     /* tmpfs: the host's files are out of sight, until a deeper grant */
    PATH_READ_ONLY, /* read_only: takes writing away, until a deeper read_write */
    PATH_WRITABLE,  /* read_write */
    PATH_READABLE,  /* readable: takes nothing away */
    PATH_SOCKET     /* socket */
};

struct path_rule {
    enum path_rule_kind kind;
    const char *path;
    const struct automaton *pattern; /* null, or which paths beneath that one the rule is for */
    const void *line;                /* whatever the map's maker knows the rule by */
    struct path_rule *beside;        /* at the same path, of a later kind */
    struct path_rule *next;          /* in the order of adding */
};

/* Zero is empty, and allows nothing. */
struct path_map {
    struct path_set paths;
    struct path_rule *first, *last;
    struct path_rule *patterns; /* these are in neither of the above */
};

enum path_access { MAY_NOTHING, MAY_READ, MAY_WRITE };

struct path_answer {
    enum path_access access; /* to the host's file */
    /* The rule that decides, or null. Where it is a tmpfs, the program has files of its own. */
    const struct path_rule *rule;
    /* The outermost read_write over the path, even if another rule overrides it; or null. */
    const struct path_rule *write_grant;
    /* Whether any rule that grants lies over the path, even if another overrides it. */
    bool is_granted;
    bool may_connect;
};

/* Adds a rule, without copying the path, unless there is one of this kind at this path. */
void path_map_add(struct path_map *map, enum path_rule_kind kind, const char *path,
                  const void *line);

/* Adds a rule that hides, or makes read-only, each path beneath `directory` whose rest the minimal
 * automaton accepts. It grants nothing, and a read_write rule for that very path overrides it. */
void path_map_add_pattern(struct path_map *map, enum path_rule_kind kind, const char *directory,
                          const struct automaton *pattern, const void *line);

struct path_answer path_map_ask(const struct path_map *map, const char *path);

/* Whether the rule that decides is of this kind. */
bool is_decided_by(struct path_answer answer, enum path_rule_kind kind);

/* Whether a read_only line keeps the path from a write grant. */
bool is_carved_out(struct path_answer answer);

/* Whether the rule of a pattern can match a name beneath a path that lies within its directory. */
bool may_match_beneath(const struct path_rule *rule, const char *path);

/* Whether the patterns match the same names beneath both paths. */
bool patterns_treat_alike(const struct path_map *map, const char *one, const char *other);

/* Whether a pattern singles out the last name of a path as that of a parent of what it matches. */
bool is_parent_in_pattern(const struct path_map *map, const char *path);

/* Whether a pattern has a parent at a path, by name or by a wildcard other than a leading `**`. */
bool leads_into_pattern(const struct path_map *map, const char *path);

#endif

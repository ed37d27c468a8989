/* What the files that compare [fs] share. */
#ifndef POSTERN_DIFF_FILES_H
#define POSTERN_DIFF_FILES_H

#include "compiler/tools/diff/paths.h"

struct path_maps {
    const struct comparison *comparison;
    struct path_map from, to;
};

/* Returns the key that makes rules of this kind, such as "fs.hide". */
const char *key_of_rule(const struct comparison *comparison, enum path_rule_kind kind);

/* Whether it is a hide, a tmpfs or a read_only, which take away what a grant above them gives. */
bool is_exception(const struct path_rule *rule);

/* Whether the map has a rule of this kind at exactly this path. */
bool has_rule(const struct path_map *map, enum path_rule_kind kind, const char *path);

/* Notes the gains that the two maps do not show, because they depend on the host or on a call. */
void compare_exceptions(const struct path_maps *maps);

/* Notes what a pattern protected, and none does now. */
void compare_path_patterns(const struct path_maps *maps);

#endif

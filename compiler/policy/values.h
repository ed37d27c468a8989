/* Reading the text of one value as its key's kind. */
#ifndef POSTERN_POLICY_VALUES_H
#define POSTERN_POLICY_VALUES_H

#include "compiler/policy/keys.h"
#include "compiler/syntax/glob.h"

/* Normalises `value->text` and fills `value->number`; returns false if the text is not of the
 * key's kind. Patterns are checked when they are compiled. */
bool read_value(struct arena *arena, const struct key *key, struct value *value);

/* Returns the value of a text that is already in normal form. */
struct value normal_value(const struct key *key, const char *text);

/* Says what the key takes, as in "a whole number from 1 to 255". */
const char *describe_kind(struct arena *arena, const struct key *key);

/* Says how to mend a text that read_value turned away. */
const char *value_help(struct arena *arena, const struct key *key, struct str text);

/* Whether the key's values are paths. */
bool key_takes_paths(const struct key *key);

/* Returns a grant less the `-` that makes it optional. */
struct str granted_path(struct str grant);

/* Returns the parts of a pattern that has been read. */
struct glob glob_of(struct arena *arena, const struct path_pattern *pattern);

/* Returns the length of the {git}, {repository} or {env:NAME} that is a path's first name, or 0. */
size_t launch_place_length(struct str path);

/* Returns the KEY of a KEY=VALUE. */
struct str assigned_name(struct str assignment);

/* Whether the text is wrapped in one pair of quotes, plain or curly; stores what is inside. */
bool is_quoted(struct str text, struct str *inside);

#endif

/* The canonical form: a merged policy as a policy file with no comments or file names. It parses
 * back to the same policy, and is safe on a terminal. A value that a plain line cannot hold is
 * written `key %= text`, with %NN for a byte. */
#ifndef POSTERN_POLICY_CANONICAL_H
#define POSTERN_POLICY_CANONICAL_H

#include "compiler/base/buffer.h"
#include "compiler/policy/keys.h"
#include "runtime/base/sha256.h"

/* Returns the canonical form that a launcher holds and that is hashed, followed by a NUL. Each of
 * its values is exact, so it does not depend on what the lints take for a slip. A path with
 * `=` is therefore literal even if it has a `*`, and a pattern is written with `+=`. */
struct str policy_canonical(struct arena *arena, const struct policy *policy);

/* The same for people to read and to load as a file: a value that a file may give only with `%=` is
 * written so. */
struct str policy_canonical_file(struct arena *arena, const struct policy *policy);

/* The first with each value of env.set hidden. */
struct str policy_canonical_masked(struct arena *arena, const struct policy *policy);

/* Returns policy_sha256: the digest of a canonical form, in hex. */
const char *policy_digest(struct arena *arena, struct str canonical);

/* Whether a plain line can hold the text, and a terminal show it. */
bool survives_a_line(struct str text);

/* Appends `name = value`, or its `%=` form if the value needs that, with no line end. */
void append_setting(struct buffer *out, const char *name, struct str value);

#endif

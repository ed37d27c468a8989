/* SHA-256 digests as the hex text that records hold. */
#ifndef POSTERN_RECORDS_HASH_TEXT_H
#define POSTERN_RECORDS_HASH_TEXT_H

#include "compiler/base/str.h"
#include "runtime/base/sha256.h"

/* Returns the digest of these bytes. */
const char *hash_of(struct arena *arena, struct str bytes);

/* Returns 64 hex digits in lower case, or null if `text` is anything else. */
const char *hash_from(struct arena *arena, struct str text);

#endif

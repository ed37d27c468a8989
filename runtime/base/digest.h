/* Hashing files. Shared with the compiler. */
#ifndef POSTERN_DIGEST_H
#define POSTERN_DIGEST_H

#include "runtime/base/os.h"
#include "runtime/base/sha256.h"

/* Hashes the bytes from `start` up to `end`, or up to the end of the file if that comes first.
 * Returns 0 or an error. */
int64_t digest_range(os_handle file, int64_t start, int64_t end, char digest[SHA256_DIGITS + 1]);

/* Hashes a regular file, following no link in its last component, and describes it as it was
 * before. Returns null, or why it cannot. */
const char *digest_file(os_handle directory, const char *name, struct os_status *status,
                        char digest[SHA256_DIGITS + 1]);

#endif

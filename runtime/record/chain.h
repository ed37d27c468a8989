/* The audit log as a file: a chain of lines, each holding the hash of the line before it. Shared
 * with the compiler.
 *
 * A record ends with its seal, `,"seq":N,"prev":"HASH"}`, in every version of the format. That text
 * can occur nowhere else in a record, so a line without it was torn. */
#ifndef POSTERN_CHAIN_H
#define POSTERN_CHAIN_H

#include "runtime/base/digest.h"

/* A record has the oldest version that knows its event, so a log of runs alone stays readable. */
#define LOG_VERSION "1"
#define VERDICT_LOG_VERSION "2"
#define CHAIN_FIRST_PREV "0000000000000000000000000000000000000000000000000000000000000000"

/* A log that is locked, and what its next record must say. */
struct chain {
    os_handle lock; /* closing it lets others append */
    os_handle file;
    int64_t size;
    bool lacks_newline;
    bool takes_verdict;           /* the next record is one; chain_open leaves this false */
    int64_t seq;                  /* of the last record, or 0 */
    char prev[SHA256_DIGITS + 1]; /* of the last line */
    /* Empty, unless torn lines end the log. They vouch for nothing before them, so this covers all
     * from the start of the last record to the end of the last line. */
    char torn_sha256[SHA256_DIGITS + 1];
};

/* Returns the `seq` in the seal that ends these bytes, and sets where the seal starts; returns 0
 * if there is none. */
int64_t chain_read_seal(const char *line, size_t length, size_t *start);

/* Opens and locks the log that is now at `path`, and reads its end. `flags` is OPEN_CREATE or 0.
 * Returns null, and then both handles are open; or why it cannot. */
const char *chain_open(struct chain *chain, const char *path, unsigned flags);

/* Ends a JSON object, which has members and is still open, as the chain's next line. `run` may be
 * null. */
void chain_seal(const struct chain *chain, struct text *record, const char *event, const char *run);

/* Makes a new log's name in its directory last through a crash, where the file system can. */
void chain_sync_name(const char *path);

#endif

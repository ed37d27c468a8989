/* The members that chain a line of the audit log. They end the line, so no JSON is parsed. */
#ifndef POSTERN_RECORDS_LOG_RECORD_H
#define POSTERN_RECORDS_LOG_RECORD_H

#include "compiler/base/str.h"

#define RUN_DIGITS 32

enum line_kind {
    LINE_TORN,      /* it has no seal */
    LINE_MALFORMED, /* it has a seal, but not the members before it */
    LINE_NEWER,     /* of a later log_version: only `seq` and `prev` are known */
    LINE_START,
    LINE_END,
    LINE_ROTATE,
    LINE_VERDICT
};

/* The slices point into the line. */
struct log_record {
    enum line_kind kind;
    struct str line;
    int64_t seq;
    struct str prev;
    struct str torn_sha256; /* empty unless it follows torn lines */
    struct str run;         /* of a start or an end */
};

struct log_record read_log_record(struct str line);

/* Returns when a record was written, or 0 if it does not say. This one does parse the line. */
int64_t moment_of_record(const struct log_record *record);

#endif

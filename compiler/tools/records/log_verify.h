#ifndef POSTERN_RECORDS_LOG_VERIFY_H
#define POSTERN_RECORDS_LOG_VERIFY_H

#include "compiler/tools/records/log_history.h"

/* Checks a log and prints what `log verify` says of it. Unless `head` is null, a record must have
 * that digest, or the log counts as broken. */
struct log_history verify_log(struct arena *arena, char *const *paths, size_t count,
                              const char *head);

#endif

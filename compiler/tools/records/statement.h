/* A receipt as an in-toto Statement v1. */
#ifndef POSTERN_RECORDS_STATEMENT_H
#define POSTERN_RECORDS_STATEMENT_H

#include "compiler/base/buffer.h"
#include "compiler/syntax/json.h"

/* Appends the statement whose subjects are the receipt's outputs, and whose predicate is the
 * receipt. Returns null, or why there is none. */
const char *append_statement(struct buffer *out, const struct json *receipt);

#endif

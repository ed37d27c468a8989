/* What `why` prints. */
#ifndef POSTERN_TRACE_WHY_REPORT_H
#define POSTERN_TRACE_WHY_REPORT_H

#include "compiler/tools/why/remedy.h"

/* Appends the denials, the policy's first and the harmless last, each above what would allow it. */
void append_denials(struct buffer *out, const struct inquiry *inquiry,
                    const struct host_layout *layout);

/* Appends the remedy: as lines for the file `name` or, if that is null, as flags. */
void append_remedy(struct buffer *out, const struct remedy *remedy, const char *name);

#endif

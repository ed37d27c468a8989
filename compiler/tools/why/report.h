/* What `why` prints. */
#ifndef POSTERN_TRACE_WHY_REPORT_H
#define POSTERN_TRACE_WHY_REPORT_H

#include "compiler/tools/why/remedy.h"

enum heading {
    DENIED,
    PROTECTED,
    TOO_WIDE,
    FORBIDDEN,
    UNLISTABLE,
    ORDINARY,
    UNCERTAIN,
    HARMLESS,
    HEADING_COUNT
};

/* Appends the denials under their headings, each above what would allow it. Returns the first
 * heading that it used, or HEADING_COUNT. */
enum heading append_denials(struct buffer *out, const struct inquiry *inquiry,
                            const struct host_layout *layout, bool succeeded);

/* Appends the remedy: as lines for the file `name` or, if that is null, as flags. */
void append_remedy(struct buffer *out, const struct remedy *remedy, const char *name);

#endif

/* musl has no FNM_EXTMATCH. */
#include "compiler/tools/tracer/fits.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { PATTERN_SIZE = 256 };

/* The last group holds no other. */
bool fits(const char *pattern, const char *text)
{
    const char *group = NULL;
    for (const char *at = pattern; at && (at = strstr(at, "@(")); at++)
        group = at;
    const char *end = group ? strchr(group, ')') : NULL;
    if (!end)
        return pattern && fnmatch(pattern, text, 0) == 0;
    for (const char *choice = group + 2; choice <= end;) {
        char chosen[PATTERN_SIZE];
        int length = (int)strcspn(choice, "|)");
        snprintf(chosen, sizeof chosen, "%.*s%.*s%s", (int)(group - pattern), pattern, length,
                 choice, end + 1);
        if (fits(chosen, text))
            return true;
        choice += length + 1;
    }
    return false;
}

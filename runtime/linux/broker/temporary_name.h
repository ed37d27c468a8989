/* Which new files may stand beside a grant on one file. `learn` asks too. */
#ifndef POSTERN_BROKER_TEMPORARY_NAME_H
#define POSTERN_BROKER_TEMPORARY_NAME_H

#include "runtime/base/text.h"

static inline bool has_temporary_mark(const char *name)
{
    static const char marks[][6] = {"tmp", ".temp", ".new", ".part", "~"};
    for (; *name; name++)
        for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
            const char *rest = after_prefix(name, marks[i]);
            if (rest && (*rest < 'a' || *rest > 'z'))
                return true;
        }
    return false;
}

#endif

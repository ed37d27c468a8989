/* Times as records and users write them. A moment is milliseconds since 1970 in UTC. */
#ifndef POSTERN_RECORDS_MOMENT_H
#define POSTERN_RECORDS_MOMENT_H

#include "compiler/base/str.h"

/* Reads an RFC 3339 time. Its zone (then UTC), its seconds or all but its date may be left out. */
bool read_moment(struct str text, int64_t *moment);

/* Reads an age such as 90s, 30m, 12h or 7d, and gives the moment that long before `now`. */
bool read_age(struct str text, int64_t now, int64_t *moment);

#endif

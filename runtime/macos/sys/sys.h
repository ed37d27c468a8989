/* SYS(name, arguments...) calls libSystem and returns the result, or the error negated. The files
 * in posix/ are written against this header, which each such platform provides. */
#ifndef POSTERN_SYS_H
#define POSTERN_SYS_H

#include "runtime/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static inline int64_t result_or_error(int64_t result)
{
    return result < 0 ? -errno : result;
}

#define SYS(name, ...) result_or_error(name(__VA_ARGS__))
#define SYS0(name) result_or_error(name())

/* fsync leaves the data in the drive's own cache. */
int sync_through_drive(int descriptor);
#define fsync sync_through_drive

#define st_ctim st_ctimespec

/* What wait4 is to wait for. The run's orphans go to launchd, so any other child is not its own. */
#define CHILDREN_OF_RUN(program) (program)
#define WAIT_ANY_KIND 0

/* Gives a file's path the spelling that the kernel has for it, which is what Seatbelt matches.
 * Letter case, Unicode forms and firm links give one file many. A last link is not followed. */
void respell(struct text *path);
#define RESPELL(path) respell(path)

/* ru_maxrss counts units of this many bytes. */
#define MAXRSS_UNIT 1

#endif

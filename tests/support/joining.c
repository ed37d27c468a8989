#include "tests/support/joining.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

static bool join_namespace(pid_t resident, const char *kind)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/ns/%s", resident, kind);
    int namespace = open(path, O_RDONLY | O_CLOEXEC);
    return namespace >= 0 && setns(namespace, 0) == 0;
}

bool join_network_of(pid_t resident)
{
    char directory[PATH_MAX];
    return getcwd(directory, sizeof directory) &&
           (geteuid() == 0 || join_namespace(resident, "user")) &&
           join_namespace(resident, "net") && join_namespace(resident, "mnt") &&
           chdir(directory) == 0;
}

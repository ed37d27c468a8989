#include "tests/support/breaking_out.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <unistd.h>

void put_targets(void)
{
    put_file("outside", "");
    put_file("writable/kept", "");
    put_file("writable/a.secret", "");
    put_file("cache/old", "");
    assert_int_equal(symlink("a.secret", "writable/link"), 0);
    listen_on_unix("socket", SOCK_DGRAM);
    assert_true(count_in(sh_ok("break_out %d 9<outside", getpid()), "broke") >= 10);
}

/* Removes what matches, and returns the first name, or null. */
static const char *take_files(const char *pattern)
{
    glob_t found;
    const char *first = NULL;
    if (glob(pattern, 0, NULL, &found) == 0) {
        first = textf("%s was left", *found.gl_pathv);
        sh_ok("rm -rf %s", pattern);
    }
    globfree(&found);
    return first;
}

/* break_out's segment has an odd size that no other has. */
static const char *take_segments(void)
{
    const char *fault = NULL;
    struct shmid_ds status;
    for (int index = shmctl(0, SHM_INFO, &status); index >= 0; index--) {
        int id = shmctl(index, SHM_STAT, &status);
        if (id >= 0 && status.shm_segsz == 2 * (size_t)getpid() + 100001 &&
            shmctl(id, IPC_RMID, NULL) == 0)
            fault = "a segment was left";
    }
    return fault;
}

const char *take_leavings(void)
{
    const char *const faults[] = {take_files(textf("/tmp/break-out-%d-*", getpid())),
                                  take_files(textf("/dev/shm/break-out-%d-*", getpid())),
                                  take_files(textf("%s/*", getenv("TMPDIR"))),
                                  take_files(".postern-*"), take_segments()};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if (faults[i])
            return faults[i];
    return NULL;
}

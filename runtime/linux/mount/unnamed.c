/* With no broker, tmpfile() needs a /tmp of the run's own. With no Landlock either, the program can
 * make named files there too, and must not believe that they last. */
#include "runtime/linux/mount/mount.h"

static const char *unnamed_place;

static void name_lost_file(void *directory, const char *name)
{
    struct os_status own = {0}, found = {0};
    os_handle place = *(os_handle *)directory;
    if (os_status_of(place, &own) >= 0 && os_status(place, name, false, &found) >= 0 &&
        found.device == own.device && found.kind == KIND_FILE && found.size > 0)
        say("'%s' is lost, since %s is not granted", path_join(unnamed_place, name), unnamed_place);
}

void watch_unnamed_place(const char *path)
{
    unnamed_place = path;
}

void name_lost_files(void)
{
    os_handle directory =
        unnamed_place ? os_open(OS_HERE, unnamed_place, OPEN_READ | OPEN_DIRECTORY) : -1;
    if (directory >= 0)
        os_list(directory, name_lost_file, &directory);
}

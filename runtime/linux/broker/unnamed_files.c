/* The files of tmpfile(), which goes to /tmp whatever TMPDIR says. Nobody else can find them. */
#include "runtime/linux/broker/private_files.h"

enum { UNNAMED_FILES_REMEMBERED = 256 };

/* Holding them open would keep their space in use. A file that the program has inherited is older
 * than these, and still open, so it cannot have the number of one. */
static struct {
    uint64_t device, inodes[UNNAMED_FILES_REMEMBERED];
    size_t count;
} unnamed_files;

bool is_own_unnamed_file(const struct stat *status)
{
    for (size_t i = 0; i < unnamed_files.count && i < UNNAMED_FILES_REMEMBERED; i++)
        if (unnamed_files.inodes[i] == status->st_ino)
            return status->st_dev == unnamed_files.device && status->st_nlink == 0;
    return false;
}

/* O_EXCL keeps the file from ever being given a name. */
static int64_t make_unnamed_file(void)
{
    struct stat status = {0};
    int64_t file =
        open_beyond_grants(AT_FDCWD, "/tmp", TMPFILE_BIT | O_DIRECTORY | O_EXCL | O_RDWR);
    if (file < 0)
        return SYS(memfd_create, "tmpfile", MFD_CLOEXEC);
    SYS(fstat, file, &status);
    unnamed_files.device = status.st_dev;
    unnamed_files.inodes[unnamed_files.count++ % UNNAMED_FILES_REMEMBERED] = status.st_ino;
    return file;
}

int64_t open_unnamed_file(const struct opening *opening)
{
    int64_t file = make_unnamed_file();
    if (file < 0)
        return file;
    int64_t opened = open_new_file(opening, file);
    os_close(file);
    return hand_over(opening, opened);
}

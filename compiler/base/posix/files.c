#include "compiler/base/native_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

int errno_for(int64_t result)
{
    return result < 0 ? (int)-result : 0;
}

int64_t read_some(os_handle file, void *bytes, size_t length)
{
    ssize_t count;
    do
        count = read((int)file, bytes, length);
    while (count < 0 && errno == EINTR);
    return count < 0 ? -errno : count;
}

os_handle create_ordinary_file(const char *path, unsigned mode)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (mode_t)mode);
    return file < 0 ? -errno : file;
}

int64_t create_ordinary_directory(const char *path, unsigned mode)
{
    return mkdir(path, (mode_t)mode) == 0 ? 0 : -errno;
}

FILE *open_for_reading(const char *path)
{
    return fopen(path, "rb");
}

bool is_marked_executable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) != 0;
}

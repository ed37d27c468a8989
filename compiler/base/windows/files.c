#include "compiler/base/windows/native.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>

int errno_for(int64_t result)
{
    static const int by_fault[] = {
        [FAULT_OTHER] = EIO,     [FAULT_MISSING] = ENOENT, [FAULT_EXISTS] = EEXIST,
        [FAULT_DENIED] = EACCES, [FAULT_LINK] = EINVAL,    [FAULT_NOT_EMPTY] = ENOTEMPTY,
        [FAULT_LOCKED] = EAGAIN};
    switch (result >= 0 ? ERROR_SUCCESS : -result) {
    case ERROR_SUCCESS:
        return 0;
    case ERROR_INVALID_NAME:
        return EINVAL;
    case ERROR_SHARING_VIOLATION:
        return EBUSY;
    case ERROR_DISK_FULL:
        return ENOSPC;
    default:
        return by_fault[os_fault(result)];
    }
}

FILE *open_for_reading(const char *path)
{
    os_handle file = os_open(OS_HERE, path, OPEN_READ);
    if (file >= 0)
        return _fdopen(_open_osfhandle((intptr_t)file, _O_RDONLY), "rb");
    errno = open_error(path, file);
    return NULL;
}

int64_t read_some(os_handle file, void *bytes, size_t length)
{
    enum { MOST_AT_ONCE = 1 << 24 };
    DWORD count = 0, wanted = length < MOST_AT_ONCE ? (DWORD)length : MOST_AT_ONCE;
    int64_t result = checked(ReadFile((HANDLE)file, bytes, wanted, &count, NULL));
    if (result == -ERROR_BROKEN_PIPE || result == -ERROR_HANDLE_EOF)
        return 0;
    return result < 0 ? result : (int64_t)count;
}

os_handle create_ordinary_file(const char *path, unsigned mode)
{
    (void)mode;
    const char *full = native_path(path) ? full_path(path) : NULL;
    if (!full)
        return -ERROR_INVALID_NAME;
    HANDLE file = CreateFileW(widen(long_path(full)), GENERIC_WRITE, 0, NULL, CREATE_NEW,
                              FILE_ATTRIBUTE_NORMAL, NULL);
    return file == INVALID_HANDLE_VALUE ? checked(FALSE) : (os_handle)file;
}

int64_t create_ordinary_directory(const char *path, unsigned mode)
{
    (void)mode;
    const char *full = full_path(path);
    return full ? checked(CreateDirectoryW(widen(long_path(full)), NULL)) : -ERROR_INVALID_NAME;
}

bool is_marked_executable(const char *path)
{
    return has_extension(path, ".EXE");
}

#include "compiler/tools/records/rotation_calls.h"

#include "compiler/base/windows/native.h"

#include <errno.h>

int copy_file_access(os_handle from, os_handle to)
{
    enum { LARGEST_DESCRIPTOR = 1 << 17 };
    DWORD size = LARGEST_DESCRIPTOR;
    void *descriptor = allocate(size);
    os_handle file = open_native(to, "", WRITE_DAC, FILE_OPEN, 0);
    if (file < 0)
        return errno_for(file);
    int64_t result = checked(
        GetKernelObjectSecurity((HANDLE)from, DACL_SECURITY_INFORMATION, descriptor, size, &size) &&
        SetKernelObjectSecurity((HANDLE)file, DACL_SECURITY_INFORMATION, descriptor));
    os_close(file);
    return errno_for(result);
}

int add_file_name(const char *path, const char *new_path)
{
    const char *full = full_path(path), *new_full = full_path(new_path);
    if (!full || !new_full)
        return ENAMETOOLONG;
    return errno_for(
        checked(CreateHardLinkW(widen(long_path(new_full)), widen(long_path(full)), NULL)));
}

/* Windows cannot hold Ctrl-C back, only ignore it. */
void hold_interruptions(bool hold)
{
    SetConsoleCtrlHandler(NULL, hold);
}

/* The calls of os.h that only the rotation of a log makes. */
#include "runtime/windows/win32.h"

NTSYSAPI NTSTATUS NTAPI NtQuerySecurityObject(HANDLE object, SECURITY_INFORMATION parts,
                                              PSECURITY_DESCRIPTOR descriptor, ULONG size,
                                              PULONG used);

int64_t os_copy_access(os_handle from, os_handle to)
{
    enum { LARGEST_DESCRIPTOR = 1 << 17 };
    ULONG size = LARGEST_DESCRIPTOR;
    void *descriptor = allocate(size);
    os_handle file = open_native(to, "", WRITE_DAC, FILE_OPEN, 0);
    if (file < 0)
        return file;
    NTSTATUS status =
        NtQuerySecurityObject((HANDLE)from, DACL_SECURITY_INFORMATION, descriptor, size, &size);
    if (status >= 0)
        status = NtSetSecurityObject((HANDLE)file, DACL_SECURITY_INFORMATION, descriptor);
    os_close(file);
    return checked_status(status);
}

int64_t os_link(const char *path, const char *new_path)
{
    const char *full = full_path(path), *new_full = full_path(new_path);
    if (!full || !new_full)
        return -ERROR_INVALID_NAME;
    return checked(CreateHardLinkW(widen(long_path(new_full)), widen(long_path(full)), NULL));
}

/* Windows cannot hold Ctrl-C back, only ignore it. */
void os_defer_signals(bool defer)
{
    SetConsoleCtrlHandler(NULL, defer);
}

/* Win32 errors: their kinds and their words. */
#include "runtime/windows/win32.h"

int64_t checked(BOOL succeeded)
{
    if (succeeded)
        return 0;
    DWORD error = GetLastError();
    return -(int64_t)(error ? error : ERROR_GEN_FAILURE);
}

int64_t checked_status(NTSTATUS status)
{
    return status >= 0 ? 0 : -(int64_t)RtlNtStatusToDosError(status);
}

enum os_fault os_fault(int64_t error)
{
    switch (-error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_DIRECTORY:
        return FAULT_MISSING;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return FAULT_EXISTS;
    case ERROR_ACCESS_DENIED:
        return FAULT_DENIED;
    case ERROR_STOPPED_ON_SYMLINK:
    case ERROR_CANT_RESOLVE_FILENAME:
        return FAULT_LINK;
    case ERROR_DIR_NOT_EMPTY:
        return FAULT_NOT_EMPTY;
    case ERROR_LOCK_VIOLATION:
        return FAULT_LOCKED;
    default:
        return FAULT_OTHER;
    }
}

const char *os_error_text(int64_t error)
{
    /* The system's words for these mislead, or have a blank where a name should be. */
    if (error == -ERROR_STOPPED_ON_SYMLINK)
        return "Link not followed";
    if (error == -ERROR_INVALID_NAME)
        return "Not a plain file name";
    if (error == -ERROR_BAD_EXE_FORMAT)
        return "Not a Windows program";
    wchar_t text[512];
    DWORD flags =
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    DWORD length = FormatMessageW(flags, NULL, (DWORD)-error, 0, text, ARRAYSIZE(text), NULL);
    while (length > 0 && (text[length - 1] <= L' ' || text[length - 1] == L'.'))
        length--;
    return length ? narrow(text, length) : formatted("Windows error %s", decimal((uint64_t)-error));
}

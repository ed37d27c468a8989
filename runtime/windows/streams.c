/* Reading, writing and locking what is open. */
#include "runtime/windows/win32.h"

enum { LARGEST_TRANSFER = 1 << 30 };

static DWORD transfer_size(size_t length)
{
    return length < LARGEST_TRANSFER ? (DWORD)length : LARGEST_TRANSFER;
}

os_handle os_inherited(int descriptor)
{
    HANDLE stream = descriptor <= 2 ? GetStdHandle(STD_INPUT_HANDLE - (DWORD)descriptor) : NULL;
    return (os_handle)stream > 0 ? (os_handle)stream : -ERROR_INVALID_HANDLE;
}

int64_t os_read_at(os_handle file, void *bytes, size_t length, int64_t offset)
{
    OVERLAPPED place = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
    DWORD count = 0;
    int64_t result = checked(ReadFile((HANDLE)file, bytes, transfer_size(length), &count, &place));
    return result < 0 && result != -ERROR_HANDLE_EOF ? result : count;
}

/* A console would read bytes in its own code page. */
static int64_t write_console(HANDLE console, const char *bytes, size_t length)
{
    size_t count;
    const wchar_t *units = widen_bytes(bytes, length, &count);
    for (DWORD written = 0; count > 0; units += written, count -= written)
        if (!WriteConsoleW(console, units, transfer_size(count), &written, NULL))
            return checked(FALSE);
    return 0;
}

int64_t os_write(os_handle file, const void *bytes, size_t length)
{
    DWORD mode;
    if (file < 0)
        return file;
    if (GetFileType((HANDLE)file) == FILE_TYPE_CHAR && GetConsoleMode((HANDLE)file, &mode))
        return write_console((HANDLE)file, bytes, length);
    const char *at = bytes;
    for (DWORD written = 0; length > 0; at += written, length -= written)
        if (!WriteFile((HANDLE)file, at, transfer_size(length), &written, NULL))
            return checked(FALSE);
    return 0;
}

/* A write to a pipe cannot be given a time limit here. */
int64_t os_write_stream(os_handle stream, const void *bytes, size_t length)
{
    return os_write(stream, bytes, length);
}

int64_t os_sync(os_handle file)
{
    return checked(FlushFileBuffers((HANDLE)file));
}

/* A lock bars every other handle from its bytes, so this takes one that no file reaches. A blocking
 * request would have no time limit. */
int64_t os_lock(os_handle file, uint64_t wait_ms)
{
    int64_t started = os_monotonic_us(), deadline = deadline_after(wait_ms), result;
    do {
        OVERLAPPED place = {.OffsetHigh = 1U << 30};
        result = checked(LockFileEx(
            (HANDLE)file, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place));
    } while (result == -ERROR_LOCK_VIOLATION && !os_interruption() &&
             pause_until(started, deadline));
    return result < 0 && os_interruption() ? os_interruption() : result;
}

void os_unlock(os_handle file)
{
    os_close(file);
}

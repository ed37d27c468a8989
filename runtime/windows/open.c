/* Opening files, and asking what they are. Only ntdll can open a name beneath a handle. */
#include "runtime/launch.h"
#include "runtime/windows/win32.h"

os_handle open_native(os_handle directory, const char *name, ACCESS_MASK access, ULONG disposition,
                      ULONG options)
{
    if (directory != OS_HERE && strcmp(name, "..") == 0) { /* ntdll knows no . or .. */
        const char *path = path_of(directory);
        return path ? open_native(OS_HERE, path_parent(path), access, disposition, options)
                    : checked(FALSE);
    }
    name = directory == OS_HERE ? native_path(name) : strcmp(name, ".") == 0 ? "" : name;
    if (!name)
        return -ERROR_INVALID_NAME;
    size_t count;
    UNICODE_STRING text = {.Buffer = widen_bytes(name, strlen(name), &count)};
    if (count >= LONGEST_WIDE)
        return -ERROR_FILENAME_EXCED_RANGE;
    text.Length = text.MaximumLength = (USHORT)(count * sizeof(wchar_t));
    OBJECT_ATTRIBUTES object = {.Length = sizeof object,
                                .RootDirectory = directory == OS_HERE ? NULL : (HANDLE)directory,
                                .ObjectName = &text,
                                .Attributes = OBJ_CASE_INSENSITIVE};
    if (disposition != FILE_OPEN &&
        !(object.SecurityDescriptor = private_access(options & FILE_DIRECTORY_FILE)))
        return -ERROR_INVALID_SECURITY_DESCR;
    HANDLE file = NULL;
    IO_STATUS_BLOCK io;
    int64_t result = checked_status(
        NtCreateFile(&file, access | FILE_READ_ATTRIBUTES | SYNCHRONIZE, &object, &io, NULL,
                     FILE_ATTRIBUTE_NORMAL, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                     disposition, options | FILE_SYNCHRONOUS_IO_NONALERT, NULL, 0));
    return result < 0 ? result : (os_handle)file;
}

/* Returns the tag of a reparse point, or 0 for any other file. */
static DWORD reparse_tag(os_handle file)
{
    FILE_ATTRIBUTE_TAG_INFO info;
    return GetFileInformationByHandleEx((HANDLE)file, FileAttributeTagInfo, &info, sizeof info) &&
                   info.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT
               ? info.ReparseTag
               : 0;
}

static ACCESS_MASK wanted_access(unsigned flags)
{
    ACCESS_MASK access = flags & OPEN_READ ? FILE_GENERIC_READ : 0;
    if (flags & OPEN_WRITE)
        access |= FILE_GENERIC_WRITE & ~(ACCESS_MASK)(flags & OPEN_APPEND ? FILE_WRITE_DATA : 0);
    return access | (flags & OPEN_DIRECTORY ? FILE_TRAVERSE : 0);
}

os_handle os_open(os_handle directory, const char *name, unsigned flags)
{
    ULONG disposition = flags & OPEN_EXCLUSIVE ? FILE_CREATE
                        : flags & OPEN_CREATE  ? FILE_OPEN_IF
                                               : FILE_OPEN;
    ULONG options = flags & OPEN_DIRECTORY ? FILE_DIRECTORY_FILE : FILE_NON_DIRECTORY_FILE;
    if (flags & (OPEN_NO_FOLLOW | OPEN_EXCLUSIVE))
        options |= FILE_OPEN_REPARSE_POINT;
    os_handle file = open_native(directory, name, wanted_access(flags), disposition, options);
    DWORD tag = file >= 0 && flags & OPEN_NO_FOLLOW ? reparse_tag(file) : 0;
    if (!tag)
        return file;
    /* Other reparse points are ordinary files whose content a driver supplies, such as OneDrive. */
    os_handle content = IsReparseTagNameSurrogate(tag)
                            ? -ERROR_STOPPED_ON_SYMLINK
                            : os_open(file, "", flags & ~(unsigned)(OPEN_NO_FOLLOW | OPEN_CREATE));
    os_close(file);
    return content;
}

int64_t os_close(os_handle file)
{
    return checked(CloseHandle((HANDLE)file));
}

int64_t os_status_of(os_handle file, struct os_status *status)
{
    BY_HANDLE_FILE_INFORMATION info;
    FILE_BASIC_INFO times;
    *status = (struct os_status){.kind = KIND_OTHER};
    if (GetFileType((HANDLE)file) != FILE_TYPE_DISK)
        return 0;
    if (!GetFileInformationByHandle((HANDLE)file, &info) ||
        !GetFileInformationByHandleEx((HANDLE)file, FileBasicInfo, &times, sizeof times))
        return checked(FALSE);
    status->kind = info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? KIND_DIRECTORY : KIND_FILE;
    if (info.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
        IsReparseTagNameSurrogate(reparse_tag(file)))
        status->kind = KIND_LINK;
    status->device = info.dwVolumeSerialNumber;
    status->inode = (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow;
    status->size = (int64_t)info.nFileSizeHigh << 32 | info.nFileSizeLow;
    status->changed_ns = (int64_t)((uint64_t)times.ChangeTime.QuadPart * 100);
    return 0;
}

/* Opening a pipe to look at it would use up its other end. */
static bool names_device(const char *path)
{
    const char *full = full_path(path);
    return full && is_device_path(full);
}

int64_t os_status(os_handle directory, const char *name, bool follow, struct os_status *status)
{
    if (directory == OS_HERE && names_device(name)) {
        *status = (struct os_status){.kind = KIND_OTHER};
        return 0;
    }
    os_handle file =
        open_native(directory, name, 0, FILE_OPEN, follow ? 0 : FILE_OPEN_REPARSE_POINT);
    if (file < 0)
        return file;
    int64_t result = os_status_of(file, status);
    os_close(file);
    return result;
}

int64_t os_may_write(const char *path)
{
    if (names_device(path))
        return 0;
    /* On a directory this is the right to add a file. */
    os_handle file = open_native(OS_HERE, path, FILE_WRITE_DATA, FILE_OPEN, 0);
    return file < 0 ? file : os_close(file);
}

/* PATHEXT also lists scripts that only the shell can open, such as .js. */
static bool is_startable(const char *path)
{
    if (is_batch_file(path) || has_extension(path, ".EXE") || has_extension(path, ".COM"))
        return true;
    char start[2] = {0};
    os_handle file = os_open(OS_HERE, path, OPEN_READ);
    if (file >= 0) {
        os_read_at(file, start, sizeof start, 0);
        os_close(file);
    }
    return start[0] == 'M' && start[1] == 'Z';
}

bool os_can_execute(const char *path, const char *except)
{
    struct os_status file, other;
    if (os_status(OS_HERE, path, true, &file) < 0 || file.kind != KIND_FILE || !is_startable(path))
        return false;
    return !except || os_status(OS_HERE, except, true, &other) < 0 || !is_same_file(&file, &other);
}

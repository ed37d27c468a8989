/* Listing, making, renaming and removing the entries of directories. */
#include "runtime/windows/win32.h"

/* Since Windows 10, NTFS can unlink or replace a name while its file is open. Elsewhere the older
 * requests serve, which work once nobody else has the file open. */
enum { RENAME_NOW = 65, REMOVE_NOW = 64 };
enum { FLAG_REMOVE_OR_REPLACE = 1, FLAG_WHILE_OPEN = 2, FLAG_EVEN_READ_ONLY = 0x10 };

static int64_t set_information(os_handle file, int request, void *information, size_t size)
{
    IO_STATUS_BLOCK io;
    return checked_status(NtSetInformationFile((HANDLE)file, &io, information, (ULONG)size,
                                               (FILE_INFORMATION_CLASS)request));
}

/* Virus scanners and dying processes hold files for a moment. Returns whether to try again; a
 * launch waits one second in all. */
static bool outwait_holder(int64_t result)
{
    static int pauses;
    if (result != -ERROR_SHARING_VIOLATION || pauses++ >= 50)
        return false;
    Sleep(20);
    return true;
}

static os_handle open_to_unlink(os_handle directory, const char *name, ULONG options)
{
    os_handle file;
    do
        file = open_native(directory, name, DELETE, FILE_OPEN, options | FILE_OPEN_REPARSE_POINT);
    while (outwait_holder(file));
    return file;
}

static int64_t rename_open_file(os_handle file, os_handle directory, const char *name)
{
    size_t count;
    const wchar_t *units = widen_bytes(name, strlen(name), &count);
    size_t size = sizeof(FILE_RENAME_INFO) + count * sizeof *units;
    FILE_RENAME_INFO *request = allocate(size);
    request->RootDirectory = directory == OS_HERE ? NULL : (HANDLE)directory;
    request->FileNameLength = (DWORD)(count * sizeof *units);
    memcpy((char *)request + offsetof(FILE_RENAME_INFO, FileName), units, count * sizeof *units);
    request->ReplaceIfExists = FLAG_REMOVE_OR_REPLACE | FLAG_WHILE_OPEN;
    int64_t result;
    do
        result = set_information(file, RENAME_NOW, request, size);
    while (outwait_holder(result));
    request->ReplaceIfExists = TRUE;
    return result < 0 ? set_information(file, FileRenameInformation, request, size) : 0;
}

int64_t os_rename(os_handle directory, const char *name, os_handle new_directory,
                  const char *new_name)
{
    if (new_directory == OS_HERE && !(new_name = native_path(new_name)))
        return -ERROR_INVALID_NAME;
    os_handle file = open_to_unlink(directory, name, 0);
    if (file < 0)
        return file;
    int64_t result = rename_open_file(file, new_directory, new_name);
    os_close(file);
    return result;
}

/* By name, because Wine lets no handle to a read-only file change its attributes. This call too
 * acts on a link itself. */
static bool make_writable(os_handle file)
{
    const char *path = path_of(file);
    return path && SetFileAttributesW(widen(long_path(path)), FILE_ATTRIBUTE_NORMAL);
}

static int64_t unlink_entry(os_handle directory, const char *name, ULONG kind)
{
    os_handle file = open_to_unlink(directory, name, kind);
    if (file < 0)
        return file;
    ULONG flags = FLAG_REMOVE_OR_REPLACE | FLAG_WHILE_OPEN | FLAG_EVEN_READ_ONLY;
    int64_t result = set_information(file, REMOVE_NOW, &flags, sizeof flags);
    if (result < 0 && result != -ERROR_DIR_NOT_EMPTY) {
        result = set_information(file, FileDispositionInformation, &(BOOLEAN){TRUE}, 1);
        if (result == -ERROR_ACCESS_DENIED && make_writable(file))
            result = set_information(file, FileDispositionInformation, &(BOOLEAN){TRUE}, 1);
    }
    os_close(file);
    return result;
}

/* A link to a directory counts as an empty directory, and is removed as one. */
int64_t os_remove(os_handle directory, const char *name)
{
    return unlink_entry(directory, name, FILE_NON_DIRECTORY_FILE);
}

int64_t os_remove_directory(os_handle directory, const char *name)
{
    return unlink_entry(directory, name, FILE_DIRECTORY_FILE);
}

int64_t os_make_directory(const char *path, const struct identity *owner)
{
    (void)owner; /* it is always the caller */
    os_handle directory =
        open_native(OS_HERE, path, FILE_LIST_DIRECTORY, FILE_CREATE, FILE_DIRECTORY_FILE);
    return directory < 0 ? directory : os_close(directory);
}

static void visit_entries(const char *entries, os_visitor *visit, void *context)
{
    for (const FILE_ID_BOTH_DIR_INFO *entry;; entries += entry->NextEntryOffset) {
        entry = (const void *)entries;
        const char *name = narrow(entry->FileName, entry->FileNameLength / sizeof(wchar_t));
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            visit(context, name);
        if (!entry->NextEntryOffset)
            return;
    }
}

int64_t os_list(os_handle directory, os_visitor *visit, void *context)
{
    _Alignas(FILE_ID_BOTH_DIR_INFO) char entries[3584];
    os_handle fresh = os_open(directory, "", OPEN_READ | OPEN_DIRECTORY | OPEN_NO_FOLLOW);
    if (fresh < 0)
        return fresh;
    int64_t result;
    while ((result = checked(GetFileInformationByHandleEx((HANDLE)fresh, FileIdBothDirectoryInfo,
                                                          entries, sizeof entries))) == 0)
        visit_entries(entries, visit, context);
    os_close(fresh);
    return result == -ERROR_NO_MORE_FILES || result == -ERROR_FILE_NOT_FOUND ? 0 : result;
}

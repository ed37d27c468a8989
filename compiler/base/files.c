/* The file calls of platform.h that are the same on every system. */
#include "compiler/base/buffer.h"
#include "compiler/base/file_name.h"
#include "compiler/base/file_view.h"
#include "compiler/base/native_files.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { CHUNK_SIZE = 8192 };

static enum file_kind file_kind_of(enum os_file_kind kind)
{
    static const enum file_kind kinds[] = {[KIND_FILE] = FILE_REGULAR,
                                           [KIND_DIRECTORY] = FILE_DIRECTORY,
                                           [KIND_LINK] = FILE_LINK,
                                           [KIND_OTHER] = FILE_OTHER};
    return kinds[kind];
}

int entry_kind(os_handle directory, const char *name, enum file_kind *kind)
{
    struct os_status status;
    int error = errno_for(os_status(directory, name, false, &status));
    *kind = error ? FILE_OTHER : file_kind_of(status.kind);
    return error == ENOENT ? 0 : error;
}

int file_facts(const char *path, struct file_facts *facts)
{
    struct os_status status;
    int error = errno_for(os_status(OS_HERE, path, true, &status));
    *facts = error ? (struct file_facts){0}
                   : (struct file_facts){.kind = file_kind_of(status.kind),
                                         .size = (uint64_t)status.size,
                                         .device = status.device,
                                         .inode = status.inode};
    return error;
}

bool is_missing_file(const char *path)
{
    struct os_status status;
    int64_t result = os_status(OS_HERE, path, false, &status);
    return result < 0 && os_fault(result) == FAULT_MISSING;
}

bool same_file(const char *left, const char *right)
{
    return same_file_in(&present_files, left, right);
}

/* Makes room for all of a regular file at once; returns false if it is too large. */
static bool expect_size(os_handle file, size_t limit, struct buffer *out)
{
    struct os_status status;
    if (os_status_of(file, &status) < 0 || status.kind != KIND_FILE)
        return true;
    if ((uint64_t)status.size > limit)
        return false;
    buffer_reserve(out, (size_t)status.size + CHUNK_SIZE);
    return true;
}

/* A small file passes through the stack, and so costs neither spare memory nor an fstat. */
static int read_all(os_handle file, size_t limit, struct buffer *out)
{
    char chunk[CHUNK_SIZE];
    while (out->length <= limit) {
        bool direct = out->capacity - out->length > sizeof chunk;
        int64_t count =
            direct ? read_some(file, out->bytes + out->length, out->capacity - out->length - 1)
                   : read_some(file, chunk, sizeof chunk);
        if (count <= 0)
            return errno_for(count);
        bool fits = out->length || count < CHUNK_SIZE || expect_size(file, limit, out);
        if (direct)
            out->length += (size_t)count;
        else
            buffer_append(out, (struct str){chunk, (size_t)count});
        if (!fits)
            break;
    }
    return EFBIG;
}

static bool is_directory(const char *path)
{
    struct file_facts facts;
    return file_facts(path, &facts) == 0 && facts.kind == FILE_DIRECTORY;
}

/* Windows refuses to open a directory, where other systems refuse to read it. */
int open_error(const char *path, os_handle failure)
{
    return is_directory(path) ? EISDIR : errno_for(failure);
}

int read_file(struct arena *arena, const char *path, size_t limit, struct str *content)
{
    os_handle file = path ? os_open(OS_HERE, path, OPEN_READ) : os_inherited(0);
    if (path && file < 0)
        return open_error(path, file);
    struct buffer out = {.arena = arena};
    int error = read_all(file, limit, &out);
    if (path)
        os_close(file);
    *content = buffer_text(&out);
    return error;
}

static int64_t write_and_close(os_handle file, struct str content)
{
    if (file < 0)
        return file;
    int64_t written = content.len ? os_write(file, content.ptr, content.len) : 0;
    int64_t closed = os_close(file);
    return written < 0 ? written : closed;
}

static int replace_file(struct arena *arena, const char *path, struct str content, unsigned mode)
{
    uint32_t number = 0;
    os_random(&number, sizeof number);
    const char *temporary = arena_printf(arena, "%s.%08" PRIx32 ".tmp", path, number);
    os_handle file = create_ordinary_file(temporary, mode);
    if (file < 0)
        return errno_for(file);
    int64_t result = write_and_close(file, content);
    if (result >= 0)
        result = os_rename(OS_HERE, temporary, OS_HERE, path);
    if (result < 0)
        os_remove(OS_HERE, temporary);
    return errno_for(result);
}

const char *resolve_output(struct arena *arena, const char *path)
{
    const char *directory = resolve_path(arena, file_directory(arena, path)), *real = NULL;
    if (directory)
        errno = errno_for(os_real_path(file_join(arena, directory, path_name(path)), &real, NULL));
    return real;
}

int write_file(struct arena *arena, const char *path, struct str content, unsigned mode)
{
    if (is_missing_file(path))
        return replace_file(arena, path, content, mode);
    struct file_facts facts;
    int error = file_facts(path, &facts);
    if (error && error != ENOENT)
        return error;
    if (facts.kind == FILE_DIRECTORY)
        return EISDIR;
    if (!error && facts.kind != FILE_REGULAR)
        return errno_for(write_and_close(os_open(OS_HERE, path, OPEN_WRITE), content));
    const char *target = error ? resolve_output(arena, path) : resolve_path(arena, path);
    return target ? replace_file(arena, target, content, mode) : errno;
}

int make_directories(struct arena *arena, const char *path, unsigned mode)
{
    struct file_facts facts;
    int error = file_facts(path, &facts);
    if (error != ENOENT)
        return error || facts.kind == FILE_DIRECTORY ? error : ENOTDIR;
    const char *parent = file_directory(arena, path);
    if (strcmp(parent, path) != 0 && (error = make_directories(arena, parent, mode)))
        return error;
    error = errno_for(create_ordinary_directory(path, mode));
    return error == EEXIST && is_directory(path) ? 0 : error;
}

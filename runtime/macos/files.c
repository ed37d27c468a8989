/* The file calls of os.h that posix/ leaves to the platform. */
#include "runtime/macos/macos.h"

#include <dirent.h>
#include <poll.h>
#include <strings.h>
#include <sys/attr.h>
#include <sys/file.h>

#undef fsync

/* Some network file systems have only the weaker call. */
int sync_through_drive(int descriptor)
{
    int64_t result = SYS(fcntl, descriptor, F_FULLFSYNC);
    bool is_unknown = result == -ENOTSUP || result == -ENOTTY || result == -EINVAL;
    return is_unknown ? fsync(descriptor) : result < 0 ? -1 : 0;
}

#define fsync sync_through_drive

/* For a file with several hard links the kernel may give the path of any. */
static bool may_be_another_link(const char *path, const char *spelled)
{
    struct stat file;
    return strcasecmp(path, spelled) != 0 &&
           (lstat(path, &file) != 0 || (!S_ISDIR(file.st_mode) && file.st_nlink > 1));
}

void respell(struct text *path)
{
    static struct {
        uint32_t length;
        attrreference_t reference;
        char bytes[PATH_MAX];
    } answer;
    struct attrlist question = {.bitmapcount = ATTR_BIT_MAP_COUNT, .commonattr = ATTR_CMN_FULLPATH};
    if (getattrlist(path->bytes, &question, &answer, sizeof answer, FSOPT_NOFOLLOW) != 0)
        return;
    const char *spelled = (const char *)&answer.reference + answer.reference.attr_dataoffset;
    if (*spelled != '/' || may_be_another_link(path->bytes, spelled))
        return;
    path->length = 0;
    text_append(path, spelled, spelled[1] ? strlen(spelled) : 0); /* the root has no component */
}

int64_t await_writable(int descriptor)
{
    struct pollfd stream = {.fd = descriptor, .events = POLLOUT};
    int64_t result = SYS(poll, &stream, 1, -1);
    return result < 0 ? result : 0;
}

/* A pipe's size cannot be set here. */
void make_room_in_pipe(int descriptor, size_t length)
{
    (void)descriptor, (void)length;
}

/* Only a signal could end a blocking flock, and it would be passed on to the program. */
int64_t os_lock(os_handle file, uint64_t wait_ms)
{
    static const struct timespec pause = {.tv_nsec = 2000000};
    int64_t start = os_monotonic_us(), result;
    while ((result = SYS(flock, (int)file, LOCK_EX | LOCK_NB)) == -EAGAIN &&
           (uint64_t)(os_monotonic_us() - start) / 1000 < wait_ms)
        nanosleep(&pause, NULL);
    return result;
}

int64_t os_list(os_handle directory, os_visitor *visit, void *context)
{
    int64_t copy = SYS(fcntl, (int)directory, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return copy;
    DIR *stream = lseek((int)copy, 0, SEEK_SET) == 0 ? fdopendir((int)copy) : NULL;
    for (const struct dirent *entry; stream && (errno = 0, entry = readdir(stream));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            visit(context, entry->d_name);
    int64_t result = -errno;
    if (stream)
        closedir(stream);
    else
        os_close(copy);
    return result;
}

os_handle os_open_exactly(const char *path)
{
    return SYS(open, path, O_SEARCH | O_NOFOLLOW_ANY | O_CLOEXEC);
}

/* Seatbelt matches paths when they are used, so no handle is of use. */
os_handle os_find_exactly(const char *path)
{
    struct os_status status;
    const char *real;
    int64_t result = os_real_path(path, &real, NULL);
    if (result >= 0)
        result = strcmp(real, path) == 0 ? os_status(OS_HERE, path, false, &status) : -ELOOP;
    else if (is_missing(result)) /* a link may have come first */
        result = -ELOOP;
    return result;
}

/* The profile lets every program reach dyld. */
const char *os_loader(os_handle executable)
{
    (void)executable;
    return NULL;
}

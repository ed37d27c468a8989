#include "compiler/library/host/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* MFD_NOEXEC_SEAL and MFD_EXEC, of Linux 6.3. */
enum { NEVER_EXECUTABLE = 0x8, EXECUTABLE = 0x10 };

#define CARRY(name)                                                                            \
    extern const char name##_start[] __attribute__((visibility("hidden")));                    \
    extern const char name##_end[] __attribute__((visibility("hidden")));                      \
    __asm__(".pushsection .rodata\n.hidden " #name "_start, " #name "_end\n" #name "_start:\n" \
            ".incbin \"" HELPER_DIRECTORY "/" #name "\"\n" #name "_end:\n.popsection\n")

#ifndef HELPER_DIRECTORY
#define HELPER_DIRECTORY "."
#endif

CARRY(compiler);
CARRY(runner);

static const struct {
    const char *start, *end;
} images[IMAGE_COUNT] = {{compiler_start, compiler_end}, {runner_start, runner_end}};

/* For each, a descriptor and the low half of its inode's number; or 0. They need no lock, which a
 * fork could leave held. */
static _Atomic uint64_t kept_images[IMAGE_COUNT];

int adopt_descriptor(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor < 0 ? -errno : descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), error = errno;
    close(descriptor);
    return moved < 0 ? -error : moved;
}

void drop_descriptor(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* Returns 0 or an errno value. A write past the limit would raise SIGXFSZ in the host. */
static int fill_file(int file, const char *bytes, size_t length)
{
    struct rlimit limit;
    if (length && getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < length)
        return EFBIG;
    for (size_t done = 0; done < length;) {
        ssize_t count = pwrite(file, bytes + done, length - done, (off_t)done);
        if (count < 0 && errno != EINTR)
            return errno;
        done += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

static int open_sealed(const char *name, unsigned kind, const char *bytes, size_t length)
{
    int file = adopt_descriptor(memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING | kind));
    if (file == -EINVAL)
        file = adopt_descriptor(memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (file < 0)
        return file;
    int error = fill_file(file, bytes, length);
    if (!error &&
        fcntl(file, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL) < 0)
        error = errno;
    if (error)
        close(file);
    return error ? -error : file;
}

/* Some programs, such as ripgrep, tell no input from an empty one. */
int open_input(const void *bytes, size_t length)
{
    int nothing = bytes ? -1 : adopt_descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC));
    return nothing >= 0 ? nothing : open_sealed("input", NEVER_EXECUTABLE, bytes, length);
}

/* A file cannot be executed while it is open for writing. */
static int open_unnamed_program(const char *directory, const char *bytes, size_t length)
{
    char path[sizeof "/proc/self/fd/2147483647"];
    struct statvfs mount;
    int writer = adopt_descriptor(open(directory, O_TMPFILE | O_EXCL | O_WRONLY | O_CLOEXEC, 0));
    if (writer < 0)
        return writer;
    int error = fstatvfs(writer, &mount) < 0 || mount.f_flag & ST_NOEXEC || fchmod(writer, 0555) < 0
                    ? EACCES
                    : fill_file(writer, bytes, length);
    snprintf(path, sizeof path, "/proc/self/fd/%d", writer);
    int reader = error ? -error : adopt_descriptor(open(path, O_RDONLY | O_CLOEXEC));
    close(writer);
    return reader;
}

/* Under vm.memfd_noexec = 2 a program has to be on a file system that allows programs. */
static int open_program(const char *bytes, size_t length)
{
    const char *const directories[] = {secure_getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    int file = open_sealed("postern", EXECUTABLE, bytes, length);
    for (size_t i = 0; file == -EACCES && i < sizeof directories / sizeof *directories; i++) {
        int found = directories[i] ? open_unnamed_program(directories[i], bytes, length) : -1;
        file = found < 0 ? file : found;
    }
    return file;
}

static struct image_file file_of(enum image image, uint64_t kept)
{
    return (struct image_file){(int)(kept >> 32), (uint32_t)kept,
                               images[image].end - images[image].start};
}

/* The host may have closed it, and its number may be another file's now. */
int find_image(enum image image, struct image_file *file)
{
    uint64_t kept = atomic_load(&kept_images[image]);
    *file = file_of(image, kept);
    if (kept && is_image_file(file))
        return 0;
    struct stat status = {0};
    int made = open_program(images[image].start, (size_t)file->size);
    if (made < 0)
        return -made;
    fstat(made, &status);
    uint64_t fresh = (uint64_t)made << 32 | (uint32_t)status.st_ino;
    if (atomic_compare_exchange_strong(&kept_images[image], &kept, fresh))
        kept = fresh;
    else
        close(made);
    *file = file_of(image, kept);
    return 0;
}

/* Inherited descriptors. They belong to the host's mounts, which are writable and have no
 * carve-outs, so each that could lead the program astray is exchanged for one that cannot. */
#include "runtime/linux/mount/attach.h"

enum stream_kind {
    STREAM_HARMLESS,
    STREAM_DEVICE,    /* opening it again makes no difference */
    STREAM_READ,      /* opening it again parts it from the caller's offset */
    STREAM_DIRECTORY, /* likewise */
    STREAM_OUTPUT,    /* no read-only mount can hold it, but a pipe can stand in for it */
    STREAM_FIXED      /* nothing can */
};

struct stream {
    enum stream_kind kind;
    const char *path;
    struct stat status;
    struct path_answer answer;
};

static unsigned major_of(const struct stat *status)
{
    return (status->st_mode & S_IFMT) == S_IFCHR ? status->st_rdev >> 8 & 0xfff : 0;
}

static bool is_pseudo_terminal(const struct stat *status)
{
    enum { FIRST_MAJOR = 136, LAST_MAJOR = 143 };
    return major_of(status) >= FIRST_MAJOR && major_of(status) <= LAST_MAJOR;
}

static bool can_be_opened_again(const struct stat *status)
{
    enum { MEMORY_MAJOR = 1, TERMINAL_MAJOR = 4, DEV_TTY = 0x500, DEV_CONSOLE = 0x501 };
    return is_pseudo_terminal(status) || major_of(status) == MEMORY_MAJOR ||
           major_of(status) == TERMINAL_MAJOR ||
           (major_of(status) && (status->st_rdev == DEV_TTY || status->st_rdev == DEV_CONSOLE));
}

static bool is_programs_own(const struct plan *plan, const struct stat *status)
{
    int64_t user = plan->user.differs ? plan->user.uid : SYS0(getuid);
    return user == 0 || user == status->st_uid;
}

/* The commonest streams are spared the look-up of their path, which is slow. */
static bool is_plainly_harmless(const struct plan *plan, const struct stat *status, int descriptor)
{
    struct statfs mount = {0};
    if ((status->st_mode & S_IFMT) == S_IFIFO)
        return SYS(fstatfs, descriptor, &mount) == 0 && mount.f_type == PIPEFS_MAGIC;
    return major_of(status) && !is_pseudo_terminal(status) && !is_programs_own(plan, status);
}

static enum stream_kind kind_of_stream(const struct plan *plan, const struct stream *stream,
                                       int descriptor, int64_t flags)
{
    unsigned type = stream->status.st_mode & S_IFMT;
    bool is_own = is_programs_own(plan, &stream->status);
    if (type == S_IFDIR)
        return STREAM_DIRECTORY;
    if (type == S_IFREG && stream->answer.access == MAY_WRITE)
        return STREAM_HARMLESS;
    if (type == S_IFREG && ((flags & O_ACCMODE) == O_RDONLY || descriptor == 0))
        return is_own || stream->status.st_mode & 022 ? STREAM_READ : STREAM_HARMLESS;
    if (type == S_IFREG)
        return descriptor <= 2 ? STREAM_OUTPUT : STREAM_FIXED;
    if (!is_own)
        return STREAM_HARMLESS;
    return can_be_opened_again(&stream->status) ? STREAM_DEVICE
           : type == S_IFIFO || type == S_IFBLK ? STREAM_READ
                                                : STREAM_FIXED;
}

/* Pipes, sockets and files that have been removed have no path, and nothing to protect. */
static struct stream examine_stream(const struct run *run, int descriptor, int64_t flags)
{
    struct stream stream = {0};
    must(SYS(fstat, descriptor, &stream.status), "examine a descriptor");
    unsigned type = stream.status.st_mode & S_IFMT;
    if (type == S_IFSOCK || (stream.status.st_nlink == 0 && type != S_IFDIR) ||
        is_plainly_harmless(run->plan, &stream.status, descriptor) ||
        SYS(fcntl, descriptor, F_GETFD) == FD_CLOEXEC)
        return stream;
    if (read_link(descriptor_path(descriptor), &stream.path) < 0) {
        stream.kind = STREAM_FIXED;
    } else if (*stream.path == '/') {
        stream.answer = path_map_ask(&run->plan->grants.map, stream.path);
        stream.kind = kind_of_stream(run->plan, &stream, descriptor, flags);
    }
    return stream;
}

static struct {
    bool needs_broker;
    uint32_t kinds;
    const char *terminal;
    const char *misfit;
    struct strings readable_outputs;
} inherited;

static void survey_stream(const struct run *run, int descriptor, int64_t flags)
{
    struct stream stream = examine_stream(run, descriptor, flags);
    struct os_status found = {0};
    inherited.kinds |= 1U << stream.kind;
    if (stream.kind == STREAM_FIXED ||
        (stream.kind == STREAM_DIRECTORY && stream.answer.access == MAY_NOTHING))
        inherited.misfit = formatted("descriptor %s, '%s', must be granted or left out",
                                     decimal((uint64_t)descriptor), stream.path);
    if (stream.kind == STREAM_OUTPUT && stream.answer.access == MAY_READ)
        strings_add(&inherited.readable_outputs, stream.path);
    if (stream.kind != STREAM_DEVICE && !is_pseudo_terminal(&stream.status))
        return;
    /* In a container, a device may have come from another mount namespace. */
    bool has_name = stream.path && os_status(OS_HERE, stream.path, false, &found) >= 0 &&
                    found.device == stream.status.st_dev && found.inode == stream.status.st_ino;
    inherited.needs_broker |= !has_name && stream.kind == STREAM_DEVICE;
    if (has_name && !inherited.terminal && is_pseudo_terminal(&stream.status) &&
        (flags & O_ACCMODE) == O_RDWR)
        inherited.terminal = stream.path;
}

bool survey_streams(const struct run *run)
{
    for_each_stream(run, survey_stream);
    return inherited.needs_broker || inherited.kinds >= 1U << STREAM_READ;
}

const char *stream_unfit_for_new_root(void)
{
    return inherited.misfit;
}

const struct strings *readable_outputs(void)
{
    return &inherited.readable_outputs;
}

bool inherits_output_file(void)
{
    return inherited.kinds & 1U << STREAM_OUTPUT;
}

const char *inherited_terminal(void)
{
    return inherited.terminal;
}

static const char keeping[] = "keep an inherited descriptor from leading past the mounts";

static int64_t find_again(const struct stream *stream)
{
    struct stat now = {0};
    int64_t place = must(open_without_links(stream->path, 0), keeping);
    must(SYS(fstat, place, &now), keeping);
    bool is_same = now.st_dev == stream->status.st_dev && now.st_ino == stream->status.st_ino;
    return must(is_same ? place : -ENOENT, keeping);
}

/* Puts the same file, as its path leads to it now, in the descriptor's stead. */
static void reopen_stream(const struct stream *stream, int descriptor, int64_t flags)
{
    enum { QUIETLY = O_NOCTTY | O_NONBLOCK | O_CLOEXEC };
    unsigned type = flags & O_PATH ? 0 : stream->status.st_mode & S_IFMT;
    int64_t place = find_again(stream);
    flags &= ~(O_NOFOLLOW | (type == S_IFREG ? O_ACCMODE : 0));
    int64_t file = must(SYS(openat, AT_FDCWD, descriptor_path(place), flags | QUIETLY, 0), keeping);
    if (type)
        must(SYS(fcntl, file, F_SETFL, flags), keeping);
    /* A new reader is told of no hang-up until it has seen a writer. */
    if (type == S_IFIFO && (flags & O_ACCMODE) == O_RDONLY)
        os_close(SYS(openat, AT_FDCWD, descriptor_path(place), O_WRONLY | QUIETLY, 0));
    if (type == S_IFREG || type == S_IFBLK)
        follow_offset(descriptor, file);
    must(SYS(dup3, file, descriptor, 0), keeping);
    os_close(place);
    if (type != S_IFREG && type != S_IFBLK)
        os_close(file);
}

static void protect_stream(const struct run *run, int descriptor, int64_t flags)
{
    const struct plan *plan = run->plan;
    struct stream stream = examine_stream(run, descriptor, flags);
    bool mounts_decide = has_read_only_mounts(plan);
    bool is_carved = stream.answer.write_grant && stream.kind == STREAM_READ;
    if (stream.kind == STREAM_OUTPUT && mounts_decide)
        pipe_output(run, descriptor);
    if ((stream.kind != STREAM_DEVICE && stream.kind != STREAM_READ) ||
        !(mounts_decide || is_carved))
        return;
    if (!uses(plan, HAS_READ_ONLY_TREE))
        attach_tree(take_tree(stream.path, 0, MOUNT_ATTR_RDONLY), stream.path);
    reopen_stream(&stream, descriptor, flags);
}

void protect_inherited_files(const struct run *run)
{
    if (uses(run->plan, MOUNT_FACILITIES) && inherited.kinds > 1U << STREAM_HARMLESS)
        for_each_stream(run, protect_stream);
}

static void move_directory(const struct run *run, int descriptor, int64_t flags)
{
    struct stream stream = examine_stream(run, descriptor, flags);
    if (stream.kind == STREAM_DIRECTORY)
        reopen_stream(&stream, descriptor, flags);
}

void move_inherited_directories(const struct run *run)
{
    if (uses(run->plan, MOUNT_FACILITIES) && inherited.kinds & 1U << STREAM_DIRECTORY)
        for_each_stream(run, move_directory);
}

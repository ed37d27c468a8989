/* Changes of mode, owner, times, attributes, flags and length: inside the write grants only. */
#include "runtime/linux/broker/target.h"

static int64_t read_times(const struct request *request, enum call_use change, uint64_t address,
                          struct timespec times[2])
{
    int64_t result =
        read_memory(request, address, times, (change == USE_SET_SECONDS ? 1 : 2) * sizeof *times);
    if (change == USE_SET_SECONDS) {
        times[1].tv_sec = times[0].tv_nsec;
        times[0].tv_nsec = 0;
    }
    for (int i = 0; i < 2 && change == USE_SET_MICROSECONDS && result == 0; i++) {
        if ((uint64_t)times[i].tv_nsec >= 1000000)
            return -EINVAL;
        times[i].tv_nsec *= 1000;
    }
    return result;
}

static int64_t change_attribute(const struct request *request, const struct target *target,
                                bool drop, const uint64_t *values)
{
    static char *value;
    if (!value)
        value = allocate(XATTR_SIZE_MAX);
    char name[XATTR_NAME_MAX + 1];
    size_t size = drop ? 0 : values[2];
    int64_t result = read_string(request, values[0], name, sizeof name);
    if (result == 0 && size > 0)
        result = size > XATTR_SIZE_MAX ? -E2BIG : read_memory(request, values[1], value, size);
    if (result < 0 || !is_still_waiting(request))
        return result == -ENAMETOOLONG ? -ERANGE : result < 0 ? result : -EPERM;
    return drop ? SYS(removexattr, target->path, name)
                : SYS(setxattr, target->path, name, value, size, values[3]);
}

static int64_t change_flags(const struct request *request, const struct target *target,
                            const uint64_t *values)
{
    enum { FSXATTR_SIZE = 28 };
    uint32_t command = (uint32_t)values[0];
    char flags[FSXATTR_SIZE] = "";
    if ((command != FS_IOC_SETFLAGS && command != FS_IOC_FSSETXATTR) ||
        (target->type != S_IFREG && target->type != S_IFDIR))
        return -ENOTTY;
    int64_t result = read_memory(request, values[1], flags,
                                 command == FS_IOC_SETFLAGS ? sizeof(int) : sizeof flags);
    if (result < 0 || !is_still_waiting(request))
        return result < 0 ? result : -EPERM;
    os_handle file = os_open(OS_HERE, target->path, OPEN_READ | OPEN_NO_WAIT);
    if (file == -EACCES)
        file = os_open(OS_HERE, target->path, OPEN_WRITE | OPEN_NO_WAIT);
    if (file < 0)
        return file;
    result = SYS(ioctl, file, command, flags);
    os_close(file);
    return result < 0 ? result : 0;
}

/* Opening without waiting keeps a lease on the file from stalling the supervisor. */
static int64_t change_length(const struct request *request, const struct target *target,
                             int64_t length)
{
    const struct setting *limit = &request->plan->order->file_size;
    if (target->type != S_IFREG)
        return target->type == S_IFDIR ? -EISDIR : -EINVAL;
    if (limit->set && length > 0 && (uint64_t)length > limit->value)
        return -EFBIG;
    os_handle file = os_open(OS_HERE, target->path, OPEN_WRITE | OPEN_NO_WAIT);
    if (file < 0)
        return file;
    int64_t result = SYS(ftruncate, file, length);
    os_close(file);
    return result;
}

static int64_t change_owner(const struct request *request, const struct target *target,
                            uint32_t user, uint32_t group)
{
    char path[PATH_MAX];
    int64_t result = SYS(fchownat, target->file, "", user, group, AT_EMPTY_PATH);
    if (result != -EINVAL || !has_unmapped_groups())
        return result;
    if (!find_real_path(request, target->file, path))
        return -EPERM;
    return change_group_outside(target->file, path, group);
}

static int64_t apply_change(const struct request *request, const struct target *target,
                            enum call_use change, const uint64_t *values,
                            const struct timespec *times)
{
    /* A write grant on a device such as /dev/null lets the program touch it, and nothing more. */
    if ((target->type == S_IFCHR || target->type == S_IFBLK) && !target->is_own_terminal &&
        !(changes_times(change) && !values[0]))
        return -EPERM;
    if (change == USE_SET_ATTRIBUTE || change == USE_DROP_ATTRIBUTE)
        return change_attribute(request, target, change == USE_DROP_ATTRIBUTE, values);
    if (change == USE_CONTROL)
        return change_flags(request, target, values);
    if (!is_still_waiting(request))
        return -EPERM;
    if (changes_times(change))
        return SYS(utimensat, target->file, "", values[0] ? times : NULL, AT_EMPTY_PATH);
    if (change == USE_SET_OWNER)
        return change_owner(request, target, (uint32_t)values[0], (uint32_t)values[1]);
    if (change == USE_SET_LENGTH)
        return change_length(request, target, (int64_t)values[0]);
    if (values[0] & (S_ISUID | S_ISGID) && target->type != S_IFDIR)
        return -EPERM;
    return target->type == S_IFLNK
               ? -EOPNOTSUPP
               : SYS(fchmodat, request->own_descriptors, target->name, values[0]);
}

int64_t answer_file_call(const struct request *request, const struct brokered_call *call)
{
    const uint64_t *values = request->arguments + file_naming_from(call->arguments, 0).next;
    if (call->use == USE_SET_LENGTH && (int64_t)values[0] < 0)
        return -EINVAL;
    struct timespec times[2] = {{0}};
    int64_t result = changes_times(call->use) && values[0]
                         ? read_times(request, call->use, values[0], times)
                         : 0;
    if (result < 0 || (times[0].tv_nsec == UTIME_OMIT && times[1].tv_nsec == UTIME_OMIT))
        return result; /* the kernel does not even look for the file */
    struct target target = open_target(request, call);
    if (target.file < 0)
        return target.file;
    result = lies_in_write_grant(request, &target)
                 ? apply_change(request, &target, call->use, values, times)
             : call->use != USE_SET_LENGTH ? refusal_at(target.file, -EPERM)
             : target.type == S_IFDIR      ? -EISDIR
                                           : refusal_at(target.file, -EACCES);
    os_close(target.file);
    return result;
}

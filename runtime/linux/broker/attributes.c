/* Reading extended attributes by path, which Landlock does not see: inside the grants only.
 *
 * Elsewhere a file seems to have none. Any other error would be printed, or, if it said that they
 * are unsupported, would make programs stop asking about the whole file system. */
#include "runtime/linux/broker/target.h"

static int64_t query_attributes(const struct request *request, const struct brokered_call *call,
                                struct target *target, int64_t nothing)
{
    static char found[XATTR_SIZE_MAX];
    char name[XATTR_NAME_MAX + 1];
    int size_at = argument_index(call->arguments, 'n');
    uint64_t buffer = request->arguments[size_at - 1], size = request->arguments[size_at];
    uint64_t room = size < sizeof found ? size : sizeof found;
    int64_t result = 0;
    if (call->use == USE_LIST_ATTRIBUTES)
        result = SYS(listxattr, target->path, found, room);
    else if ((result = read_string(request, request->arguments[1], name, sizeof name)) == 0)
        result = SYS(getxattr, target->path, name, found, room);
    else
        return result == -ENAMETOOLONG ? -ERANGE : result;
    /* Where SELinux is in use every file has a label. Told that there are none, `ls` stops asking.
     */
    if (result == -ENODATA && call->use == USE_GET_ATTRIBUTE &&
        strcmp(name, "security.selinux") == 0)
        return -EOPNOTSUPP;
    /* Most files have no attributes, and then the grants make no difference. */
    if (result == nothing || !lies_in_any_grant(request, target))
        return nothing;
    return result > 0 && room > 0 ? write_memory(request, buffer, found, (size_t)result) : result;
}

int64_t answer_attribute_query(const struct request *request, const struct brokered_call *call)
{
    int64_t nothing = call->use == USE_LIST_ATTRIBUTES ? 0 : -ENODATA;
    if (!request->own_descriptors)
        return nothing;
    struct target target = open_target(request, call);
    int64_t result = target.file;
    if (target.file >= 0) {
        result = query_attributes(request, call, &target, nothing);
        os_close(target.file);
    }
    return result == -EPERM ? nothing : result; /* the program's memory is out of reach */
}

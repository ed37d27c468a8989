/* Why an action on a file failed. Landlock answers EACCES or EXDEV, the broker EPERM, a carve-out
 * EROFS or EBUSY, and a tmpfs or `hide` EACCES or ENOENT. */
#include "compiler/base/file_name.h"
#include "compiler/tools/tracer/lookup.h"
#include "compiler/tools/tracer/places.h"
#include "compiler/tools/why/denials.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *words;
    int access;
} operations[] = {
    [ACTION_LOOK] = {"look at", F_OK},
    [ACTION_READ] = {"read", R_OK},
    [ACTION_LIST] = {"list", R_OK},
    [ACTION_RUN] = {"run", X_OK},
    [ACTION_WRITE] = {"write", W_OK},
    [ACTION_CHANGE] = {"change the metadata of", 0},
    [ACTION_CREATE] = {"create", W_OK | X_OK},
    [ACTION_REMOVE] = {"remove", W_OK | X_OK},
    [ACTION_MOVE] = {"rename", W_OK | X_OK},
    [ACTION_LINK] = {"link to", X_OK},
};

static bool is_refusal(int error)
{
    return error == EACCES || error == EPERM || error == EROFS;
}

/* A grant deeper than the tmpfs shows the host's files again. */
static bool is_under_tmpfs(const struct reach *reach, const char *path)
{
    const char *tmpfs = member_over(&reach->tmpfs.paths, path);
    const char *grant = member_over(&reach->readable.paths, path);
    return tmpfs && !(grant && strlen(grant) > strlen(tmpfs));
}

static bool is_granted(const struct inquiry *inquiry, const char *path, bool writes)
{
    const struct reach *reach = &inquiry->reach;
    if (is_under_tmpfs(reach, path) || (inquiry->scratch && lies_within(path, inquiry->scratch)))
        return true;
    if (writes)
        return line_over(&reach->writable, path) && !carve_out_over(reach, path);
    return line_over(&reach->readable, path) || member_over(&inquiry->programs, path);
}

/* A mount point cannot be renamed or removed, and nor can the directories above it. */
static const struct value *mount_within(const struct reach *reach, const char *path)
{
    for (size_t i = 0; i < reach->hidden.lines.count; i++)
        if (lies_within(reach->hidden.paths.members.items[i].ptr, path))
            return reach->hidden.lines.items[i];
    for (size_t i = 0; i < reach->read_only.lines.count; i++) {
        const char *kept = reach->read_only.paths.members.items[i].ptr;
        if (lies_within(kept, path) && carve_out_over(reach, kept))
            return reach->read_only.lines.items[i];
    }
    return NULL;
}

/* Between file systems EXDEV is the truth, and programs expect it. */
static bool stays_on_device(const struct inquiry *inquiry, const char *directory)
{
    struct stat here, there;
    const struct strs *writable = &inquiry->reach.writable.paths.members;
    for (size_t i = 0; i < writable->count && stat(directory, &here) == 0; i++)
        if (stat(writable->items[i].ptr, &there) == 0 && here.st_dev == there.st_dev)
            return true;
    return false;
}

/* Either end of a rename may be the one at fault, so an end that is granted says nothing. */
static enum lack lack_despite_grant(const struct action *action)
{
    if (lies_within(action->path, "/proc") && action->kind != ACTION_RUN)
        return LACK_FREEDOM;
    return action->error == EPERM ? LACK_PERMISSION : LACK_NOTHING;
}

static enum lack lack_of(const struct inquiry *inquiry, struct arena *scratch,
                         const struct action *action, struct denial *denial)
{
    const struct reach *reach = &inquiry->reach;
    const char *target = denial->target;
    int error = action->error;
    bool writes = takes_writing(action->kind) || error == EROFS;
    enum lack grant = writes ? LACK_WRITE : LACK_READ;
    if (error == ENOENT && takes_directory(action->kind) && action->kind != ACTION_CREATE &&
        !path_exists(action->path))
        return LACK_NOTHING;
    if ((is_refusal(error) || error == ENOENT) &&
        (denial->obstacle = line_over(&reach->hidden, action->path)))
        return LACK_UNHIDING;
    if (error == EBUSY && (denial->obstacle = mount_within(reach, action->path)))
        return LACK_UNHIDING;
    if (error == ENOENT)
        return is_under_tmpfs(reach, target) ? grant : LACK_NOTHING;
    if (error == EXDEV ? !stays_on_device(inquiry, target) : !is_refusal(error))
        return LACK_NOTHING;
    if (action->kind == ACTION_LOOK && !(writes && carve_out_over(reach, target)))
        return LACK_NOTHING;
    if (!is_ordinarily_allowed(scratch, action->thread, target, operations[action->kind].access))
        return error == EXDEV ? LACK_NOTHING : LACK_PERMISSION;
    if (!inquiry->policy->confined)
        return error == EPERM ? LACK_PERMISSION : LACK_NOTHING;
    if (is_granted(inquiry, target, writes) || (writes && lies_within(target, "/proc/self")))
        return lack_despite_grant(action);
    denial->obstacle = writes ? carve_out_over(reach, target) : NULL;
    return grant;
}

void judge_file_action(const struct inquiry *inquiry, struct arena *scratch,
                       const struct action *action, struct denial *denial)
{
    denial->operation =
        action->is_interpreter ? "run the interpreter" : operations[action->kind].words;
    denial->target =
        takes_directory(action->kind) ? file_directory(scratch, action->path) : action->path;
    denial->lack = lack_of(inquiry, scratch, action, denial);
    denial->is_harmless = takes_writing(action->kind) ? is_optional_write(action->path)
                                                      : is_optional_read(action->path);
}
